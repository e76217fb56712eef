package roaring

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/chroaring/chroaring/formats/internal/fault"
)

// KeysLookSwapped reports whether the blob's little-endian bucket keys are all
// multiples of 2^16, and not all zero. That is how big-endian keys read while
// the members are below 2^48.
func (v *View) KeysLookSwapped() bool {
	return v.Layout == LittleBuckets && v.keysAsRead && v.keysAreHighOnly()
}

func (v *View) keysAreHighOnly() bool {
	if v.Buckets == 1 && v.emptyBuckets == 0 && le.Uint32(v.Data) == 0 {
		return false // by far the commonest case, and not worth a walk
	}
	var all uint32
	for key := range v.eachBucket {
		if all |= key; uint16(all) != 0 {
			return false
		}
	}
	return all != 0
}

// SwapKey returns member with the bytes of its bucket key in the other order.
func SwapKey(member uint64) uint64 {
	return uint64(bits.ReverseBytes32(uint32(member>>32)))<<32 | uint64(uint32(member))
}

type bucket struct {
	key       uint32
	roaring32 []byte
}

// ReadSwappedBuckets is ReadBuckets for keys that were written big-endian by
// mistake. They ascend as they were meant, or, once a server has loaded them
// and written them again, as they were misread.
func (r *Reader) ReadSwappedBuckets(data []byte, start int, count uint64) int {
	end := r.ReadBuckets(data, start, count, BigBuckets, StartsHigh(data[start:], BigBuckets))
	if end != fault.Failed {
		return end
	}
	asMeant := r.Fault
	r.View.Reset()
	if end = r.ReadBuckets(data, start, count, LittleBuckets, false); end == fault.Failed {
		if asMeant.Offset >= r.Offset {
			r.Fault = asMeant
		}
		return end
	}
	buckets := Scratch[[]bucket](&r.View)
	for key, roaring32 := range r.View.eachBucket {
		*buckets = append(*buckets, bucket{bits.ReverseBytes32(key), roaring32})
	}
	slices.SortFunc(*buckets, func(a, b bucket) int { return cmp.Compare(a.key, b.key) })
	r.Gathered.Reset(end - start)
	for _, b := range *buckets {
		r.Gathered.AddBucket(b.key, b.roaring32)
	}
	r.Gathered.Finish(&r.View)
	*buckets = (*buckets)[:0]
	return end
}
