package formats_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

// requireSplit holds the pieces to roaring/v2's reading of them, and EncodeSplit to Split.
func requireSplit(t *testing.T, bitmap *formats.Bitmap, bits int, want *roaring64.Bitmap) {
	t.Helper()
	pieces, err := bitmap.Split(bits)
	require.NoError(t, err)
	union, encoded := roaring64.New(), binary.AppendUvarint(nil, uint64(len(pieces)))
	for i, piece := range pieces {
		members := roaring64.New()
		size, err := members.ReadFrom(bytes.NewReader(piece.Blob))
		if err := cmp.Or(err, new(formats.Bitmap).Decode(piece.Blob, formats.Portable64)); err != nil || int(size) != len(piece.Blob) || members.IsEmpty() ||
			members.Minimum()>>bits != piece.Range || members.Maximum()>>bits != piece.Range || i > 0 && pieces[i-1].Range >= piece.Range {
			t.Fatalf("piece %d of a split by %d bits, in range %d: %v, %.200x", i, bits, piece.Range, err, piece.Blob)
		}
		union.Or(members)
		encoded = append(binary.AppendUvarint(binary.LittleEndian.AppendUint64(encoded, piece.Range), uint64(len(piece.Blob))), piece.Blob...)
	}
	require.True(t, want.Equals(union), "%d bits", bits)

	var out bytes.Buffer
	writer := formats.NewWriter(&out)
	require.NoError(t, cmp.Or(bitmap.EncodeSplit(writer, bits), writer.Flush()))
	require.True(t, bytes.Equal(encoded, out.Bytes()), "%d bits", bits)
}

func TestSplitByEveryNumberOfBits(t *testing.T) {
	random := rand.New(rand.NewPCG(2027, 12))
	var bitmap formats.Bitmap
	for round := range 65 * 20 {
		members := corpus.RandomSet(random, []int{64, 64, 32}[round%3])
		blob := foreignBlob(random, members)
		if buckets := corpus.Buckets(members, true); round%6 == 2 && len(buckets) == 1 {
			blob = corpus.Portable64(buckets)[12:]
		}
		require.NoError(t, bitmap.Decode(wrap(random, blob, formats.Auto), formats.Auto))
		requireSplit(t, &bitmap, round%65, roaring64.BitmapOf(members...))
		requireMembers(t, members, &bitmap)
	}
}

// These take the short way in EncodeSplit, with pieces on both sides of 128 bytes.
func TestSplitOfFewMembers(t *testing.T) {
	for count := uint64(1); count <= 32; count++ {
		for _, step := range []uint64{1, 30_000, 70_000} {
			members := corpus.Set(fmt.Sprintf("%d-%d/%d", uint64(3<<32+9), 3<<32+9+(count-1)*step, step))
			for _, bits := range []int{0, 1, 16, 20, 32, 64} {
				requireSplit(t, decode(t, corpus.Portable64(corpus.Buckets(members, false)), formats.Auto), bits, roaring64.BitmapOf(members...))
			}
		}
	}
}

func TestSplitOfJavasVectors(t *testing.T) {
	for _, vector := range corpus.Vectors() {
		for _, bits := range []int{7, 13, 15, 16, 17, 31, 32, 33, 63, 64} {
			requireSplit(t, decode(t, vector.Blob, formats.Auto), bits, roaring64.BitmapOf(vector.Members...))
		}
	}
}

func TestSplitWritesWhatTheLibraryWould(t *testing.T) {
	// An array, a bitset and runs in each of two buckets. Where a cut leaves a few members of a run, an array is smaller.
	members := corpus.Set("5-900/7 65536-131071/3 140000-150000 163839-163900 4294967296-4294968000/9 4295032832-4295098367/2 4295100000-4295200000")
	bitmap := decode(t, corpus.Legacy64(corpus.Buckets(members, true)), formats.Auto)
	for _, bits := range []int{14, 15, 16, 17, 18, 32, 33} {
		pieces, err := bitmap.Split(bits)
		require.NoError(t, err)
		require.NotEmpty(t, pieces)
		for _, piece := range pieces {
			own := slices.DeleteFunc(slices.Clone(members), func(member uint64) bool { return member>>bits != piece.Range })
			require.True(t, bytes.Equal(corpus.Portable64(corpus.Buckets(own, true)), piece.Blob), "range %d of %d bits", piece.Range, bits)
		}
	}
}

func TestSplitRefusals(t *testing.T) {
	var out bytes.Buffer
	writer := formats.NewWriter(&out)
	for _, bits := range []int{-1, 65} {
		require.ErrorIs(t, new(formats.Bitmap).EncodeSplit(writer, bits), formats.ErrUnsupported)
		require.ErrorIs(t, decode(t, corpus.Hex("0001 0700000000000000"), formats.ClickHouse).EncodeSplit(writer, bits), formats.ErrUnsupported)
	}
	runTo := func(end uint64) *formats.Bitmap {
		lows := roaring.New()
		lows.AddRange(0, end)
		lows.RunOptimize()
		return decode(t, corpus.Portable64([]corpus.Bucket{{Lows: lows}}), formats.Auto)
	}
	require.ErrorContains(t, runTo(formats.MaxPieces+1).EncodeSplit(writer, 0), "a split by 0 bits gives more than 65536 pieces; use more bits")
	require.ErrorIs(t, runTo(1<<32).EncodeSplit(writer, 0), formats.ErrUnsupported)
	require.NoError(t, writer.Flush())
	require.Zero(t, out.Len())

	hashed := decode(t, corpus.Portable64(corpus.Buckets(corpus.Set("0-429496729600000/4294967296"), false)), formats.Auto)
	for bitmap, want := range map[*formats.Bitmap]int{runTo(formats.MaxPieces): formats.MaxPieces, hashed: 100_001} {
		pieces, err := bitmap.Split(0)
		require.NoError(t, err)
		require.Len(t, pieces, want)
	}
}

func TestSplitAllocatesNothing(t *testing.T) {
	var bitmap formats.Bitmap
	writer := formats.NewWriter(io.Discard)
	for _, vector := range corpus.Vectors() {
		require.Zero(t, testing.AllocsPerRun(2, func() {
			if err := cmp.Or(bitmap.Decode(vector.Blob, formats.Auto), bitmap.EncodeSplit(writer, 8), bitmap.EncodeSplit(writer, 15),
				bitmap.EncodeSplit(writer, 20), bitmap.EncodeSplit(writer, 40)); err != nil {
				t.Fatal(err)
			}
		}), vector.Name)
	}
}

func FuzzSplit(f *testing.F) {
	for i, vector := range corpus.Vectors() {
		if len(vector.Blob) < 1500 || vector.Name == "portable-1.0.5/bitset-4097.bin" {
			f.Add(vector.Blob, uint8(i))
		}
	}
	f.Fuzz(func(t *testing.T, blob []byte, number uint8) {
		var bitmap formats.Bitmap
		if bitmap.Decode(blob[:len(blob):len(blob)], formats.Auto) != nil {
			return
		}
		bits := int(number) % (formats.MaxSplitBits + 1)
		if err := bitmap.EncodeSplit(formats.NewWriter(io.Discard), bits); err != nil {
			require.ErrorIs(t, err, formats.ErrUnsupported)
			require.True(t, bits < 16 && bitmap.Cardinality() > formats.MaxPieces)
			return
		}
		// FuzzDetect holds this to the library's reading of the blob itself.
		whole, err := bitmap.Append(nil, formats.Portable64, formats.UInt64)
		want := roaring64.New()
		require.NoError(t, cmp.Or(err, want.UnmarshalBinary(whole)))
		requireSplit(t, &bitmap, bits, want)
	})
}

// One operation is one row.
func BenchmarkSplit(b *testing.B) {
	for _, shape := range corpus.Shapes() {
		_, rows := shape.Rows(1, 2e6)
		for _, bits := range []int{14, 16, 24} {
			b.Run(fmt.Sprint(shape.Name, "/", bits), func(b *testing.B) {
				var bitmap formats.Bitmap
				writer := formats.NewWriter(io.Discard)
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					if err := cmp.Or(bitmap.Decode(rows[i%len(rows)], formats.Auto), bitmap.EncodeSplit(writer, bits)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
