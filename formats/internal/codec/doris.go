package codec

import (
	"encoding/binary"

	"github.com/chroaring/chroaring/formats/internal/fault"
	"github.com/chroaring/chroaring/formats/internal/output"
	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// Doris and StarRocks are those systems' BitmapValue. They are read only by name,
// since their short blobs are also valid in other formats.
var (
	Doris     = Codec{Name: "doris", Read: readDoris, Write: writeDoris, Swapped: dorisSwap}
	StarRocks = Codec{Name: "starrocks", Read: readStarRocks, Write: writeDoris, Swapped: dorisSwap}
)

// DorisSwapped is either of them with BE bucket keys after type code 4.
var DorisSwapped = Codec{Name: "doris-swapped", Read: readDorisSwapped, Unswapped: "doris"}

var dorisSwap = &Swap{DorisSwapped.Name, "early Java classes of Doris and StarRocks"}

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
	dorisBitmap32V2 = 12 // as 2 and 4, but each roaring32 is in CRoaring's own form
	dorisBitmap64V2 = 13

	maxDorisShortSet = 32
)

func readStarRocks(r *roaring.Reader, data []byte) int {
	if len(data) > 0 && data[0] == dorisShortSet {
		return r.Fail(0, "type code 5 belongs to Doris alone")
	}
	return readDoris(r, data)
}

func readDorisSwapped(r *roaring.Reader, data []byte) int {
	switch {
	case len(data) > 0 && data[0] == dorisBitmap64:
		return readDorisBuckets(r, data, true)
	case len(data) > 0 && data[0] == dorisBitmap64V2:
		return r.Fail(0, "no writer swapped the keys of type code 13")
	default:
		return readDoris(r, data)
	}
}

func readDoris(r *roaring.Reader, data []byte) int {
	if len(data) == 0 {
		return r.CutOff(data, 0, 1)
	}
	switch data[0] {
	case dorisEmpty:
		return 1
	case dorisSingle32:
		return r.ReadValues(data, 1, 1, 4)
	case dorisSingle64:
		return r.ReadValues(data, 1, 1, 8)
	case dorisShortSet:
		if len(data) < 2 || data[1] > maxDorisShortSet {
			return r.Fail(1, "type code 5 needs a count of at most 32")
		}
		return r.ReadValues(data, 2, uint64(data[1]), 8)
	case dorisSet:
		if len(data) < 5 {
			return r.CutOff(data, 1, 4)
		}
		return r.ReadValues(data, 5, uint64(le.Uint32(data[1:])), 8)
	case dorisBitmap32:
		return r.ReadBare(data, 1)
	case dorisBitmap32V2:
		return readCRoaringAt(r, data, 1)
	case dorisBitmap64, dorisBitmap64V2:
		return readDorisBuckets(r, data, false)
	default:
		return r.Fail(0, "%d is not a BitmapValue type code", uint64(data[0]))
	}
}

func readDorisBuckets(r *roaring.Reader, data []byte, swapped bool) int {
	count, used := binary.Uvarint(data[1:])
	if used <= 0 {
		return r.Fail(1, "the bucket count is not a varuint")
	}
	if data[0] == dorisBitmap64V2 {
		return readCRoaringBuckets(r, data, 1+used, count)
	}
	if swapped {
		return r.ReadSwappedBuckets(data, 1+used, count)
	}
	return r.ReadBuckets(data, 1+used, count, roaring.LittleBuckets, roaring.StartsHigh(data[1+used:], roaring.LittleBuckets))
}

// readCRoaringBuckets reads what Doris and StarRocks write when
// bitmap_serialize_version is 2.
func readCRoaringBuckets(r *roaring.Reader, data []byte, at int, count uint64) int {
	r.Gathered.Reset(len(data))
	var key, previous uint32
	for i := range count {
		if len(data)-at < roaring.KeyBytes {
			return r.CutOff(data, at, roaring.KeyBytes)
		}
		previous, key = key, le.Uint32(data[at:])
		if i > 0 && key <= previous {
			return r.FailBucketOrder(at, key, previous)
		}
		if at = gatherCRoaring(r, data, at+roaring.KeyBytes, key); at == fault.Failed {
			return fault.Failed
		}
	}
	r.Gathered.Finish(&r.View)
	return at
}

// writeDoris uses codes 0 to 4, which every release of both systems reads.
func writeDoris(w *output.Buffer, v *roaring.View, _ roaring.Element) {
	prefix := make([]byte, 0, 16)
	_, wide := v.FirstIn(1<<32, roaring.AllOnes(64))
	switch {
	case v.Cardinality == 0:
		w.Begin(0, append(prefix, dorisEmpty))
	case v.Cardinality == 1 && !wide:
		w.Begin(0, append(append(prefix, dorisSingle32), v.Values()[:4]...))
	case v.Cardinality == 1:
		w.Begin(0, append(append(prefix, dorisSingle64), v.Values()...))
	case !wide:
		v.WriteBare(w, append(prefix, dorisBitmap32))
	default:
		v.Frame(roaring.LittleBuckets)
		v.WriteBuckets(w, binary.AppendUvarint(append(prefix, dorisBitmap64), uint64(v.Buckets)), roaring.LittleBuckets)
	}
}
