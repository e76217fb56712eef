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
	// The sizes of the pieces, as for export, so that no part of the answer goes unused.
	const split = "SELECT sum(arraySum(piece -> length(piece), tupleElement(roaringSplit(legacy64, %d), 'blob'))) FROM blobs"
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
	query(server, "OPTIMIZE TABLE whole FINAL")
	query(server, "OPTIMIZE TABLE split FINAL")

	// The answers are roaring/v2's. All members of this shape are in one bucket.
	first, second := must(corpus.Read(sets[0], "legacy64", 0))[0].Lows, must(corpus.Read(sets[1], "legacy64", 0))[0].Lows
	both, user, holders := fmt.Sprint(first.AndCardinality(second)), must(first.Select(uint32(first.GetCardinality()/2))), 0
	for _, set := range sets {
		if must(corpus.Read(set, "legacy64", 0))[0].Lows.Contains(user) {
			holders++
		}
	}
	const and = "SELECT bitmapAndCardinality(groupBitmapMergeStateIf(users, tag = '0'), groupBitmapMergeStateIf(users, tag = '1')) AS n FROM %s WHERE tag IN ('0', '1')"
	const lookup = "SELECT uniqExact(tag) FROM %s WHERE bitmapContains(users, toUInt64(%d))"
	t.best(7, map[string]func(){
		"and whole":    giving(server, both, and, "whole"),
		"and split":    giving(server, both, "SELECT sum(n) FROM ("+and+" GROUP BY range)", "split"),
		"lookup whole": giving(server, fmt.Sprint(holders), lookup, "whole", user),
		"lookup split": giving(server, fmt.Sprint(holders), lookup+" AND range = %d", "split", user, user>>width),
	})
	for _, table := range []string{"tags", "whole", "split"} {
		query(server, "DROP TABLE %s SYNC", table)
	}
	compared := func(what, job string) figure {
		split, whole := job+" split", job+" whole"
		return figure{
			fmt.Sprintf("%s, %d tags split by %d bits, over the same unsplit", what, len(sets), width),
			fmt.Sprintf("%s (%s and %s)", multiple(t.ratio(split, whole)), milliseconds(t[split]), milliseconds(t[whole])),
		}
	}
	return []figure{compared("A two-tag AND", "and"), compared("A one-user lookup", "lookup"), compared("`chroaring import`", "import")}
}
