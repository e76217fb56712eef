package formats_test

import (
	"slices"
	"testing"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

// One operation is one row, so allocs/op is allocations per row.
func BenchmarkConvert(b *testing.B) {
	for _, shape := range corpus.Shapes() {
		b.Run(shape.Name, func(b *testing.B) {
			portable, legacy := shape.Rows(1, 8<<20)
			as := func(format formats.Format) [][]byte {
				return corpus.Map(portable, func(blob []byte) []byte {
					converted, _ := decode(b, blob, formats.Auto).Append(nil, format, formats.UInt64)
					return converted
				})
			}
			states := corpus.Shuffled(as(formats.ClickHouse), 1)
			art := corpus.Map(portable[:min(len(portable), 1+len(portable)/4)], func(blob []byte) []byte {
				return corpus.Art64(slices.Collect(decode(b, blob, formats.Auto).Members()))
			})
			written := func(write func([]corpus.Bucket) []byte) [][]byte {
				return corpus.Map(portable, func(blob []byte) []byte {
					buckets, _ := corpus.Read(blob, "portable64", 0)
					return write(buckets)
				})
			}
			firstBucket := func(buckets []corpus.Bucket) []byte { return corpus.CRoaring(buckets[0].Lows) }
			for _, c := range []struct {
				name     string
				rows     [][]byte
				from, to formats.Format
			}{
				{"portable64", portable, formats.Auto, formats.ClickHouse},
				{"portable64-named", portable, formats.Portable64, formats.ClickHouse},
				{"legacy64", legacy, formats.Auto, formats.ClickHouse},
				{"legacy64-named", legacy, formats.Legacy64, formats.ClickHouse},
				{"base64", corpus.Map(legacy, corpus.Spellings[0].Spell), formats.Auto, formats.ClickHouse},
				{"base64-lines", corpus.Map(legacy, corpus.Spellings[4].Spell), formats.Auto, formats.ClickHouse},
				{"hex", corpus.Map(legacy, corpus.Spellings[8].Spell), formats.Auto, formats.ClickHouse},
				{"java-stream", corpus.Map(legacy, func(blob []byte) []byte { return corpus.JavaStream(blob, "") }), formats.Auto, formats.ClickHouse},
				{"art64", art, formats.Auto, formats.ClickHouse},
				{"doris", as(formats.Doris), formats.Doris, formats.ClickHouse},
				{"state", states, formats.Auto, formats.Portable64},
				{"clickhouse-swapped", written(corpus.SwappedState), formats.ClickHouseSwapped, formats.ClickHouse},
				{"doris-swapped", written(corpus.SwappedDoris), formats.DorisSwapped, formats.ClickHouse},
				{"croaring", written(firstBucket), formats.CRoaring, formats.ClickHouse},
				{"to-art64", states, formats.ClickHouse, formats.Art64},
				{"to-portable64", states, formats.ClickHouse, formats.Portable64},
				{"to-legacy64", states, formats.ClickHouse, formats.Legacy64},
			} {
				b.Run(c.name, func(b *testing.B) { benchmarkRows(b, c.rows, c.from, c.to) })
			}
		})
	}
}

func benchmarkRows(b *testing.B, rows [][]byte, from, to formats.Format) {
	var bitmap formats.Bitmap
	var out []byte
	convert := func(blob []byte) {
		err := bitmap.Decode(blob, from)
		if err == nil {
			out, err = bitmap.Append(out[:0], to, formats.UInt64)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	size := 0
	for _, blob := range rows {
		convert(blob) // grows the buffers
		size += len(blob)
	}
	b.SetBytes(int64(size / len(rows)))
	b.ReportAllocs()
	for row := 0; b.Loop(); row++ {
		if row == len(rows) {
			row = 0
		}
		convert(rows[row])
	}
}
