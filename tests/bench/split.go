package main

import (
	"fmt"
	"math/bits"
	"os/exec"
	"strconv"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

// timeSplit times roaringSplit beside the plain conversion of the same blobs.
func timeSplit(server *harness.Server, in input, t times) {
	load(server, "blobs", input{"legacy64": in["legacy64"]})
	const plain = "SELECT sum(bitmapCardinality(bitmapFromRoaring(legacy64))) FROM blobs"
	const converted = "SELECT sum(bitmapCardinality(bitmapFromRoaring(piece))) FROM blobs ARRAY JOIN tupleElement(roaringSplit(legacy64, %d), 'blob') AS piece"
	// The server has to read all of the worker's answer, whichever part it uses.
	const split = "SELECT sum(length(roaringSplit(legacy64, %d))) FROM blobs"
	members := query(server, plain)
	highest := must(strconv.ParseUint(query(server, "SELECT max(tupleElement(roaringInspect(legacy64), 'max')) FROM blobs"), 10, 64))
	sixteenth := max(0, bits.Len64(highest)-4)

	jobs := map[string]func(){"unsplit": giving(server, members, plain), "split and convert": giving(server, members, converted, sixteenth)}
	for name, width := range map[string]int{"split in 16": sixteenth, "split by 24": 24, "split by 16": 16} {
		giving(server, members, converted, width)()
		jobs[name] = giving(server, query(server, split, width), split, width)
	}
	t.best(7, jobs)
	query(server, "DROP TABLE blobs SYNC")
}

// timeSplitTables imports the same tags whole and split, into the tables that --create makes, and queries both.
func timeSplitTables(server *harness.Server) []figure {
	const width = 24
	_, sets := corpus.Shapes()[2].Rows(*seed, max(*size, 3e6))
	in := input{"legacy64": sets}
	for tag := range sets {
		in["tag"] = append(in["tag"], fmt.Append(nil, tag))
	}
	load(server, "tags", in)
	importing := func(table string, flags ...string) func() {
		return func() {
			query(server, "DROP TABLE IF EXISTS %s SYNC", table)
			must(harness.Output(exec.Command(must(harness.Binary()), append([]string{"import", "--dsn", server.DSN,
				"--from", "view(SELECT tag, legacy64 AS users FROM tags)", "--to", table, "--bitmap", "users", "--create"}, flags...)...)))
		}
	}
	t := times{}
	t.best(3, map[string]func(){"import whole": importing("whole"), "import split": importing("split", "--split-bits", fmt.Sprint(width))})
	// A lookup can skip ranges only as far as they are in granules of their own.
	for _, table := range []string{"whole", "split"} {
		query(server, "CREATE TABLE fine_%s AS %[1]s ENGINE = AggregatingMergeTree ORDER BY (%s) SETTINGS index_granularity = 1",
			table, query(server, "SELECT sorting_key FROM system.tables WHERE name = '%s'", table))
		query(server, "INSERT INTO fine_%s SELECT * FROM %[1]s", table)
	}
	stored := []string{"whole", "split", "fine_whole", "fine_split"}
	for _, table := range stored {
		query(server, "OPTIMIZE TABLE %s FINAL", table)
	}

	// The answers are roaring/v2's. All members of this shape are in one bucket.
	first, second := must(corpus.Read(sets[0], "legacy64", 0))[0].Lows, must(corpus.Read(sets[1], "legacy64", 0))[0].Lows
	both, user, holders := fmt.Sprint(first.AndCardinality(second)), must(first.Select(uint32(first.GetCardinality()/2))), 0
	for _, set := range sets {
		if must(corpus.Read(set, "legacy64", 0))[0].Lows.Contains(user) {
			holders++
		}
	}
	const and = "SELECT bitmapAndCardinality(groupBitmapMergeStateIf(users, tag = '0'), groupBitmapMergeStateIf(users, tag = '1')) AS n FROM %s WHERE tag IN ('0', '1')"
	// The server would remember from the first run which granules hold the user.
	const lookup = "SELECT uniqExact(tag) FROM %s WHERE %s AND bitmapContains(users, toUInt64(%d)) SETTINGS use_query_condition_cache = 0"
	jobs := map[string]func(){}
	for _, kind := range []string{"", "fine_"} {
		whole, split := kind+"whole", kind+"split"
		jobs["and "+whole], jobs["and "+split] = giving(server, both, and, whole), giving(server, both, "SELECT sum(n) FROM ("+and+" GROUP BY range)", split)
		jobs["lookup "+whole] = giving(server, fmt.Sprint(holders), lookup, whole, "1", user)
		jobs["lookup "+split] = giving(server, fmt.Sprint(holders), lookup, split, fmt.Sprint("range = ", user>>width), user)
	}
	t.best(7, jobs)
	for _, table := range append(stored, "tags") {
		query(server, "DROP TABLE %s SYNC", table)
	}
	compared := func(what, job string) figure {
		split, whole := job+"split", job+"whole"
		return figure{
			fmt.Sprintf("%d tags split by %d bits, over the same unsplit: %s", len(sets), width, what),
			fmt.Sprintf("%s (%s and %s)", multiple(t.ratio(split, whole)), milliseconds(t[split]), milliseconds(t[whole])),
		}
	}
	return []figure{
		compared("`chroaring import`", "import "), compared("a two-tag AND", "and "), compared("a one-user lookup", "lookup "),
		compared("the AND, with `index_granularity = 1` in both", "and fine_"), compared("the lookup, with `index_granularity = 1` in both", "lookup fine_"),
	}
}
