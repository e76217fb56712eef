package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

// A virtual machine may hand freed memory back to its host within seconds. Without
// a pause, a job that writes at once reuses the dropped table's, and the other cannot.
const settleMemory = 4 * time.Second

// timeMigration loads Parquet files into an AggregatingMergeTree, with the
// command and with a bare INSERT ... SELECT.
func timeMigration(server *harness.Server) []figure {
	const days = 10
	var figures []figure
	for _, shape := range corpus.Shapes()[:4] {
		writeDays(server, shape, days, *size*11/10)
		t := timeImport(server, shape.Name, 1, settleMemory)
		figures = append(figures, figure{
			fmt.Sprintf("`import` of %.1f GB, %s, over the bare INSERT (%.1f s)", float64(*size)*1.1*days/1e9, shape.Name, t["bare"].Seconds()),
			multiple(t.ratio("import", "bare")),
		})
		if shape.Name == "arrays" {
			figures = append(figures, figure{"`export` of that table, over the bare INSERT INTO FUNCTION", multiple(timeExport(server))})
		}
		check(os.RemoveAll(server.File(shape.Name)))
	}

	byCount := map[int]times{}
	for _, count := range []int{100, 1000} {
		for day := range count {
			writeParquet(server, fmt.Sprintf("small%d/dt=%d", count, day), "SELECT number AS tag, bitmapToRoaring(bitmapBuild(range(number, 100)), 'legacy64') AS users FROM numbers(20)")
		}
		byCount[count] = timeImport(server, fmt.Sprint("small", count), 3, 0)
	}
	return append(figures, figure{
		fmt.Sprintf("`import` of 1,000 small partitions (%.1f s), over 100", byCount[1000]["import"].Seconds()),
		multiple(float64(byCount[1000]["import"]) / float64(byCount[100]["import"])),
	})
}

// writeDays fills a folder named after the shape.
func writeDays(server *harness.Server, shape corpus.Shape, days, dayBytes int) {
	_, rows := shape.Rows(*seed, dayBytes)
	load(server, "blobs", input{"legacy64": rows})
	for day := range days {
		writeParquet(server, fmt.Sprintf("%s/dt=%d", shape.Name, day), "SELECT rowNumberInAllBlocks() AS tag, legacy64 AS users FROM blobs")
	}
}

func writeParquet(server *harness.Server, folder, rows string) {
	check(os.MkdirAll(server.File(folder), 0o755))
	query(server, "INSERT INTO FUNCTION file('%s/0', Parquet) SETTINGS use_hive_partitioning = 0, output_format_parquet_compression_method = 'snappy' %s", folder, rows)
}

func command(server *harness.Server, args ...string) {
	must(harness.Output(exec.Command(must(harness.Binary()), append(args, "--dsn", server.DSN)...)))
}

func timeImport(server *harness.Server, folder string, rounds int, pause time.Duration) times {
	source, t, sums := "file('"+folder+"/*/*', Parquet)", times{}, map[string]bool{}
	for range rounds {
		for name, job := range map[string]func(){
			"import": func() { command(server, "import", "--from", source, "--to", "tags", "--bitmap", "users") },
			"bare": func() {
				query(server, "INSERT INTO tags SELECT dt, tag, bitmapFromRoaring(users) FROM %s SETTINGS max_partitions_per_insert_block = 0", source)
			},
		} {
			query(server, "DROP TABLE IF EXISTS tags SYNC")
			query(server, "CREATE TABLE tags (dt UInt16, tag UInt64, users %s) ENGINE = AggregatingMergeTree PARTITION BY dt ORDER BY tag", stateType)
			query(server, "SYSTEM STOP MERGES tags") // they would slow whichever job they overlap
			time.Sleep(pause)
			round := times{}
			round.best(1, map[string]func(){name: job})
			t[name] = min(cmp.Or(t[name], round[name]), round[name])
			sums[query(server, "SELECT count(), sum(bitmapCardinality(users)) FROM tags")] = true
		}
	}
	if len(sums) != 1 {
		check(fmt.Errorf("the loads differ: %v", sums))
	}
	return t
}

func timeExport(server *harness.Server) float64 {
	t := times{}
	t.best(1, map[string]func(){
		"export": func() {
			command(server, "export", "--from", "tags", "--to", "file('out.parquet')", "--format", "legacy64", "--overwrite")
		},
		"bare": func() {
			query(server, `INSERT INTO FUNCTION file('out.parquet') SETTINGS engine_file_truncate_on_insert = 1, output_format_parquet_compression_method = 'snappy'
				SELECT dt, tag, bitmapToRoaring(users, 'legacy64') FROM tags`)
		},
	})
	return t.ratio("export", "bare")
}
