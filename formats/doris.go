package formats

import (
	"encoding/binary"

	"github.com/RoaringBitmap/roaring/v2"
)

// The type codes that open a BitmapValue of Doris (be/src/util/bitmap_value.h)
// or StarRocks (be/src/types/bitmap_value.cpp). Members are always 64 bits wide;
// the 32-bit codes are only shorter.
const (
	dorisEmpty      = 0
	dorisSingle32   = 1  // u32
	dorisBitmap32   = 2  // roaring32
	dorisSingle64   = 3  // u64
	dorisBitmap64   = 4  // varuint count; (u32 key, roaring32) for each
	dorisShortSet   = 5  // u8 count, u64 values in any order. Not in StarRocks
	dorisSet        = 10 // u32 count, u64 values in any order
	dorisBitmap32V2 = 12 // as 2 and 4, but each roaring32 is in CRoaring's own form:
	dorisBitmap64V2 = 13

	croaringValues     = 1 // u32 count, u32 values
	croaringContainers = 2 // roaring32
)

func readStarRocks(b *Bitmap, data []byte) int {
	if len(data) > 0 && data[0] == dorisShortSet {
		return b.fail(0, "type code 5 belongs to Doris alone")
	}
	return readDoris(b, data)
}

func readDoris(b *Bitmap, data []byte) int {
	if len(data) == 0 {
		return b.cutOff(data, 0, 1)
	}
	switch data[0] {
	case dorisEmpty:
		return 1
	case dorisSingle32:
		return b.readValues(data, 1, 1, 4)
	case dorisSingle64:
		return b.readValues(data, 1, 1, 8)
	case dorisShortSet:
		if len(data) < 2 || data[1] > maxSmallState {
			return b.fail(1, "type code 5 needs a count of at most 32")
		}
		return b.readValues(data, 2, uint64(data[1]), 8)
	case dorisSet:
		if len(data) < 5 {
			return b.cutOff(data, 1, 4)
		}
		return b.readValues(data, 5, uint64(le.Uint32(data[1:])), 8)
	case dorisBitmap32:
		return b.readBare(data, 1)
	case dorisBitmap32V2:
		return b.readCRoaringBuckets(data, 1, 1, 0)
	case dorisBitmap64, dorisBitmap64V2:
		count, used := binary.Uvarint(data[1:])
		if used <= 0 {
			return b.fail(1, "the bucket count is not a varuint")
		}
		if data[0] == dorisBitmap64V2 {
			return b.readCRoaringBuckets(data, 1+used, count, keyBytes)
		}
		return b.readBuckets(data, 1+used, count, littleBuckets, startsHigh(data[1+used:], littleBuckets))
	default:
		return b.fail(0, "%d is not a BitmapValue type code", uint64(data[0]))
	}
}

// readValues makes a list of values the whole view.
func (b *Bitmap) readValues(data []byte, at int, count uint64, width int) int {
	if count <= maxSmallState && int(count)*width <= len(data)-at {
		return b.readFewValues(data, at, int(count), width)
	}
	values, end := b.sortedValues(data, at, count, width)
	b.gathered.reset(0)
	b.gatherValues(values)
	b.gathered.finish(&b.view)
	return end
}

// gatherValues adds ascending values to the gathered buckets.
func (b *Bitmap) gatherValues(values []uint64) {
	for len(values) > 0 {
		key, bucket := uint32(values[0]>>32), roaring.New()
		for ; len(values) > 0 && uint32(values[0]>>32) == key; values = values[1:] {
			bucket.Add(uint32(values[0]))
		}
		roaring32, _ := bucket.ToBytes() // it writes to memory, which cannot fail
		b.gatherBucket(key, roaring32)
	}
}

func (b *Bitmap) gatherBucket(key uint32, roaring32 []byte) {
	for c := range containersOf(key, roaring32) {
		b.gathered.add(c)
	}
}

// readCRoaringBuckets reads what Doris and StarRocks write when
// bitmap_serialize_version is 2. Each bitmap follows a key of keySize bytes.
func (b *Bitmap) readCRoaringBuckets(data []byte, at int, count uint64, keySize int) int {
	b.gathered.reset(len(data))
	var key, previous uint32
	for i := range count {
		// The shortest bitmap is a tag and a count.
		if len(data)-at < keySize+5 {
			return b.cutOff(data, at, keySize+5)
		}
		if keySize > 0 {
			previous, key = key, le.Uint32(data[at:])
		}
		if i > 0 && key <= previous {
			return b.failBucketOrder(at, key, previous)
		}
		if at = b.readCRoaringBitmap(data, at+keySize, key); at == failed {
			return failed
		}
	}
	b.gathered.finish(&b.view)
	return at
}

func (b *Bitmap) readCRoaringBitmap(data []byte, at int, key uint32) int {
	switch data[at] {
	case croaringValues:
		values, end := b.sortedValues(data, at+5, uint64(le.Uint32(data[at+1:])), 4)
		for i := range values {
			values[i] |= uint64(key) << 32
		}
		b.gatherValues(values)
		return end
	case croaringContainers:
		end := b.checkRoaring32(data, at+1)
		if end != failed {
			b.gatherBucket(key, data[at+1:end])
		}
		return end
	default:
		return b.fail(at, "a version 2 bitmap starts with 1 or 2, not %d", uint64(data[at]))
	}
}

// writeDoris uses codes 0 to 4, which every release of both systems reads.
func writeDoris(w *Writer, v *view, _ Element) {
	prefix := make([]byte, 0, 16)
	_, wide := v.firstIn(1<<32, allOnes(64))
	switch {
	case v.cardinality == 0:
		w.begin(0, append(prefix, dorisEmpty))
	case v.cardinality == 1 && !wide:
		w.begin(0, append(append(prefix, dorisSingle32), v.values()[:4]...))
	case v.cardinality == 1:
		w.begin(0, append(append(prefix, dorisSingle64), v.values()...))
	case !wide:
		w.writeBare(v, append(prefix, dorisBitmap32))
	default:
		v.frame(littleBuckets)
		w.writeBuckets(binary.AppendUvarint(append(prefix, dorisBitmap64), uint64(v.buckets)), v, littleBuckets)
	}
}
