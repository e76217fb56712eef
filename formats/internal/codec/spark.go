package codec

import (
	"math/bits"

	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// One row of Spark's bitmap_construct_agg (BitmapExpressionUtils.java) is 4096
// bytes, with position p at bit p%8 of byte p/8. Its bucket is another column:
//
//	bucket > 0    ID = (bucket-1)*32768 + p + 1
//	bucket <= 0   ID = bucket*32768 - p
//
// So every bucket ends at bucket*32768, and those up to 0 count backwards.
const (
	sparkBytes     = 4096
	sparkWords     = sparkBytes / 8
	sparkBits      = 8 * sparkBytes
	maxSparkBucket = 1 << 63 / sparkBits
)

// HasSparkSize reports whether data is as long as a row's bitmap.
func HasSparkSize(data []byte) bool { return len(data) == sparkBytes }

// sparkBodies holds a row's containers: a bitset for the IDs that are not a
// multiple of 65536, and an array for the one that can be.
type sparkBodies struct {
	bitset [roaring.BitsetBytes]byte
	zero   [2]byte
}

// ReadSparkRow is a Codec's Read for one row, which must be all of data.
func ReadSparkRow(r *roaring.Reader, data []byte, bucket int64) int {
	if !HasSparkSize(data) {
		return r.Fail(0, "a bitmap from Spark's bitmap_construct_agg has 4096 bytes, not %d", uint64(len(data)))
	}
	bodies := roaring.Scratch[sparkBodies](&r.View)
	clear(bodies.bitset[:])
	before := uint64(bucket-1) * sparkBits // the ID before the bucket's lowest
	half := bodies.bitset[uint16(before)/8:]
	var last uint64 // the highest bit so far, which is the next word's lowest
	count := 0
	for i := range sparkWords {
		word := le.Uint64(data[8*i:])
		if bucket <= 0 {
			word = bits.Reverse64(le.Uint64(data[8*(sparkWords-1-i):]))
		}
		le.PutUint64(half[8*i:], word<<1|last)
		last, count = word>>63, count+bits.OnesCount64(word)
	}
	if bucket > maxSparkBucket || bucket < -maxSparkBucket ||
		bucket == maxSparkBucket && last != 0 || bucket == -maxSparkBucket && count != int(last) {
		return r.Fail(0, "the bucket number puts the IDs outside Int64")
	}

	low := roaring.Container{Key: before >> 16, Kind: roaring.Bitset, Cardinality: count, Body: bodies.bitset[:]}
	high := roaring.Container{Key: (before + sparkBits) >> 16, Kind: roaring.Array, Body: bodies.zero[:]}
	if high.Key == low.Key {
		half[sparkBytes] = byte(last)
	} else {
		low.Cardinality, high.Cardinality = count-int(last), int(last)
	}
	if high.Key < low.Key { // 0 comes before the negative IDs
		low, high = high, low
	}
	r.Gathered.Reset(0)
	for _, c := range [...]roaring.Container{low, high} {
		if c.Cardinality > 0 {
			r.Gathered.Add(c)
		}
	}
	r.Gathered.Finish(&r.View)
	return len(data)
}
