package migrate

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	monthly  = "AggregatingMergeTree PARTITION BY toYYYYMM(dt) ORDER BY (dt, tag)"
	firstDay = "file('tags/dt=2027-01-01/*', Parquet)"
	nextDay  = "file('tags/dt=2027-01-02/*', Parquet)"
)

func TestOnlyRowsInScopeAreTouched(t *testing.T) {
	s := start(t)
	for name, engine := range map[string]string{
		"monthly":       monthly,
		"unpartitioned": "MergeTree ORDER BY tag",
		"by tag":        "AggregatingMergeTree PARTITION BY tag ORDER BY dt",
	} {
		s.run("one day into a table that is "+name, func(s server) {
			s.createTarget("dt Date, tag String", engine)
			s.insertRow("'2027-01-02', arrayJoin(['a', 'z'])", "9")
			s.write("tags/dt=2027-01-01/0", "Parquet", tags("a=1", "gone=2"))
			for range 2 {
				s.imports(firstDay)
				s.requireTags("2027-01-01 a [1]", "2027-01-01 gone [2]", "2027-01-02 a [9]", "2027-01-02 z [9]")
				s.merge()
			}

			s.write("tags/dt=2027-01-01/0", "Parquet", tags("a=3"))
			s.refuses(firstDay).naming("holds other rows")
			s.requireTags("2027-01-01 a [1]", "2027-01-01 gone [2]", "2027-01-02 a [9]", "2027-01-02 z [9]")
			for _, from := range []string{firstDay, allParquet} {
				s.imports(from, "--replace")
				s.requireTags("2027-01-01 a [3]", "2027-01-02 a [9]", "2027-01-02 z [9]")
			}
		})
	}

	s.run("a new day beside one that is there", func(s server) {
		s.createTarget("dt Date, tag String", "MergeTree PARTITION BY toYYYYMM(dt) ORDER BY tag")
		s.write("tags/dt=2027-01-01/0", "Parquet", tags("a=1"))
		s.imports(allParquet)
		s.write("tags/dt=2027-01-02/0", "Parquet", tags("a=2"))
		s.imports(allParquet)
		s.requireTags("2027-01-01 a [1]", "2027-01-02 a [2]")
	})

	s.run("one tag of a day", func(s server) {
		s.createTarget("dt String, tag Nullable(String)", "MergeTree PARTITION BY dt ORDER BY tuple()")
		s.insertRow("'1', arrayJoin(['a', 'b', NULL])", "9")
		s.write("tags/dt=1/0", "Parquet", tags("a=1", "b=2"))
		s.imports(allParquet, "--where", "tag='a'", "--replace")
		s.requireTags("1 NULL [9]", "1 a [1]", "1 b [9]")
	})

	s.run("a condition with OR stays within the listed days", func(s server) {
		s.createTarget("dt Date, tag String", monthly)
		s.insertRow("arrayJoin([toDate('2027-01-01'), toDate('2027-01-02')]), arrayJoin(['a', 'b', 'c'])", "9")
		s.write("tags/dt=2027-01-01/0", "Parquet", tags("a=1", "c=3"))
		s.imports(allParquet, "--where", "tag = 'a' OR tag = 'b' -- not c", "--replace")
		s.requireTags("2027-01-01 a [1]", "2027-01-01 c [9]", "2027-01-02 a [9]", "2027-01-02 b [9]", "2027-01-02 c [9]")
	})

	s.run("a day that the target spells otherwise", func(s server) {
		s.createTarget("dt Date, tag String", monthly)
		s.insertRow("arrayJoin([toDate('2027-01-01'), toDate('2027-01-02')]), 'old'", "9")
		s.write("tags/dt=20270101/0", "Parquet", tags("a=1"))
		s.write("tags/dt=20270102/0", "Parquet", tags("a=2"))
		s.imports(allParquet, "--where", "dt = '20270101'", "--replace")
		s.requireTags("2027-01-01 a [1]", "2027-01-02 old [9]")
	})

	s.run("two levels of folders", func(s server) {
		s.createTarget("dt String, os String, tag String", "MergeTree ORDER BY tag")
		s.insertRow("arrayJoin(['1', '2']), arrayJoin(['ios', 'web']), 'old'", "9")
		s.write("tags/dt=1/os=ios/0", "Parquet", tags("a=1"))
		s.write("tags/dt=2/os=web/0", "Parquet", tags("a=2"))
		s.imports("file('tags/*/*/*', Parquet)", "--replace")
		s.requireRows("dt os tag", "1 ios a [1]", "1 web old [9]", "2 ios old [9]", "2 web a [2]")
	})

	s.run("kept rows keep their computed columns", func(s server) {
		s.createTarget("dt Date, tag String, drawn UInt64 MATERIALIZED rand64(), batch UInt64 DEFAULT rand64()", "MergeTree ORDER BY tag")
		s.exec("INSERT INTO cdp.tags (dt, tag, users) SELECT arrayJoin(['2027-01-01', '2027-01-02']), 'old', " + stateOf("9"))
		const kept = "SELECT drawn, batch FROM cdp.tags WHERE dt = '2027-01-02'"
		before := s.text(kept)
		s.write("tags/dt=2027-01-01/0", "Parquet", tags("a=1"))
		s.imports(allParquet, "--replace")
		s.requireTags("2027-01-01 a [1]", "2027-01-02 old [9]")
		require.Equal(s.t, before, s.text(kept))
	})

	s.run("rows that were deleted stay deleted", func(s server) {
		s.createTarget("dt Date, tag String", monthly)
		s.insertRow("arrayJoin([toDate('2027-01-01'), toDate('2027-01-02')]), arrayJoin(['old', 'gone'])", "9")
		s.exec("DELETE FROM cdp.tags WHERE tag = 'gone'")
		s.write("tags/dt=2027-01-01/0", "Parquet", tags("a=1"))
		s.imports(allParquet, "--replace")
		s.requireTags("2027-01-01 a [1]", "2027-01-02 old [9]")
	})

	s.run("a source with no folders", func(s server) {
		s.createTags(daily)
		s.insertRow("arrayJoin(['1', '2']), arrayJoin(['a', 'b'])", "9")
		s.write("flat/0", "Parquet", rowWith("'1' AS dt, 'a' AS tag", "1"))
		s.imports("file('flat/*', Parquet)", "--replace", "--where", "tag = 'a'")
		s.requireTags("1 a [1]", "1 b [9]", "2 a [9]", "2 b [9]")
		s.imports("file('flat/*', Parquet)", "--replace")
		s.requireTags("1 a [1]", "2 a [9]", "2 b [9]")
	})
}

func TestScopeThatTheTargetCannotExpress(t *testing.T) {
	s := start(t)
	for name, c := range map[string]struct {
		columns, engine, old string
		flags                []string
	}{
		"no column for a folder":         {"tag String", "MergeTree ORDER BY tag", "'old'", nil},
		"no column for the condition":    {"region String, tag String", "MergeTree PARTITION BY region ORDER BY tag", "'east', 'old'", []string{"--where", "platform = 'ios'"}},
		"a folder outside a uniting key": {"region SimpleAggregateFunction(any, String), tag String", "AggregatingMergeTree ORDER BY tag", "'east', 'old'", nil},
	} {
		s.run(name, func(s server) {
			s.write("tags/region=east/0", "Parquet", rowWith("'a' AS tag, 'ios' AS platform", "1"))
			s.createTarget(c.columns, c.engine)
			flags := append([]string{"--replace"}, c.flags...)
			// Nothing has to be dropped from an empty table, or from an equal one.
			for range 2 {
				s.imports(allParquet, flags...)
				s.requireRows("tag", "a [1]")
			}

			s.insertRow(c.old, "9")
			cause := "region"
			if c.flags != nil {
				cause = "platform"
			}
			s.refuses(allParquet, flags...).naming(cause + `\b[^=]`)
			s.requireRows("tag", "a [1]", "old [9]")
		})
	}
}

func TestPartitionByFlag(t *testing.T) {
	s := start(t)
	s.write("tags/dt=2027-01-01/0", "Parquet", tags("a=1"))
	s.write("tags/dt=2027-01-02/0", "Parquet", tags("a=2"))
	s.write("tags/dt=2027-02-01/0", "Parquet", tags("a=3"))
	s.requireUsageError("--create", s.importArgs(allParquet, "--partition-by", "tag")...)
	s.refuses(allParquet, "--create", "--partition-by", "dya").naming("dya")
	require.Empty(t, s.text("SHOW TABLES FROM cdp"))

	for expression, partitions := range map[string]string{"toYYYYMM(toDate(dt))": "2", "tuple()": "1", "tag": "1", "(substring(dt, 1, 4), right(dt, 2))": "2"} {
		s.exec("DROP TABLE IF EXISTS cdp.tags")
		for range 2 {
			s.imports(allParquet, "--create", "--partition-by", expression)
			// The days of one tag must survive a merge.
			s.merge()
			s.requireTags("2027-01-01 a [1]", "2027-01-02 a [2]", "2027-02-01 a [3]")
		}
		require.Equal(t, partitions, s.text("SELECT uniqExact(_partition_id) FROM cdp.tags"), expression)
	}
}
