package main

import (
	"slices"

	"github.com/chroaring/chroaring/tests/corpus"
)

// namedFormats writes a set as the writers of the formats that are not detected
// do. The keys are the columns' names. A writer returns nil for a set that its
// format cannot hold.
var namedFormats = map[string]struct {
	format string
	write  func(state []byte, buckets []corpus.Bucket) []byte
}{
	"swapped": {"clickhouse-swapped", func(state []byte, buckets []corpus.Bucket) []byte {
		if state[0] == 0 { // a small state has no keys
			return state
		}
		return corpus.SwappedState(buckets)
	}},
	"doris_swapped": {"doris-swapped", func(_ []byte, buckets []corpus.Bucket) []byte { return corpus.SwappedDoris(buckets) }},
	"croaring": {"croaring", func(_ []byte, buckets []corpus.Bucket) []byte {
		if len(buckets) != 1 || buckets[0].Key != 0 {
			return nil
		}
		return corpus.CRoaring(buckets[0].Lows)
	}},
}

// addNamedFormats adds a column, and the SQL that imports it, for each format
// that holds all of the sets.
func addNamedFormats(in input, imports map[string]string) {
	for _, state := range in["state"] {
		buckets := must(corpus.Read(state, "clickhouse", 8))
		for column, named := range namedFormats {
			in[column] = append(in[column], named.write(state, buckets))
		}
	}
	for column, named := range namedFormats {
		if slices.ContainsFunc(in[column], func(blob []byte) bool { return blob == nil }) {
			delete(in, column)
		} else {
			imports[column] = "bitmapFromRoaringFormat(" + column + ", '" + named.format + "')"
		}
	}
}
