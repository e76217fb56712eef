package formats_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

var sparkBuckets = []int64{
	0, 1, 2, 3, -1, -2, 1 << 17, 1<<17 + 1, -1 << 17, -1<<17 + 1,
	1<<48 - 1, 1 << 48, 1<<48 + 1, -1<<48 + 1, -1 << 48, -1<<48 - 1, 1 << 49, math.MaxInt64, math.MinInt64,
}

func sparkRow(positions ...int) []byte {
	row := make([]byte, 4096)
	for _, position := range positions {
		row[position/8] |= 1 << (position % 8)
	}
	return row
}

// checkSparkRow works out each ID on its own, with numbers that cannot overflow.
func checkSparkRow(t *testing.T, bitmap *formats.Bitmap, row []byte, bucket int64) {
	end := new(big.Int).Lsh(big.NewInt(bucket), 15)
	want, fits, id := []uint64{}, bucket >= -1<<48 && bucket <= 1<<48, new(big.Int)
	for position := range int64(32768) {
		if row[position/8]>>(position%8)&1 == 0 {
			continue
		}
		if bucket > 0 {
			id.Add(end, id.SetInt64(position+1-32768))
		} else {
			id.Sub(end, id.SetInt64(position))
		}
		want, fits = append(want, uint64(id.Int64())), fits && id.IsInt64()
	}
	err := bitmap.DecodeSpark(row, bucket)
	if !fits {
		require.ErrorContains(t, err, "outside Int64", bucket)
		require.Zero(t, bitmap.Cardinality())
		return
	}
	require.NoError(t, err, bucket)
	slices.Sort(want)
	requireMembers(t, want, bitmap, bucket)
	blob, err := bitmap.Append(nil, formats.Portable64, formats.UInt64)
	require.NoError(t, err)
	requireSame(t, want, oracleMembers(t, blob, formats.Portable64, formats.UInt64), bucket)
}

func TestSparkRows(t *testing.T) {
	random := rand.New(rand.NewPCG(2027, 4))
	var bitmap formats.Bitmap
	for _, bucket := range sparkBuckets {
		for _, positions := range [][]int{nil, {0}, {32767}, {0, 63, 64, 32766}, {1, 32767}} {
			checkSparkRow(t, &bitmap, sparkRow(positions...), bucket)
		}
		for _, count := range []int{40, 4096, 4097, 4098, 32768} {
			checkSparkRow(t, &bitmap, sparkRow(random.Perm(32768)[:count]...), bucket)
		}
	}
}

// This is the way from an ID to its row, as Spark's BitmapExpressionUtils has it.
func TestSparkGivesEachIDBack(t *testing.T) {
	var bitmap formats.Bitmap
	for _, id := range []int64{0, 1, -1, 32768, 32769, -32767, -32768, -32769, 65536, -65536, 1 << 32, math.MaxInt64, math.MinInt64} {
		bucket, position := id/32768, -id%32768
		if id > 0 {
			bucket, position = 1+(id-1)/32768, (id-1)%32768
		}
		require.NoError(t, bitmap.DecodeSpark(sparkRow(int(position)), bucket))
		requireMembers(t, []uint64{uint64(id)}, &bitmap, id)
	}
}

func TestSparkRowsHaveOneSize(t *testing.T) {
	bitmap := decode(t, corpus.Hex(seven), formats.Auto)
	require.NoError(t, bitmap.DecodeSpark(nil, 1))
	require.Zero(t, bitmap.Cardinality())
	for _, row := range [][]byte{corpus.Hex(seven), sparkRow(1)[:4095], append(sparkRow(1), 0)} {
		require.ErrorContains(t, bitmap.DecodeSpark(row, 1), "has 4096 bytes, not")
	}
}
