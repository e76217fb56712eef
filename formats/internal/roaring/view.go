package roaring

// View is what every reader yields and every writer consumes. It has no index
// of buckets, which would be as large as a blob of hashed IDs.
type View struct {
	Cardinality uint64
	Data        []byte
	Buckets     int // not counting empty ones
	Bits        int // how wide the source's members are
	Layout      Layout

	keysAsRead   bool // the buckets are the blob's own
	split        int  // where keys below 2^31 start, if higher keys come before them
	emptyBuckets int

	spare   *room
	scratch []any
}

// Reset empties the view.
func (v *View) Reset() {
	v.Data = v.Data[:0]
	v.Cardinality, v.split, v.Buckets, v.emptyBuckets, v.Bits, v.Layout = 0, 0, 0, 0, 64, Loose
}

func (v *View) room() *room {
	if v.spare == nil {
		v.spare = new(room)
	}
	return v.spare
}

// Few returns the place for loose values that are not in the blob as they are.
func (v *View) Few() *[ValueBytes * MaxLoose]byte { return &v.room().few }

// Scratch returns the view's one T, in which a format keeps its buffers from
// one blob to the next.
func Scratch[T any](v *View) *T {
	for _, kept := range v.scratch {
		if found, ok := kept.(*T); ok {
			return found
		}
	}
	fresh := new(T)
	v.scratch = append(v.scratch, fresh)
	return fresh
}

// SetLoose takes ascending values as the members.
func (v *View) SetLoose(values []byte) {
	v.Layout, v.Data, v.Cardinality = Loose, values, uint64(len(values))/ValueBytes
}

// setBuilt takes records of our own making: ascending, and none empty.
func (v *View) setBuilt(l Layout, records []byte, buckets int) {
	v.Layout, v.Data, v.Buckets = l, records, buckets
	v.keysAsRead, v.split, v.emptyBuckets = false, 0, 0
}

// records returns the bucket records as two spans in unsigned order.
func (v *View) records() [2][]byte { return [2][]byte{v.Data[v.split:], v.Data[:v.split]} }

// recordSize returns the size of the first of the view's records.
func (v *View) recordSize(records []byte) int {
	if v.Buckets+v.emptyBuckets == 1 {
		return len(records)
	}
	return KeyBytes + roaring32Size(records[KeyBytes:])
}

// eachBucket yields the buckets that have members, in unsigned order. It
// yields nothing for loose values.
func (v *View) eachBucket(yield func(key uint32, roaring32 []byte) bool) {
	if v.Layout == Loose || v.Cardinality == 0 {
		return
	}
	if v.Layout == Bare {
		yield(0, v.Data)
		return
	}
	for _, records := range v.records() {
		for len(records) > 0 {
			end := v.recordSize(records)
			if end > KeyBytes+emptyRoaring32Bytes && !yield(v.Layout.key(records), records[KeyBytes:end]) {
				return
			}
			records = records[end:]
		}
	}
}

// OnlyBucket returns the roaring32 of a view whose members are below 2^32.
func (v *View) OnlyBucket() []byte {
	for _, roaring32 := range v.eachBucket {
		return roaring32
	}
	return emptyRoaring32
}

// Containers yields every container in unsigned order.
func (v *View) Containers(yield func(Container) bool) {
	if v.Layout == Loose {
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

func (v *View) looseContainers(yield func(Container) bool) {
	lows := v.room().arrays[:0]
	for values := v.Data; len(values) > 0; {
		value := le.Uint64(values)
		lows, values = le.AppendUint16(lows, uint16(value)), values[ValueBytes:]
		if len(values) > 0 && le.Uint64(values)>>16 == value>>16 {
			continue
		}
		if !yield(Container{value >> 16, Array, len(lows) / 2, lows}) {
			return
		}
		lows = lows[len(lows):]
	}
}

// Members yields the members in unsigned order.
func (v *View) Members(yield func(uint64) bool) {
	for c := range v.Containers {
		for member := range c.Members {
			if !yield(member) {
				return
			}
		}
	}
}

// FirstIn returns the lowest member from low to high, both included.
func (v *View) FirstIn(low, high uint64) (uint64, bool) {
	if v.Layout == Loose {
		if len(v.Data) < ValueBytes || le.Uint64(v.Data[len(v.Data)-ValueBytes:]) < low {
			return 0, false
		}
		for values := v.Data; len(values) >= ValueBytes; values = values[ValueBytes:] {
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
			if c.Key < low>>16 {
				continue
			}
			for member := range c.Members {
				if member >= low {
					return member, member <= high
				}
			}
		}
	}
	return 0, false
}
