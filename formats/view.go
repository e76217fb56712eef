package formats

// layout says how a view holds its members.
type layout uint8

const (
	loose         layout = iota // data is a few ascending u64
	bare                        // data is one roaring32
	littleBuckets               // data is (u32 key, roaring32) records
	bigBuckets                  // the same with u32 BE keys
)

const keyBytes = 4

// view is what every reader yields and every writer consumes. It has no index
// of buckets, which would be as large as a blob of hashed IDs.
type view struct {
	// These back data when it is not in the blob. few is first so that it is
	// aligned: a load from it is slow if it must piece together earlier stores.
	few        [valueBytes * maxSmallState]byte
	unpacked   [valueBytes * maxSmallState]byte
	fewArrays  [2 * maxSmallState]byte
	fewRecords [(keyBytes + singletonBytes) * maxSmallState]byte

	cardinality  uint64
	data         []byte
	split        int // where keys below 2^31 start, if higher keys come before them
	buckets      int // not counting empty ones
	emptyBuckets int
	bits         int // how wide the source's members are
	layout       layout
}

func (v *view) reset() {
	v.data = v.data[:0]
	v.cardinality, v.split, v.buckets, v.emptyBuckets, v.bits, v.layout = 0, 0, 0, 0, 64, loose
}

// records returns the bucket records as two spans in unsigned order.
func (v *view) records() [2][]byte { return [2][]byte{v.data[v.split:], v.data[:v.split]} }

// recordSize returns the size of the first of the view's records.
func (v *view) recordSize(records []byte) int {
	if v.buckets+v.emptyBuckets == 1 {
		return len(records)
	}
	return keyBytes + roaring32Size(records[keyBytes:])
}

// eachBucket yields the buckets that have members, in unsigned order. It
// yields nothing for loose values.
func (v *view) eachBucket(yield func(key uint32, roaring32 []byte) bool) {
	if v.layout == loose || v.cardinality == 0 {
		return
	}
	if v.layout == bare {
		yield(0, v.data)
		return
	}
	for _, records := range v.records() {
		for len(records) > 0 {
			end := v.recordSize(records)
			if end > keyBytes+emptyRoaring32Bytes && !yield(v.layout.key(records), records[keyBytes:end]) {
				return
			}
			records = records[end:]
		}
	}
}

// onlyBucket returns the roaring32 of a view whose members are below 2^32.
func (v *view) onlyBucket() []byte {
	for _, roaring32 := range v.eachBucket {
		return roaring32
	}
	return emptyRoaring32
}

// containers yields every container in unsigned order.
func (v *view) containers(yield func(container) bool) {
	if v.layout == loose {
		v.looseContainers(yield)
		return
	}
	for key, roaring32 := range v.eachBucket {
		for c := range containersOf(key, roaring32) {
			if !yield(c) {
				return
			}
		}
	}
}

func (v *view) members(yield func(uint64) bool) {
	for c := range v.containers {
		for member := range c.members {
			if !yield(member) {
				return
			}
		}
	}
}

// firstIn returns the lowest member from low to high, both included.
func (v *view) firstIn(low, high uint64) (uint64, bool) {
	if v.layout == loose {
		for values := v.data; len(values) >= valueBytes; values = values[valueBytes:] {
			if member := le.Uint64(values); member >= low {
				return member, member <= high
			}
		}
		return 0, false
	}
	for key, roaring32 := range v.eachBucket {
		// Checks of range mostly find nothing, and need only this look at a bucket.
		if uint64(key)<<16|uint64(lastKey(roaring32)) < low>>16 {
			continue
		}
		for c := range containersOf(key, roaring32) {
			if c.key < low>>16 {
				continue
			}
			for member := range c.members {
				if member >= low {
					return member, member <= high
				}
			}
		}
	}
	return 0, false
}
