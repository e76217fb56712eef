package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

func timeScale(server *harness.Server) []figure {
	_, sparse := corpus.Shapes()[1].Rows(*seed, *size)
	_, arrays := corpus.Shapes()[2].Rows(*seed, *size)
	oneBlob := func(rows [][]byte) [][]byte {
		var buckets []corpus.Bucket
		for i, row := range rows {
			buckets = append(buckets, corpus.Bucket{Key: uint32(i), Lows: must(corpus.Read(row, "legacy64", 0))[0].Lows})
		}
		return [][]byte{corpus.Legacy64(buckets)}
	}
	tenth := len(arrays) / 10
	tables := map[string][][]byte{
		"few_rows": sparse[:len(sparse)/10], "many_rows": sparse[:len(sparse)/10*10],
		"small_blob": oneBlob(arrays[:tenth]), "large_blob": oneBlob(arrays[:10*tenth]),
	}
	t, jobs := times{}, map[string]func(){}
	for table, rows := range tables {
		load(server, table, input{"legacy64": rows})
		jobs[table] = func() { query(server, "SELECT sum(bitmapCardinality(bitmapFromRoaring(legacy64))) FROM %s", table) }
	}
	binary := must(harness.Binary())
	for name, blob := range map[string][]byte{"small": sparse[0], "large": tables["large_blob"][0]} {
		check(os.WriteFile(server.File(name), blob, 0o644))
		jobs["convert "+name] = piped(binary, "convert", "--to", "clickhouse", server.File(name))
	}
	jobs["cat"] = piped("cat", server.File("large"))
	t.best(9, jobs)

	load(server, "one_row", input{"legacy64": sparse[:1]})
	with, without := medianTime(server, "bitmapCardinality(bitmapFromRoaring(legacy64))"), medianTime(server, "length(legacy64)")
	return []figure{
		{"One-row query on a warm pool, over the same without the function", milliseconds(with - without)},
		{"Ten times the rows", multiple(t.ratio("many_rows", "few_rows"))},
		{"Ten times the blob", multiple(t.ratio("large_blob", "small_blob"))},
		{fmt.Sprintf("`chroaring convert` of %d bytes, with process start", len(sparse[0])), milliseconds(t["convert small"])},
		{fmt.Sprintf("`chroaring convert` of %d MB into a pipe, over `cat`", len(tables["large_blob"][0])/1e6), multiple(t.ratio("convert large", "cat"))},
	}
}

func piped(program string, args ...string) func() {
	return func() {
		command := exec.Command(program, args...)
		command.Stdout = io.Discard
		check(command.Run())
	}
}

func medianTime(server *harness.Server, expression string) time.Duration {
	took := make([]time.Duration, 501)
	for i := range took {
		start := time.Now()
		query(server, "SELECT %s FROM one_row", expression)
		took[i] = time.Since(start)
	}
	slices.Sort(took)
	return took[len(took)/2]
}
