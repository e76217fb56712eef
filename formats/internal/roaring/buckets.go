package roaring

import (
	"github.com/chroaring/chroaring/formats/internal/fault"
	"github.com/chroaring/chroaring/formats/internal/kernel"
)

const signBit = 1 << 31

// StartsHigh reports whether the first key is 2^31 or more. If so, keys in
// either order ascend as signed numbers; if not, as unsigned ones.
func StartsHigh(records []byte, l Layout) bool {
	return len(records) >= KeyBytes && l.key(records) >= signBit
}

// ReadBuckets validates count records at data[start:] and makes them the view.
func (r *Reader) ReadBuckets(data []byte, start int, count uint64, l Layout, signedOrder bool) int {
	var flip uint32
	if signedOrder {
		flip = signBit
	}
	at, firstLow, previous, singletons, empty := start, start, int64(-1), uint64(0), 0
	for i := range count {
		if len(data)-at < KeyBytes {
			return r.Fail(at, "the blob ends after %d of the %d buckets that it declares", i, count)
		}
		key := l.key(data[at:])
		if int64(key^flip) <= previous {
			return r.FailBucketOrder(at, key, uint32(previous)^flip)
		}
		previous = int64(key ^ flip)
		if at += KeyBytes; isSingleton(data[at:]) {
			at += SingletonBytes
			singletons++
		} else {
			end := r.CheckRoaring32(data, at)
			if end == fault.Failed {
				return fault.Failed
			}
			if end-at == emptyRoaring32Bytes {
				empty++
			}
			at = end
		}
		if key&flip != 0 {
			firstLow = at
		}
	}
	v := &r.View
	v.Layout, v.Data, v.split = l, data[start:at], firstLow-start
	v.keysAsRead = true
	v.Cardinality += singletons
	v.Buckets, v.emptyBuckets = int(count)-empty, empty
	return at
}

// FailBucketOrder fails because key does not come after previous.
func (r *Reader) FailBucketOrder(at int, key, previous uint32) int {
	if key == previous {
		return r.Fail(at, "bucket keys must be unique, but %d is repeated", uint64(key))
	}
	return r.Fail(at, "bucket keys must ascend, but %d follows %d", uint64(key), uint64(previous))
}

// ReadBare makes the roaring32 at data[start:] the whole view.
func (r *Reader) ReadBare(data []byte, start int) int {
	v, few := &r.View, r.View.Few()
	if count := kernel.Unpack(data[start:], 0, few); count > 0 {
		v.SetLoose(few[:ValueBytes*count])
		return len(data)
	}
	end := r.CheckRoaring32(data, start)
	if end != fault.Failed {
		v.Layout, v.Data, v.Buckets = Bare, data[start:end], int(min(v.Cardinality, 1))
	}
	return end
}
