package migrate

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// When summer time ends, two instants are written alike.
func TestTheRepeatedHourIsTwoHours(t *testing.T) {
	s := start(t)
	at := func(hour string) string {
		return rowWith("'a' AS tag, toDateTime64('2026-11-01 "+hour+":00:00', 3, 'UTC') AS t", "1")
	}
	const columns, instants, from = "tag String, t DateTime('America/New_York')", "toHour(t,'UTC')", "file('tags/*', Parquet)"
	s.run("in a side column", func(s server) {
		s.createTarget(columns, "MergeTree ORDER BY tag")
		s.write("tags/0", "Parquet", at("05"))
		s.imports(from)
		s.write("tags/0", "Parquet", at("06"))
		s.fails("DIFFERENT", s.verifyArgs(from)...)
		s.imports(from, "--replace")
		s.requireRows(instants, "6 [1]")
	})
	s.run("in a map", func(s server) {
		s.createTarget("tag String, t Map(String, Array(DateTime('America/New_York')))", "MergeTree ORDER BY tag")
		for _, hour := range []string{"05", "06"} {
			s.write("tags/0", "Parquet", "SELECT tag, map('k', [raw.t]) AS t, users FROM ("+at(hour)+") AS raw")
			s.fails("1 partition", s.verifyArgs(from)...)
			s.imports(from, "--replace")
		}
		s.requireRows("toHour(t['k'][1],'UTC')", "6 [1]")
	})
	for _, engine := range []string{"MergeTree PARTITION BY t ORDER BY tag", "ReplacingMergeTree PARTITION BY toStartOfHour(t) ORDER BY (tag, t)"} {
		s.run(engine, func(s server) {
			s.createTarget(columns, engine)
			for _, rows := range []string{at("05"), at("06"), unionOf(at("05"), at("06"))} {
				s.write("tags/0", "Parquet", rows)
				s.imports(from)
			}
			s.succeeds(s.verifyArgs(from)...)
			s.requireRows(instants, "5 [1]", "6 [1]")
		})
	}
}

func TestFeedsThatShareATable(t *testing.T) {
	s := start(t)
	s.createTarget("dt String, feed String, batch UInt8, tag String", "MergeTree PARTITION BY dt ORDER BY (feed, tag)")
	for _, feed := range []string{"app", "web"} {
		s.write(feed+"/dt=1/0", "Parquet", tags("a=1"))
		s.imports("file('"+feed+"/*/*')", "--column", "feed='"+feed+"'", "--column", "batch=1")
	}
	s.write("web/dt=1/0", "Parquet", tags("b=2"))
	s.imports("file('web/*/*')", "--column", "feed='web'", "--column", "batch=2", "--replace")
	s.requireRows("feed batch tag", "app 1 a [1]", "web 2 b [2]")
}

func TestPathThatMissesFiles(t *testing.T) {
	s := start(t)
	s.createTags(daily)
	s.write("env=prod/tags/dt=1/a.parquet", "Parquet", tags("a=1"))
	s.write("env=prod/tags/dt=1/000000_0", "Parquet", tags("b=2"))
	s.write("env=prod/tags/dt=2/HIVE_UNION_SUBDIR_1/a.parquet", "Parquet", tags("a=3"))
	s.refuses("file('env=prod/tags/*/*/*')").naming("less deep")
	s.refuses("file('env=prod/tags/*/*.parquet')").naming("deeper")
	s.imports("file('env=prod/tags/**')")
	for _, name := range []string{"a.parquet", "*.parquet"} {
		s.refuses("file('env=prod/tags/dt=1/"+name+"')", "--replace").naming("000000_0")
	}
	s.requireTags("1 a [1]", "1 b [2]", "2 a [3]")
	s.remove("env=prod/tags/dt=1/000000_0")
	s.imports("file('env=prod/tags/dt=1/*')", "--replace")
	s.requireTags("1 a [1]", "2 a [3]")
}

func TestPathIntoAPartitionsOwnFolder(t *testing.T) {
	s := start(t)
	s.createTarget("tag String", "MergeTree ORDER BY tag")
	s.insertRow("'another day'", "9")
	s.write("tags/dt=1/data/0", "Parquet", tags("a=1"))
	s.refuses("file('tags/dt=1/data/*')", "--replace").naming("folder `dt`")
	s.requireRows("tag", "another day [9]")
}

func TestOldDayByItself(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	s.write("tags/dt=2/0", "Parquet", rowWith("'a' AS tag, 5 AS level, 6 AS rank", "2"))
	s.createTarget("dt String, tag String, level Nullable(Int32), rank Int32 DEFAULT 7", plainDaily)
	s.imports("file('tags/dt=1/*', Parquet)")
	s.succeeds(append(s.verifyArgs(allParquet), "--where", "dt = '1'")...)
	require.Contains(t, s.imports(allParquet), "Already there: 1 partition")
	s.requireRows("dt level rank", "1 NULL 7 [1]", "2 5 6 [2]")
}

func TestColumnsThatWouldNotKeepTheirValues(t *testing.T) {
	s := start(t)
	s.write("tags/dt=2020-01-01/0", "Parquet", rowWith("'a' AS tag, 5 AS n", "1"))
	s.createTarget("dt Date, tag String, n Int32 TTL dt + INTERVAL 1 DAY", plainDaily)
	s.refuses(allParquet).naming("TTL of `n`")
	s.createTarget("dt Date, tag String, n Int32 EPHEMERAL 0, m Int32 DEFAULT n * 2", plainDaily)
	s.refuses(allParquet).naming("EPHEMERAL")
	s.imports(allParquet, "--column", "m=n * 2")
	s.requireRows("m", "10 [1]")
}

func TestAdviceForTheYear9999KeepsOtherDays(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", unionOf(rowWith("'a' AS tag, toDate32('1955-05-05') AS until", "1"),
		rowWith("'b' AS tag, (SELECT assumeNotNull(d) FROM format(RowBinary, 'd Date32', unhex('A0C02C00'))) AS until", "2")))
	s.createTarget("dt String, tag String, until Nullable(Date32)", plainDaily)
	advice := regexp.MustCompile(`--column "([^"]*)"`).FindStringSubmatch(s.refuses(allParquet).text)
	require.Len(t, advice, 2)
	s.imports(allParquet, "--column", advice[1])
	s.requireRows("until", "1955-05-05 [1]", "NULL [2]")
}
