package roaring

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/chroaring/chroaring/formats/internal/fault"
)

// KeysLookSwapped reports whether the blob has bucket keys, and they look
// byte-swapped as they were read.
func (v *View) KeysLookSwapped() bool {
	return v.HasOwnKeys() && v.MembersLookSwapped()
}

// HasOwnKeys reports whether the members' top halves come from the blob's bucket keys.
func (v *View) HasOwnKeys() bool { return v.keysAsRead && v.Layout != Loose && v.Layout != Bare }

// MembersLookSwapped reports whether the members' keys are what swapping makes of
// IDs between -2^48 and 2^48, and one of them is not what such an ID has itself.
func (v *View) MembersLookSwapped() bool {
	if v.Layout != Loose && v.Buckets == 1 && v.emptyBuckets == 0 && le.Uint32(v.Data) == 0 {
		return false // by far the commonest case, and not worth a walk
	}
	_, found := v.TellingKey()
	return found
}

// TellingKey returns the first key by which MembersLookSwapped knows.
func (v *View) TellingKey() (telling uint32, found bool) {
	for key := range v.keys {
		if !isSign(uint16(key)) {
			return 0, false
		}
		// An ID just below 2^48 has the key 0000FFFF.
		if !found && key != 0 && key != 0xFFFF && key != 0xFFFFFFFF {
			telling, found = key, true
		}
	}
	return telling, found
}

func isSign(half uint16) bool { return half == 0 || half == 0xFFFF }

// keys yields the key of each bucket that has members, perhaps more than once.
func (v *View) keys(yield func(uint32) bool) {
	if v.Layout != Loose {
		v.eachBucket(func(key uint32, _ []byte) bool { return yield(key) })
		return
	}
	for values := v.Data; len(values) >= ValueBytes && yield(KeyOf(values)); {
		values = values[ValueBytes:]
	}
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
	r.View.keysAsRead = true
	*buckets = (*buckets)[:0]
	return end
}
