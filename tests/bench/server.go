package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/tests/harness"
)

const (
	stateType = "AggregateFunction(groupBitmap, UInt64)"
	// Blocks are as large as ClickHouse's Parquet reader makes them.
	blockRows, blockBytes = 65409, 16 << 20
)

func query(server *harness.Server, sql string, args ...any) string {
	rows := must(server.Client.Collect(context.Background(), ch.Query{Body: fmt.Sprintf(sql, args...)}))
	return strings.Join(slices.Concat(rows...), " ")
}

// giving returns a job that runs a query, and checks its answer.
func giving(server *harness.Server, want, sql string, args ...any) func() {
	return func() {
		if got := query(server, sql, args...); got != want {
			check(fmt.Errorf("%s gave %s in place of %s", fmt.Sprintf(sql, args...), got, want))
		}
	}
}

// load makes a Memory table with a String column for each form of the input.
func load(server *harness.Server, table string, in input) {
	names := slices.Sorted(maps.Keys(in))
	query(server, "CREATE OR REPLACE TABLE %s (%s String) ENGINE = Memory", table, strings.Join(names, " String, "))
	for row, rows := 0, in["legacy64"]; row < len(rows); {
		first := row
		for size := 0; row < len(rows) && row-first < blockRows && size < blockBytes; row++ {
			size += len(rows[row])
		}
		var block proto.Input
		for _, name := range names {
			column := new(proto.ColStr)
			for _, blob := range in[name][first:row] {
				column.AppendBytes(blob)
			}
			block = append(block, proto.InputColumn{Name: name, Data: column})
		}
		check(server.Client.Do(context.Background(), ch.Query{Body: block.Into(table), Input: block, Settings: []ch.Setting{{Key: "async_insert", Value: "0"}}}))
	}
}
