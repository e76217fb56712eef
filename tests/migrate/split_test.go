package migrate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

const (
	splitColumns = "dt String, tag String, range UInt64"
	splitDaily   = "AggregatingMergeTree PARTITION BY dt ORDER BY (tag, range)"
)

func by(bits int, more ...string) []string {
	return append([]string{"--split-bits", fmt.Sprint(bits)}, more...)
}

func (s server) requirePieces(rows ...string) {
	s.t.Helper()
	s.requireRows("dt tag range", rows...)
}

func TestSplitImport(t *testing.T) {
	s := start(t)
	s.run("created, run again and verified", func(s server) {
		s.write("tags/dt=1/0", "Parquet", unionOf(tags("a=1 2 70000 4294967301", "a=3 140000", "empty="), "SELECT 'null', NULL"))
		s.write("tags/dt=2/0", "Parquet", tags("a=70000"))
		d := s.reports(0, s.importArgs(allParquet, by(16, "--create")...)...)
		require.Equal(s.t, []int{8, 7}, []int{d.Rows, d.Members})
		require.Equal(s.t, "tag, dt, range", strings.ReplaceAll(s.text("SELECT sorting_key FROM system.tables WHERE database = 'cdp' AND name = 'tags'"), "`", ""))
		for range 2 {
			require.Contains(s.t, s.imports(allParquet, by(16, "--create")...), "Already there: 2 partitions")
			s.succeeds(s.verifyArgs(allParquet, by(16)...)...)
			s.merge()
			s.requirePieces("1 a 0 [1,2,3]", "1 a 1 [70000]", "1 a 2 [140000]", "1 a 65536 [4294967301]", "1 empty 0 []", "1 null 0 []", "2 a 1 [70000]")
		}
		s.requireVerdicts(s.verifyArgs(allParquet, by(17)...), "1 different", "2 different")
		s.fails("--split-bits", s.verifyArgs(allParquet)...)

		// The set is the same, but a member is in the wrong row.
		s.exec("INSERT INTO cdp.tags (dt, tag, range, users) SELECT '1', 'a', 1, " + stateOf("2"))
		require.Equal(s.t, []string{"tag = 'a', dt = '1', range = 1"}, s.requireVerdicts(s.verifyArgs(allParquet, by(16)...), "1 different", "2 equal").Partitions[0].Keys)
	})

	for bits, rows := range map[int][]string{
		0: {"1 a 1 [1]", "1 a 300 [300]", "1 a 18446744073709551615 [18446744073709551615]"}, 9: {"1 a 0 [1,300]", "1 a 36028797018963967 [18446744073709551615]"},
		63: {"1 a 0 [1,300]", "1 a 1 [18446744073709551615]"}, 64: {"1 a 0 [1,300,18446744073709551615]"},
	} {
		s.run(fmt.Sprint(bits, " bits"), func(s server) {
			s.write("tags/dt=1/0", "Parquet", tags("a=1 300 0xffffffffffffffff"))
			s.write("tags/dt=2/0", "Parquet", tags("b="))
			for range 2 {
				s.imports(allParquet, by(bits, "--create")...)
				s.requirePieces(append(rows, "2 b 0 []")...)
			}
		})
	}

	for _, bits := range []int{10, 17} {
		s.run(fmt.Sprint("large sets by ", bits), func(s server) {
			s.write("tags/dt=1/0", "Parquet", "SELECT 'a' AS tag, bitmapToRoaring(bitmapBuild(arrayMap(i -> 3 * i, range(toUInt64(200000)))), 'art64') AS users")
			s.imports(allParquet, by(bits, "--create")...)
			require.Equal(s.t, fmt.Sprint(599997>>bits+1, " 200000 59999700000 0"), s.text(`SELECT count(), sum(bitmapCardinality(users)), sum(arraySum(bitmapToArray(users))),
				countIf(bitShiftRight(bitmapMin(users), %d) != range OR bitShiftRight(bitmapMax(users), %[1]d) != range) FROM cdp.tags`, bits))
		})
	}

	for name, c := range map[string]struct {
		users       string
		flags, rows []string
	}{
		"a format that is only named": {"bitmapToRoaring(bitmapBuild([1, 70000]), 'doris')", by(16, "--format", "doris"), []string{"0 [1]", "1 [70000]"}},
		"roaring32 as Int64":          {"bitmapToRoaring(bitmapBuild([-1, 70000]), 'roaring32')", by(16, "--type", "Int64"), []string{"281474976710655 [-1]", "1 [70000]"}},
		"roaring32 as UInt32":         {"bitmapToRoaring(bitmapBuild([-1, 70000]), 'roaring32')", by(16, "--type", "UInt32"), []string{"65535 [4294967295]", "1 [70000]"}},
		"Int8":                        {blob("1 17 0xffffffffffffffff"), by(4, "--type", "Int8"), []string{"0 [1]", "1 [17]", "1152921504606846975 [-1]"}},
		"an array":                    {"[70000, -5, 1, 1]", by(16, "--type", "Int32"), []string{"0 [1]", "1 [70000]", "281474976710655 [-5]"}},
		"a narrower state":            {"bitmapBuild([1, 300])", by(8), []string{"0 [1]", "1 [300]"}},
	} {
		s.run(name, func(s server) {
			from := "view(SELECT 'a' AS tag, " + c.users + " AS users)"
			s.imports(from, append(c.flags, "--create")...)
			s.requireRows("range", c.rows...)
			require.Contains(s.t, s.imports(from, append(c.flags, "--create")...), "Already there")
		})
	}

	s.run("several bitmaps", func(s server) {
		row := func(tag, users, buyers string) string {
			return rowWith("'"+tag+"' AS tag, "+buyers+" AS buyers", users)
		}
		s.write("tags/dt=1/0", "Parquet", unionOf(row("a", "70000 200000", blob("1 70001 140000")), row("b", "", blob("70000")), row("c", "", "''"), row("d", "1 70000", "'junk!'")))
		for range 2 {
			s.imports(allParquet, by(16, "--create", "--bitmap", "buyers", "--rejects", "cdp.bad")...)
			s.requireRows("tag range bitmapToArray(buyers)", "a 0 [1] []", "a 1 [70001] [70000]", "a 2 [140000] []", "a 3 [] [200000]", "b 1 [70000] []", "c 0 [] []")
			require.Equal(s.t, "buyers junk!", s.text("SELECT column, blob FROM cdp.bad"))
		}
	})

	s.run("no blob or array is copied for each piece", func(s server) {
		const spread = "bitmapToRoaring(bitmapBuild(arrayMap(i -> i * 65536, range(toUInt64(30000)))), 'legacy64')"
		s.write("tags/dt=1/0", "Parquet", unionOf("SELECT 'a' AS tag, "+spread+" AS users, "+spread+" AS buyers", "SELECT 'b', 'junk!', ''"))
		s.imports(allParquet, by(16, "--create", "--bitmap", "buyers", "--rejects", "cdp.bad", "--setting", "max_memory_usage=500000000")...)
		require.Equal(s.t, "30000 30000", s.text("SELECT count(), countIf(bitmapToArray(users) = [range * 65536] AND bitmapToArray(buyers) = [range * 65536]) FROM cdp.tags"))
	})

	s.run("rejects are counted in the source's rows", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("a=1 70000 140000", "b=bad", "c=5 4294967301"))
		flags := by(16, "--create", "--type", "UInt32")
		s.refuses(allParquet, flags...).naming("2 bad row")
		s.refuses(allParquet, append(flags, "--rejects", "cdp.bad", "--max-rejects", "50%")...).naming("2 of 3 rows")
		s.requirePieces()
		s.imports(allParquet, append(flags, "--rejects", "cdp.bad")...)
		s.requirePieces("1 a 0 [1]", "1 a 1 [70000]", "1 a 2 [140000]")
		require.Equal(s.t, fmt.Sprintf("%X\n%X", "not a bitmap!", legacy("5 4294967301")), s.text("SELECT hex(blob) FROM cdp.bad ORDER BY key"))
	})

	for _, engine := range []string{splitDaily, "MergeTree PARTITION BY dt ORDER BY tag"} {
		s.run("replaced and appended to in "+engine, func(s server) {
			s.createTarget(splitColumns, engine)
			s.write("tags/dt=1/0", "Parquet", tags("a=1 70000", "b=2 70000"))
			s.imports(allParquet, by(16)...)
			s.write("tags/dt=1/0", "Parquet", tags("a=140000", "b=9"))
			s.refuses(allParquet, by(16)...).naming("holds other rows")
			s.imports(allParquet, by(16, "--replace", "--where", "tag = 'a'")...)
			s.requirePieces("1 a 2 [140000]", "1 b 0 [2]", "1 b 1 [70000]")

			s.write("tags/dt=1/0", "Parquet", tags("a=5 200000"))
			for range 2 {
				s.imports(allParquet, by(16, "--append")...)
				s.requirePieces("1 a 0 [5]", "1 a 2 [140000]", "1 a 3 [200000]", "1 b 0 [2]", "1 b 1 [70000]")
			}
		})
	}

	s.run("another number of bits", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("a=1 70000 140000"))
		s.imports(allParquet, by(16, "--create")...)
		s.write("tags/dt=2/0", "Parquet", tags("a=70000"))
		s.refuses(allParquet, by(17, "--append")...).naming("another --split-bits", "--replace")
		s.refuses("file('tags/dt=2/*', Parquet)", by(17)...).naming("another --split-bits")
		s.requirePieces("1 a 0 [1]", "1 a 1 [70000]", "1 a 2 [140000]")
		require.Contains(s.t, s.imports(allParquet, by(17, "--replace")...), "Warning")
		s.requirePieces("1 a 0 [1,70000]", "1 a 1 [140000]", "2 a 0 [70000]")
	})

	s.run("--append looks at every row that it adds to", func(s server) {
		s.write("tags/dt=1/0", "Parquet", unionOf(rowWith("toString(arrayJoin(range(100))) AS tag", "1"), tags("z=1 70000")))
		s.imports(allParquet, by(32, "--create")...)
		s.merge()
		s.refuses(allParquet, by(16, "--append")...).naming("FAILED: the target has rows that were split by another")
		require.Equal(s.t, "101", s.text("SELECT count() FROM cdp.tags"))
	})

	s.run("a dry run's script", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("a=1 70000"))
		script := s.finishes(s.importArgs(allParquet, by(16, "--create", "--dry-run")...)...)
		require.Zero(s.t, script.Code, script.Stderr)
		require.Contains(s.t, script.Stdout, "legacy64 in 1 rows, highest member 70000")
		require.Equal(s.t, "0", s.text("SELECT count() FROM system.tables WHERE database = 'cdp'"))
		require.NoError(s.t, s.runScript(script.Stdout))
		s.requirePieces("1 a 0 [1]", "1 a 1 [70000]")
	})
}

func TestSplitTargets(t *testing.T) {
	s := start(t)
	for name, c := range map[string]struct{ columns, engine, named string }{
		"no range":              {"dt String, tag String", daily, "no column `range`"},
		"a range of text":       {"dt String, tag String, range String", splitDaily, "integers"},
		"a computed range":      {"dt String, tag String, range UInt64 MATERIALIZED 0", splitDaily, "MATERIALIZED"},
		"a narrow range":        {"dt String, tag String, range UInt8", splitDaily, "`range` would get 256, which UInt8"},
		"outside the key":       {splitColumns, "SummingMergeTree ORDER BY (dt, tag)", "not in the sorting key"},
		"replacing":             {splitColumns, "ReplacingMergeTree ORDER BY (dt, tag)", "not in the sorting key"},
		"in the partition key":  {splitColumns, "MergeTree PARTITION BY (dt, range % 4) ORDER BY range", "partition key"},
		"behind it":             {splitColumns + ", slice UInt8 MATERIALIZED range % 4", "MergeTree PARTITION BY slice ORDER BY range", "partition key"},
		"a sum by its type":     {splitColumns + ", visits SimpleAggregateFunction(sum, UInt64)", splitDaily, "`visits` would be counted"},
		"a sum by the engine's": {splitColumns + ", visits UInt64", "SummingMergeTree ORDER BY (dt, tag, range)", "`visits` would be counted"},
	} {
		s.run(name, func(s server) {
			s.write("tags/dt=1/0", "Parquet", visitsRow("a", "5", "1 16777216"))
			s.createTarget(c.columns, c.engine)
			s.refuses(allParquet, by(16)...).naming(c.named)
			s.requireTags()
		})
	}

	s.run("a narrow range that fits, a maximum, and a default from the range", func(s server) {
		s.write("tags/dt=1/0", "Parquet", visitsRow("a", "5", "1 16711680"))
		s.createTarget("dt String, tag String, range UInt8, visits SimpleAggregateFunction(max, UInt64), odd UInt8 MATERIALIZED range % 2", "AggregatingMergeTree ORDER BY (dt, odd, tag, range)")
		for range 2 {
			s.imports(allParquet, by(16)...)
			s.requireRows("range odd visits", "0 0 5 [1]", "255 1 5 [16711680]")
		}
	})

	s.run("the source's own range", func(s server) {
		s.write("tags/dt=1/0", "Parquet", rowWith("'18-25' AS range", "1 70000"))
		s.refuses(allParquet, by(16, "--create")...).naming("source's own column")
		s.refuses(allParquet, by(16, "--create", "--column", "range=1")...).naming("--column cannot")
		for range 2 {
			s.imports(allParquet, by(16, "--create", "--column", "age=range", "--where", "range = '18-25'")...)
			s.requireRows("age range", "18-25 0 [1]", "18-25 1 [70000]")
		}
	})

	for _, bits := range []string{"-1", "65", "many"} {
		s.requireUsageError("--split-bits", s.importArgs(allParquet, "--split-bits="+bits)...)
	}
}

// shardsByRange starts two shards, on which cdp.tags is Distributed by its range.
func shardsByRange(t *testing.T) (shards []server) {
	for _, node := range harness.StartCluster(t, harness.ClusterOptions{Replicas: 1}).Nodes() {
		node.Exec(t, "CREATE DATABASE cdp", "CREATE TABLE cdp.local ("+splitColumns+", users "+state+") ENGINE = "+splitDaily,
			"CREATE TABLE cdp.tags AS cdp.local ENGINE = Distributed("+harness.Sharded+", cdp, local, range)")
		shards = append(shards, server{node, t})
	}
	return shards
}

// answerOf is roaringSplit's answer for one row, with each piece given as "range=set".
func answerOf(pieces ...string) []byte {
	const returns = "Array(Tuple(range UInt64, blob String))"
	answer := fmt.Appendf(nil, "\x01\x06result%c%s%c", len(returns), returns, len(pieces))
	for _, piece := range pieces {
		number, set, _ := strings.Cut(piece, "=")
		blob := corpus.Portable64(corpus.Buckets(corpus.Set(set), false))
		answer = slices.Concat(answer, []byte{byte(corpus.Set(number)[0]), 0, 0, 0, 0, 0, 0, 0, byte(len(blob))}, blob)
	}
	return answer
}

// The faulty worker gives the same answer each time, so both sides of any comparison of pieces agree.
func TestFaultsOfTheSplittingFunction(t *testing.T) {
	s := start(t)
	// Each answer of the real worker, which is of one row and always of this size, is swapped for ours.
	s.wrapFunction("roaringSplit", fmt.Sprintf(`$worker | while [ "$(head -c %d | wc -c)" -gt 0 ]; do cat %s; done`, len(answerOf("0=1 2", "1=256")), s.File("answer")))
	const onlyFile = "file('tags/dt=1/0', Parquet)"
	for _, bits := range []int{8, 16} {
		x := 1 << bits
		set := func(format string) []string {
			return strings.Split(strings.NewReplacer("X", fmt.Sprint(x), "Y", fmt.Sprint(x+1)).Replace(format), ", ")
		}
		for name, pieces := range map[string][]string{
			"none":                        set("0=1 2, 1=X"),
			"a lost member":               set("0=1, 1=X"),
			"a changed member":            set("0=1 2, 1=Y"),
			"a lost piece":                set("0=1 2"),
			"no piece":                    nil,
			"a member in the wrong range": set("0=1, 1=2 X"),
			"a piece in the wrong range":  set("0=1 2, 2=X"),
			"a doubled piece":             set("0=1 2, 1=X, 1=X"),
			"a piece in two":              set("0=1, 0=2, 1=X"),
			"an empty piece":              set("0=1 2, 1=X, 2="),
		} {
			s.run(fmt.Sprint(name, " at ", bits), func(s server) {
				s.write("tags/dt=1/0", "Parquet", tags(set("a=1 2 X")[0]))
				s.createTarget(splitColumns, splitDaily)
				s.writeFile("answer", answerOf(pieces...))
				require.Equal(s.t, fmt.Sprint(len(pieces)), s.text("SELECT length(roaringSplit(users, %d)) FROM %s", bits, onlyFile))
				if name == "none" {
					s.imports(allParquet, by(bits)...)
					s.requirePieces("1 a 0 [1,2]", fmt.Sprintf("1 a 1 [%d]", x))
					return
				}
				s.refuses(allParquet, by(bits, "--rejects", "cdp.bad", "--max-rejects", "100%")...).naming("the pieces of a set do not add up")
				s.requirePieces()

				// A target that holds just those pieces is not equal either.
				s.exec(fmt.Sprintf("INSERT INTO cdp.tags SELECT '1', tag, piece.1, bitmapFromRoaring(piece.2) FROM (SELECT tag, arrayJoin(roaringSplit(users, %d)) AS piece FROM %s)", bits, onlyFile))
				s.requireVerdicts(s.verifyArgs(allParquet, by(bits)...), "1 failed")
			})
		}
	}
}

func TestSplitIntoADistributedTable(t *testing.T) {
	shards := shardsByRange(t)
	s := shards[0]
	s.write("tags/dt=1/0", "Parquet", tags("a=1 2 70000 140000", "b=2 70000 70001 200000", "c=70001"))
	for range 2 {
		s.imports(allParquet, by(16)...)
		for i, want := range []string{"a 0\na 2\nb 0", "a 1\nb 1\nb 3\nc 1"} {
			require.Equal(t, want, shards[i].text("SELECT tag, range FROM cdp.local ORDER BY tag, range"))
		}
	}
	s.refuses(allParquet, by(17, "--append")...).naming("another --split-bits")
	s.write("tags/dt=1/0", "Parquet", tags("d=1 70000"))
	s.imports(allParquet, by(16, "--append")...)
	require.Equal(t, "9", s.text("SELECT count() FROM cdp.tags"))

	// The bad row is alone in range 0, and so on its shard.
	s.write("tags/dt=1/0", "Parquet", tags("e=70000 200000", "f=bad"))
	s.imports(allParquet, by(16, "--replace", "--rejects", "cdp.bad")...)
	s.requirePieces("1 e 1 [70000]", "1 e 3 [200000]")
}
