package migrate

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const plainDaily = "MergeTree PARTITION BY dt ORDER BY tag"

func TestNoValueChangesSilently(t *testing.T) {
	s := start(t)
	for _, c := range []struct{ target, altered, named, fitting, stored string }{
		{"DateTime('UTC')", "toInt64(1798761600000)", "1798761600000", "toInt64(1798761600)", "2027-01-01 00:00:00"},
		{"Float32", "1e300", `1e\+?300`, "0.5", "0.5"},
		{"Float32", "toInt64(16777217)", "16777217", "toInt64(16777216)", "16777216"},
		{"Float64", "toInt64(9007199254740993)", "9007199254740993", "toInt64(3)", "3"},
		{"Int32", "1.75", `1\.75`, "toFloat64(2)", "2"},
		{"Int32", "nan", "nan", "toFloat64(-2)", "-2"},
		{"Int32", "'007'", "007", "'7'", "7"},
		{"Nullable(Int32)", "'seven'", "seven", "CAST(NULL AS Nullable(String))", "NULL"},
		{"UInt64", "toInt64(-12345)", "-12345", "CAST(NULL AS Nullable(Int64))", "0"},
		{"Bool", "toInt32(77777)", "77777", "toInt32(1)", "true"},
		{"Decimal(9, 2)", "toDecimal64('1.255', 3)", `1\.255`, "toDecimal64('1.250', 3)", "1.25"},
		{"Date", "toDate32('1969-07-20')", "1969-07-20", "toDate32('2027-01-31')", "2027-01-31"},
		{"Date", "'2027-02-30'", "2027-02-30", "'20270131'", "2027-01-31"},
		{"Date", "toInt32(20270230)", "20270230", "toInt32(20270131)", "2027-01-31"},
		{"DateTime('UTC')", "toDateTime64('2027-01-01 08:30:00.125', 3, 'UTC')", `00\.125`, "toDateTime64('2027-01-01 08:30:00', 3, 'UTC')", "2027-01-01 08:30:00"},
		{"Enum8('ios' = 1)", "'android'", "android", "'ios'", "ios"},
		{"FixedString(2)", "'China'", "China", "'CN'", "CN"},
		{"Map(String, UInt8)", "map('k', toInt32(300))", `\b300\b`, "map('k', toInt32(255))", "{'k':255}"},
		{"Map(UInt8, String)", "map(toInt32(300), 'v')", `\b300\b`, "map(toInt32(3), 'v')", "{3:'v'}"},
		{"Array(Array(Int16))", "[[toInt32(1), 70000]]", "70000", "[[toInt32(1)], []]", "[[1],[]]"},
		{"Tuple(n UInt8, s String)", "CAST((70000, 'x') AS Tuple(n Int32, s String))", "70000", "CAST((7, 'x') AS Tuple(n Int32, s String))", "(7,'x')"},
	} {
		s.run(c.altered+" into "+c.target, func(s server) {
			s.write("tags/dt=1/0", "Parquet", rowWith("'a' AS tag, "+c.altered+" AS side", "1"))
			s.write("tags/dt=2/0", "Parquet", rowWith("'a' AS tag, "+c.fitting+" AS side", "2"))
			s.createTarget("dt String, tag String, side "+c.target, plainDaily)
			s.exec("INSERT INTO cdp.tags (dt, tag, users) SELECT '1', 'old', " + stateOf("9"))
			s.refuses(allParquet, "--replace").naming(`\bside\b`, c.named)
			s.requireTags("1 old [9]", "2 a [2]")
			require.Equal(s.t, c.stored, s.text("SELECT ifNull(toString(side), 'NULL') FROM cdp.tags WHERE dt = '2'"))
		})
	}

	s.run("a folder's value may be padded", func(s server) {
		s.write("tags/dt=20270131/hour=05/0", "Parquet", tags("a=1"))
		s.write("tags/dt=20270201/hour=70000/0", "Parquet", tags("a=2"))
		s.createTarget("dt Date, hour UInt8, tag String", "AggregatingMergeTree PARTITION BY dt ORDER BY (hour, tag)")
		s.refuses("file('tags/*/*/*', Parquet)").naming("hour", "70000")
		s.requireRows("dt hour", "2027-01-31 5 [1]")
	})
}

func TestColumnFlag(t *testing.T) {
	s := start(t)
	s.run("renames, derives and rounds", func(s server) {
		s.write("tags/day=2027-01-31/0", "Parquet", "SELECT 'a' AS label, 1.75 AS score, toInt64(1798761600123) AS millis, "+blob("1")+" AS uids")
		s.createTarget("dt Date, tag String, score Int32, seen DateTime('UTC'), origin String", plainDaily)
		flags := []string{
			"--column", "dt=day", "--column", "tag=upper(label)", "--column", "score=round(score)", "--column", "users=uids",
			"--column", "seen=toDateTime(intDiv(millis, 1000))", "--column", "origin=concat('x=', if(score = 1.75, 'a,b', 'rounded'))",
		}
		for range 2 {
			s.imports(allParquet, flags...)
			s.requireRows("dt tag score seen origin", "2027-01-31 A 2 2027-01-01 00:00:00 x=a,b [1]")
		}
		s.succeeds(s.verifyArgs(allParquet, flags...)...)
	})

	s.run("swaps two columns", func(s server) {
		s.write("tags/dt=1/0", "Parquet", rowWith("'ios' AS tag, 'a' AS os", "1"))
		s.createTarget("dt String, tag String, os String", plainDaily)
		s.imports(allParquet, "--column", "tag=os", "--column", "os=tag")
		s.requireRows("tag os", "a ios [1]")
	})

	s.run("adds a column to a created table", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("abc=1"))
		s.imports(allParquet, "--create", "--column", "letters=length(tag)")
		s.requireRows("tag letters", "abc 3 [1]")
	})

	s.run("its result must fit", func(s server) {
		s.write("tags/dt=1/0", "Parquet", rowWith("'a' AS tag, 7 AS score", "1"))
		s.createTarget("dt String, tag String, score UInt8", plainDaily)
		s.refuses(allParquet, "--column", "score=score * 10000").naming("score", "70000")
		s.requireTags()
	})

	s.run("mistakes are named", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("a=1"))
		s.createTags(daily)
		s.refuses(allParquet, "--column", "tga=tag").naming("tga")
		s.refuses(allParquet, "--column", "tag=lable").naming("lable")
		s.requireUsageError("--column", s.importArgs(allParquet, "--column", "tag")...)
		s.requireTags()
	})
}

func TestSparkTimestamps(t *testing.T) {
	s := start(t)
	sources := map[string]string{
		"parquet": "file('warehouse/morning_parquet/*', Parquet)",
		"orc":     "file('warehouse/morning_orc/*', ORC)",
		"text":    "file('warehouse/morning_text/*', HiveText, 'tag String, seen DateTime64(9), users String')",
	}
	const unpartitioned = "MergeTree ORDER BY tag"
	const inShanghai = "toDateTime(seen,'Asia/Shanghai')"
	for format, from := range sources {
		s.run("08:30 in Shanghai as "+format, func(s server) {
			s.copySparkWarehouse()
			for _, c := range [][]string{
				{"DateTime('Asia/Shanghai')"},
				{"Nullable(DateTime64(6, 'Asia/Shanghai'))"},
				{"DateTime", "--time-zone", "Asia/Shanghai"},
				{"DateTime64(3, 'America/New_York')", "--time-zone", "Asia/Shanghai"},
			} {
				s.createTarget("tag String, seen "+c[0], unpartitioned)
				s.imports(from, c[1:]...)
				s.requireRows(inShanghai, "2027-01-01 08:30:00 [1,4294967301]")
				s.succeeds(s.verifyArgs(sources["parquet"], c[1:]...)...)
				s.succeeds(s.verifyArgs(from, c[1:]...)...)
			}
			s.exec("DROP TABLE cdp.tags")
			s.imports(from, "--create", "--time-zone", "Asia/Shanghai")
			s.requireRows(inShanghai, "2027-01-01 08:30:00 [1,4294967301]")
		})
	}

	s.run("an unknown zone", func(s server) {
		s.copySparkWarehouse()
		s.createTarget("tag String, seen DateTime", unpartitioned)
		result := s.finishes(s.importArgs(sources["orc"], "--time-zone", "Asia/Nowhere")...)
		require.NotZero(s.t, result.Code)
		require.Contains(s.t, result.Stderr, "Asia/Nowhere")
		s.requireRows("tag")
	})

	for _, format := range []string{"parquet", "orc"} {
		s.run("the year 9999 as "+format, func(s server) {
			s.copySparkWarehouse()
			from := "file('warehouse/forever_" + format + "/*')"
			s.refuses(from, "--create").naming("seen", "--column")
			var advice string
			for _, typ := range []string{"DateTime64(9)", "DateTime64(3)", "DateTime"} {
				s.createTarget("tag String, seen "+typ, unpartitioned)
				advice = s.refuses(from).naming("seen", "--column").text
				s.requireRows("tag")
			}

			// Where the server itself cannot read the column, the advice has NAME for it.
			advice = strings.Replace(advice, "--column NAME=", "--column seen=", 1)
			shown := regexp.MustCompile(`--column (?:"(seen=[^"]+)"|'(seen=[^']+)'|(seen=\w+))`).FindStringSubmatch(advice)
			require.NotNil(s.t, shown, "no --column to copy in: %s", advice)
			s.imports(from, "--column", strings.Join(shown[1:], ""))
			s.requireRows("tag", "a [1,4294967301]")
		})
	}
}

func TestWallClockTimeTakesTheServersZoneLast(t *testing.T) {
	// The embedded engine takes its zone only from the environment.
	t.Setenv("TZ", "Asia/Shanghai")
	s := start(t)
	t.Setenv("TZ", "UTC")
	require.Equal(t, "Asia/Shanghai", s.text("SELECT serverTimezone()"))
	s.copySparkWarehouse()
	for _, format := range []string{"parquet", "orc"} {
		s.createTarget("tag String, seen DateTime", "MergeTree ORDER BY tag")
		s.imports("file('warehouse/morning_" + format + "/*')")
		s.requireRows("toDateTime(seen,'UTC')", "2027-01-01 00:30:00 [1,4294967301]")
	}
}
