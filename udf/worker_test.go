package udf

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/udf/internal/rowbinary"
)

func text(value string) []byte { return rowbinary.AppendString(nil, value) }

func chunk(types []string, rows ...[]byte) []byte {
	header := append(fmt.Appendf(nil, "%d\n", len(rows)), byte(len(types)))
	header = append(header, bytes.Repeat(text("c"), len(types))...)
	for _, name := range types {
		header = rowbinary.AppendString(header, name)
	}
	return append(header, slices.Concat(rows...)...)
}

func answer(returns string, rows ...[]byte) []byte {
	return slices.Concat([]byte{1}, text("result"), text(returns), slices.Concat(rows...))
}

const stateOf64 = "AggregateFunction(groupBitmap, UInt64)"

var (
	justString  = []string{"String"}
	blobOfSeven = text(string(corpus.Legacy64(corpus.Buckets([]uint64{7}, false))))
	seven       = corpus.Hex("0001 0700000000000000")
	sparkRow    = "\x05" + strings.Repeat("\x00", 4095)
	dynamicInt8 = slices.Concat([]byte{0x25, 0}, text("groupBitmap"), []byte{0, 1, 7})
)

func serve(name string, input []byte, options Options) ([]byte, error) {
	var out bytes.Buffer
	err := Serve(name, bytes.NewReader(input), &out, options)
	return out.Bytes(), err
}

func TestTypesChangeBetweenChunksAndRows(t *testing.T) {
	input := slices.Concat(
		chunk(justString, blobOfSeven, text("")),
		chunk(justString),
		chunk([]string{"Nullable(String)"}, []byte{1}, append([]byte{0}, blobOfSeven...)),
		chunk([]string{"FixedString(27)"}, blobOfSeven[1:]))
	want := slices.Concat(answer(stateOf64, seven, []byte{0, 0}), answer(stateOf64, []byte{0, 0}, seven), answer(stateOf64, seven))
	var out bytes.Buffer
	require.NoError(t, Serve("bitmapFromRoaring", iotest.OneByteReader(bytes.NewReader(input)), &out, Options{}))
	require.Equal(t, want, out.Bytes())

	unsigned := append(slices.Clone(dynamicInt8[:len(dynamicInt8)-1]), 1)
	row := func(typ []byte) []byte { return slices.Concat(typ, []byte{0, 1, 0xff}, text("doris")) }
	got, err := serve("bitmapToRoaring", chunk([]string{"Dynamic", "String"}, row(dynamicInt8), row(unsigned), row(unsigned)), Options{})
	require.NoError(t, err)
	require.Equal(t, answer("String", corpus.Hex("09 03 ffffffffffffffff"), corpus.Hex("05 01 ff000000"), corpus.Hex("05 01 ff000000")), got)
}

func TestRowsAroundTheWindowSize(t *testing.T) {
	var rows, states [][]byte
	for _, buckets := range []uint64{3, 11_000, 11_915, 11_916, 11_917, 3, 12_700, 60_000, 3, 20_000, 200_000} {
		blob := corpus.Legacy64(corpus.Buckets(corpus.Set(fmt.Sprintf("1-%d/4294967296", buckets<<32)), false))
		var bitmap formats.Bitmap
		require.NoError(t, bitmap.Decode(blob, formats.Legacy64))
		state, err := bitmap.Append(nil, formats.ClickHouse, formats.UInt64)
		require.NoError(t, err)
		rows, states = append(rows, append(text(string(blob)), text("legacy64")...)), append(states, state)
	}
	got, err := serve("bitmapFromRoaringFormat", chunk([]string{"String", "String"}, rows...), Options{})
	require.NoError(t, err)
	require.True(t, bytes.Equal(answer(stateOf64, states...), got))
}

func TestBlobsAroundEachWidthOfLength(t *testing.T) {
	for typ, flag := range map[string][]byte{"String": nil, "Nullable(String)": {0}} {
		var rows [][]byte
		for _, size := range []int{27, 127, 128, 129, 255, 256, 16383, 16384, 16385, 27} {
			padded := append(slices.Clone(blobOfSeven[1:]), make([]byte, size-27)...)
			rows = append(rows, slices.Concat(flag, text(string(padded)), text("legacy64")))
		}
		got, err := serve("bitmapFromRoaringFormat", chunk([]string{typ, "String"}, rows...), Options{})
		require.NoError(t, err)
		require.Equal(t, answer(stateOf64, bytes.Repeat(seven, len(rows))), got)
	}
}

func TestInputCutInsideAChunk(t *testing.T) {
	input := chunk(justString, blobOfSeven, blobOfSeven)
	for size := 1; size < len(input); size++ {
		got, err := serve("bitmapFromRoaring", input[:size], Options{})
		require.ErrorIs(t, err, rowbinary.ErrCutOff)
		var whole [][]byte
		if size >= len(input)-len(blobOfSeven) {
			whole = append(whole, seven)
		}
		require.Equal(t, answer(stateOf64, whole...), got)
	}
}

func TestSizeLimit(t *testing.T) {
	// No byte of the blob has come, so the refusal cannot have waited for it.
	_, err := serve("bitmapFromRoaring", chunk(justString, binary.AppendUvarint(nil, 5<<30)), Options{})
	require.ErrorContains(t, err, "a value of 5368709120 bytes is over the limit of 4294967296")

	_, err = serve("bitmapFromRoaring", chunk(justString, blobOfSeven), Options{MaxBlobSize: 27})
	require.NoError(t, err)

	long := text(strings.Repeat("x", rowbinary.MaxText+1))
	_, err = serve("bitmapFromRoaring", chunk(justString, long), Options{MaxBlobSize: rowbinary.MaxText})
	require.ErrorContains(t, err, "raise it with")
	_, err = serve("bitmapFromRoaringFormat", chunk([]string{"String", "String"}, slices.Concat(text("auto"), long)), Options{})
	require.ErrorContains(t, err, "are the arguments in the right order?")

	got, err := serve("roaringInspectFormat", chunk([]string{"String", "String"},
		append(text(strings.Repeat("x", 1<<20)), text("auto")...), append(slices.Clone(blobOfSeven), text("auto")...)), Options{MaxBlobSize: 27})
	require.NoError(t, err)
	require.Regexp(t, `(?s)over the limit of 27.*legacy64`, string(got))
}

func TestMismatchedConfig(t *testing.T) {
	_, err := serve("bitmapFromNowhere", nil, Options{})
	require.ErrorContains(t, err, "run chroaring install again")
	_, err = serve("bitmapFromRoaringFormat", chunk(justString, blobOfSeven), Options{})
	require.ErrorContains(t, err, "got 1 arguments in place of 2")
	_, err = serve("bitmapFromRoaring", blobOfSeven, Options{})
	require.ErrorContains(t, err, "send_chunk_header")
}

func TestRowsAllocateNothing(t *testing.T) {
	for name, row := range map[string][]byte{
		"bitmapFromRoaringFormatInt32": append(slices.Clone(blobOfSeven), text("auto")...),
		"roaringInspectFormat":         append(slices.Clone(blobOfSeven), text("auto")...),
		"bitmapToRoaring":              slices.Concat(dynamicInt8, []byte{0, 1, 0xff}, text("legacy64")),
		"bitmapFromRoaringFormat":      slices.Concat(text("\x01"+string(seven)), text("clickhouse")),
		"roaringDigest":                slices.Concat(blobOfSeven, text("auto"+StrictSuffix), text("UInt8")),
		"roaringFromSpark":             append(text(sparkRow), 0xff),
		"roaringSplit":                 append(text(string(corpus.Legacy64(corpus.Buckets(corpus.Set("0-200000/5000"), false)))), 16),
	} {
		types, rows := []string{"String", "String"}, 100_000
		switch name {
		case "bitmapToRoaring":
			types[0] = "Dynamic"
		case "roaringDigest":
			types = append(types, "String")
		case "roaringFromSpark":
			types[1], rows = "Int8", 2000
		case "roaringSplit":
			types[1] = "UInt8"
		}
		allocations := func(rows int) float64 {
			input := chunk(types, slices.Repeat([][]byte{row}, rows)...)
			return testing.AllocsPerRun(5, func() { require.NoError(t, Serve(name, bytes.NewReader(input), io.Discard, Options{})) })
		}
		// A row that straddles two reads has its type parsed again.
		require.InDelta(t, allocations(1), allocations(rows), 200, name)
	}
}

// One operation is one row.
func BenchmarkServe(b *testing.B) {
	input := chunk(justString, slices.Repeat([][]byte{blobOfSeven}, b.N)...)
	b.ReportAllocs()
	b.ResetTimer()
	require.NoError(b, Serve("bitmapFromRoaring", bytes.NewReader(input), io.Discard, Options{}))
}

// FuzzServe wants whole, valid rows whatever comes in, and the same rows
// however the input is cut into reads.
func FuzzServe(f *testing.F) {
	names := []string{"bitmapFromRoaring", "bitmapFromRoaringFormatInt16", "bitmapToRoaring", "roaringInspect", "roaringDigest", "roaringFromSpark", "roaringSplit"}
	f.Add(uint8(0), slices.Concat(chunk(justString, blobOfSeven, text("")), chunk([]string{"LowCardinality(Nullable(String))"}, []byte{1})))
	f.Add(uint8(1), chunk([]string{"FixedString(5)", "String"}, append(corpus.Hex("0107000000"), text("doris")...)))
	f.Add(uint8(2), chunk([]string{"Dynamic", "String"}, slices.Concat(dynamicInt8, []byte{0, 1, 0xff}, text("legacy64")), append([]byte{0}, text("roaring32")...)))
	f.Add(uint8(2), chunk([]string{"AggregateFunction(groupBitmap, Nullable(UInt32))", "String"},
		append(corpus.Hex("01 01 0f 3b300000 01 0000 6300 0100 0000 6300"), text("portable64")...)))
	f.Add(uint8(3), chunk(justString, blobOfSeven, text("1,2")))
	f.Add(uint8(4), chunk([]string{"String", "String", "String"}, slices.Concat(blobOfSeven, text("auto"), text("Int8"))))
	f.Add(uint8(5), chunk([]string{"String", "Nullable(Int16)"}, append(text(sparkRow), 0, 0xfe, 0xff)))
	f.Add(uint8(6), chunk([]string{"String", "Nullable(Int8)"}, append(slices.Clone(blobOfSeven), 0, 2), append(text(""), 1)))
	f.Add(uint8(2), chunk([]string{"Dynamic", "String"}, slices.Concat([]byte{0x2e}, text("any"), []byte{0, 1}, dynamicInt8, []byte{0, 0}, text("doris"))))
	f.Fuzz(func(t *testing.T, which uint8, input []byte) {
		name, options := names[int(which)%len(names)], Options{MaxBlobSize: 1 << 16}
		out, err := serve(name, input, options)
		var trickled bytes.Buffer
		trickleErr := Serve(name, iotest.OneByteReader(bytes.NewReader(input)), &trickled, options)
		require.Equal(t, fmt.Sprint(err), fmt.Sprint(trickleErr))
		require.True(t, bytes.Equal(out, trickled.Bytes()))
		if err != nil {
			require.NotContains(t, err.Error(), "\n")
		}
		if rows, _, _ := strings.Cut(string(input), "\n"); name == names[0] || name == names[1] {
			declared, _ := strconv.Atoi(rows)
			count := requireValidStates(t, out, name == names[1])
			require.True(t, err != nil || count >= declared)
		}
	})
}

func requireValidStates(t *testing.T, out []byte, narrow bool) (count int) {
	element := formats.UInt64
	if narrow {
		element = formats.Int16
	}
	header := answer("AggregateFunction(groupBitmap, " + element.String() + ")")
	for len(out) > 0 {
		if rest, found := bytes.CutPrefix(out, header); found {
			out = rest
			continue
		}
		size := formats.StateSize(out, element)
		require.True(t, size > 0 && size <= int64(len(out)), "the output ends inside a row")
		_, err := corpus.Read(out[:size], "clickhouse", element.Bits()/8)
		require.NoError(t, err)
		out, count = out[size:], count+1
	}
	return count
}
