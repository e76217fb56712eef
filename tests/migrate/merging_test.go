package migrate

import (
	"testing"
)

func TestAcceptedEngines(t *testing.T) {
	s := start(t)
	const key = " PARTITION BY dt ORDER BY tag"
	row := func(tag, n, set string) string { return rowWith("'"+tag+"' AS tag, "+n+" AS n, 1 AS v", set) }
	for engine, dropped := range map[string]string{
		"ReplacingMergeTree(v)": "", "ReplacingMergeTree(v, n)": "1", "CollapsingMergeTree(n)": "-1", "VersionedCollapsingMergeTree(n, v)": "-1", "SummingMergeTree(n)": "0",
	} {
		s.run(engine, func(s server) {
			kept, typ := "1", "Int8"
			if dropped == "1" {
				kept, typ = "0", "UInt8"
			}
			s.createTarget("dt String, tag String, n "+typ+", v UInt8", engine+key)
			s.write("tags/dt=1/0", "Parquet", unionOf(row("a", kept, "1"), row("b", kept, "2")))
			s.imports(allParquet)
			s.merge()
			s.succeeds(s.verifyArgs(allParquet)...)
			if dropped != "" {
				s.write("tags/dt=2/0", "Parquet", row("a", dropped, "3"))
				s.refuses(allParquet).naming("would remove")
			}
			s.requireTags("1 a [1]", "1 b [2]")
		})
	}

	s.run("CoalescingMergeTree", func(s server) {
		if s.Version == "24.8" {
			s.t.Skip("the engine came in 25.6")
		}
		s.createTarget("dt String, tag String", "CoalescingMergeTree"+key)
		s.write("tags/dt=1/0", "Parquet", tags("a=1", "a=2"))
		s.imports(allParquet)
		s.merge()
		s.succeeds(s.verifyArgs(allParquet)...)
		s.requireTags("1 a [1,2]")
	})

	s.run("a sum that would wrap", func(s server) {
		s.createTarget("dt String, tag String, n UInt8", "SummingMergeTree"+key)
		s.write("tags/dt=1/0", "Parquet", unionOf(row("a", "200", "1"), row("a", "100", "2")))
		s.refuses(allParquet).naming("overflow")
		s.requireTags()
	})

	s.run("bitmaps of which a merge keeps the last", func(s server) {
		s.exec("CREATE TABLE cdp.tags (dt String, tag String, users SimpleAggregateFunction(anyLast, " + state + ")) ENGINE = " + daily)
		s.write("tags/dt=1/0", "Parquet", tags("a=1", "a=2"))
		s.write("tags/dt=2/0", "Parquet", tags("a=3"))
		s.refuses(allParquet).naming("only one")
		s.requireTags("2 a [3]")
	})
}

func TestMergedSideColumnsStillCompare(t *testing.T) {
	s := start(t)
	s.createTarget(`dt String, tag String, share SimpleAggregateFunction(sum, Float64), top SimpleAggregateFunction(max, Int64),
		note SimpleAggregateFunction(anyLast, String), seen SimpleAggregateFunction(groupUniqArrayArray, Array(Int64))`, daily)
	write := func(share, top, note, seen string) {
		s.write("tags/dt=1/0", "Parquet", unionOf(
			rowWith("'a' AS tag, 0.1 AS share, 1 AS top, 'x' AS note, [3, 1] AS seen", "1"),
			rowWith("'a' AS tag, 0.2 AS share, 2 AS top, 'x' AS note, [2] AS seen", "2"),
			rowWith("'a' AS tag, "+share+" AS share, "+top+" AS top, "+note+" AS note, "+seen+" AS seen", "3")))
	}
	write("0.3", "7", "'x'", "[1]")
	s.imports(allParquet)
	s.merge()
	s.succeeds(s.verifyArgs(allParquet)...)
	for _, changed := range [][4]string{{"0.31", "7", "'x'", "[1]"}, {"0.3", "8", "'x'", "[1]"}, {"0.3", "7", "'x'", "[4]"}} {
		write(changed[0], changed[1], changed[2], changed[3])
		s.fails("tag = 'a'", s.verifyArgs(allParquet)...)
	}
	write("0.3", "7", "'x'", "[1]")
	s.exec("ALTER TABLE cdp.tags UPDATE note = 'y' WHERE 1 SETTINGS mutations_sync = 1")
	s.fails("tag = 'a'", s.verifyArgs(allParquet)...)
}
