package formats_test

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

func allocatedBytes(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestReusedBitmapAllocatesNothing(t *testing.T) {
	var bitmap, state formats.Bitmap
	var buffer []byte
	writer := formats.NewWriter(io.Discard)
	for _, vector := range corpus.Vectors() {
		for _, blob := range [][]byte{vector.Blob, corpus.Spellings[0].Spell(vector.Blob), corpus.Spellings[8].Spell(vector.Blob), fmt.Appendf(nil, `\x% x`, vector.Blob)} {
			element := formats.Int64
			if _, err := decode(t, blob, formats.Auto).Digest(formats.Int32); err == nil {
				element = formats.Int32
			}
			check := func(err error) {
				if err != nil {
					t.Fatal(err)
				}
			}
			allocations := testing.AllocsPerRun(2, func() {
				var err error
				check(bitmap.Decode(blob, formats.Auto))
				buffer, err = bitmap.Append(buffer[:0], formats.ClickHouse, element)
				check(err)
				check(state.Decode(buffer, formats.ClickHouse))
				check(state.Encode(writer, formats.Legacy64, element))
				check(state.Encode(writer, formats.Doris, element))
				check(state.Encode(writer, formats.Art64, element))
				_, err = state.Digest(element)
				check(err)
				state.Stats()
			})
			require.Zero(t, allocations, vector.Name)
		}
	}
}

func TestFormatsThatAreOnlyReadAllocateNothing(t *testing.T) {
	var bitmap formats.Bitmap
	spread, dense := corpus.Buckets(corpus.Set("0-9000000/70000"), false), corpus.Buckets(corpus.Set("4294967296-4294977296/2"), false)
	list, state, doris, row := corpus.CRoaring(spread[0].Lows), corpus.SwappedState(dense), corpus.SwappedDoris(dense), sparkRow(0, 5, 32767)
	require.Zero(t, testing.AllocsPerRun(2, func() {
		if err := cmp.Or(bitmap.Decode(list, formats.CRoaring), bitmap.Decode(state, formats.ClickHouseSwapped),
			bitmap.Decode(doris, formats.DorisSwapped), bitmap.DecodeSpark(row, 2)); err != nil {
			t.Fatal(err)
		}
	}))
}

type largestWrite int

func (l *largestWrite) Write(p []byte) (int, error) {
	*l = max(*l, largestWrite(len(p)))
	return len(p), nil
}

func TestWriterStaysSmallWhereverARowEnds(t *testing.T) {
	bitmap := decode(t, corpus.Hex("0001 0700000000000000"), formats.ClickHouse)
	for _, format := range writable {
		var sizes []largestWrite
		for shift := range 32 {
			var largest largestWrite
			writer := formats.NewWriter(&largest)
			writer.LengthPrefix = true
			_, err := writer.Write(make([]byte, shift))
			for range 60_000 {
				err = cmp.Or(err, bitmap.Encode(writer, format, formats.UInt64))
			}
			require.NoError(t, cmp.Or(err, writer.Flush()))
			sizes = append(sizes, largest)
		}
		require.LessOrEqual(t, slices.Max(sizes), largestWrite(192<<10), format)
	}
}
