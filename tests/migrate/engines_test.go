package migrate

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

func TestEnginesThatWouldLoseMembers(t *testing.T) {
	s := start(t)
	const columns, byDay = "dt String, tag String, visits Int8", " PARTITION BY dt ORDER BY tag"
	writeRepeatedKey := func(s server) {
		s.write("tags/dt=1/0", "Parquet", visitsRow("a", "1", "1"))
		s.write("tags/dt=1/1", "Parquet", visitsRow("a", "1", "2"))
		s.write("tags/dt=2/0", "Parquet", visitsRow("a", "1", "3"))
	}
	for _, engine := range []string{"SummingMergeTree(visits)", "ReplacingMergeTree", "CollapsingMergeTree(visits)"} {
		s.run("a repeated key in "+engine, func(s server) {
			writeRepeatedKey(s)
			s.createTarget(columns, engine+byDay)
			s.refuses(allParquet).naming(engine[:7])
			s.requireTags("2 a [3]")
		})

		s.run("an append over a key in "+engine, func(s server) {
			s.write("tags/dt=1/0", "Parquet", visitsRow("a", "1", "1"))
			s.write("tags/dt=2/0", "Parquet", visitsRow("b", "1", "2"))
			s.createTarget(columns, engine+byDay)
			s.insertRow("arrayJoin(['1', '2']), 'a', 1", "9")
			s.refuses(allParquet, "--append").naming(engine[:7])
			s.merge()
			s.requireTags("1 a [9]", "2 a [9]", "2 b [2]")
		})
	}

	for _, engine := range []string{"SummingMergeTree", "SummingMergeTree((visits, users))"} {
		s.run(engine+" unites bitmaps", func(s server) {
			writeRepeatedKey(s)
			s.createTarget(columns, engine+byDay)
			for range 2 {
				s.imports(allParquet)
				s.merge()
				s.requireRows("dt visits", "1 2 [1,2]", "2 1 [3]")
			}
		})
	}

	s.run("a key that another day holds", func(s server) {
		s.createTarget("dt Date, tag String", "ReplacingMergeTree PARTITION BY toYYYYMM(dt) ORDER BY tag")
		s.insertRow("'2027-01-02', 'a'", "9")
		s.write("tags/dt=2027-01-01/0", "Parquet", tags("a=1"))
		s.refuses(allParquet).naming("Replacing")
		s.refuses(allParquet, "--replace").naming("Replacing")
		s.requireTags("2027-01-02 a [9]")
	})

	s.run("one key with two values of a plain column", func(s server) {
		s.write("tags/dt=1/0", "Parquet", unionOf(rowWith("'a' AS tag, 'ios' AS platform", "1"), rowWith("'a' AS tag, 'web' AS platform", "2")))
		s.write("tags/dt=2/0", "Parquet", unionOf(rowWith("'a' AS tag, 'ios' AS platform", "3"), rowWith("'a' AS tag, 'ios' AS platform", "4")))
		s.createTarget("dt String, tag String, platform String", "SummingMergeTree"+byDay)
		s.refuses(allParquet).naming("platform")
		s.merge()
		s.requireRows("dt platform", "2 ios [3,4]")
	})

	s.run("rows that the TTL would delete", func(s server) {
		s.write("tags/dt=2001-01-01/0", "Parquet", tags("a=1"))
		s.write("tags/dt=2099-01-01/0", "Parquet", tags("a=2"))
		s.createTarget("dt Date, tag String", daily+" TTL dt + INTERVAL 1 YEAR")
		s.refuses(allParquet).naming("TTL")
		s.requireTags("2099-01-01 a [2]")
	})

	for _, engine := range []string{"Log", "Null"} {
		s.run(engine, func(s server) {
			s.write("tags/dt=1/0", "Parquet", tags("a=1"))
			s.createTags(engine)
			s.refuses(allParquet).naming(`\b` + engine + `\b`)
			s.requireTags()
		})
	}
}

func TestGraphiteIsRefused(t *testing.T) {
	s := startWith(t, harness.Options{Config: `<rollup><path_column_name>tag</path_column_name>
		<default><function>max</function><retention><age>0</age><precision>60</precision></retention></default></rollup>`})
	s.createTarget("dt String, tag String, Time DateTime DEFAULT 0, Value Float64 DEFAULT 0, Timestamp UInt32 DEFAULT 0", "GraphiteMergeTree('rollup') PARTITION BY dt ORDER BY tag")
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	s.refuses(allParquet).naming("Graphite")
	s.requireTags()
}

func TestTargetOnADiskOfItsOwn(t *testing.T) {
	disks := t.TempDir() + "/"
	s := startWith(t, harness.Options{Config: "<custom_local_disks_base_directory>" + disks + "</custom_local_disks_base_directory>"})
	s.createTarget("dt Date, tag String", fmt.Sprintf("%s SETTINGS disk = disk(type = local, path = '%stags/')", monthly, disks))
	s.insertRow("'2027-01-02', 'old'", "9")
	for _, member := range []string{"1", "2"} {
		s.write("tags/dt=2027-01-01/0", "Parquet", tags("a="+member))
		s.imports(allParquet, "--replace")
		s.requireTags("2027-01-01 a ["+member+"]", "2027-01-02 old [9]")
	}
	require.Equal(t, "0", s.text("SELECT count() FROM system.parts WHERE database = 'cdp' AND table = 'tags' AND NOT startsWith(path, '%s')", disks))
}
