package roaring

import "slices"

// Builder frames containers that are already valid as bucket records.
type Builder struct {
	records     []byte
	pending     []Container // of the open bucket
	buckets     int
	cardinality uint64
	bodies      []byte // of the containers that AddValues makes
}

// Reset starts anew.
func (bl *Builder) Reset(sizeHint int) {
	bl.records, bl.pending = slices.Grow(bl.records[:0], sizeHint), bl.pending[:0]
	bl.buckets, bl.cardinality = 0, 0
}

// Add takes containers in ascending key order. Their bodies must stay in place
// until Finish. A bitset may hold few enough members to be an array.
func (bl *Builder) Add(c Container) {
	if len(bl.pending) > 0 && bl.pending[0].Key>>16 != c.Key>>16 {
		bl.closeBucket()
	}
	bl.pending = append(bl.pending, c)
	bl.cardinality += uint64(c.Cardinality)
}

// AddBucket takes the containers of a valid roaring32.
func (bl *Builder) AddBucket(key uint32, roaring32 []byte) {
	for c := range containersOf(key, roaring32) {
		bl.Add(c)
	}
}

// AddValues takes all the members of one or more buckets, ascending.
func (bl *Builder) AddValues(values []uint64) {
	// A bitset is no larger than its members would be as an array.
	bl.bodies = slices.Grow(bl.bodies[:0], 2*len(values))
	for bodies := bl.bodies; len(values) > 0; bodies = bodies[len(bodies):] {
		key, count, k := values[0]>>16, 1, Array
		for count < len(values) && values[count]>>16 == key {
			count++
		}
		if count > MaxArray {
			k, bodies = Bitset, bodies[:BitsetBytes]
			clear(bodies)
			for _, value := range values[:count] {
				bodies[uint16(value)>>3] |= 1 << (value & 7)
			}
		} else {
			for _, value := range values[:count] {
				bodies = le.AppendUint16(bodies, uint16(value))
			}
		}
		bl.Add(Container{key, k, count, bodies})
		values = values[count:]
	}
	// The next call writes over the bodies.
	if len(bl.pending) > 0 {
		bl.closeBucket()
	}
}

// Finish makes the buckets the view.
func (bl *Builder) Finish(v *View) {
	if len(bl.pending) > 0 {
		bl.closeBucket()
	}
	v.setBuilt(LittleBuckets, bl.records, bl.buckets)
	v.Cardinality = bl.cardinality
}

func (bl *Builder) closeBucket() {
	h := newHeader(len(bl.pending), slices.ContainsFunc(bl.pending, func(c Container) bool { return c.Kind == Runs }))
	out := LittleBuckets.appendKey(bl.records, uint32(bl.pending[0].Key>>16))
	start := len(out)
	out = slices.Grow(out, h.bodies)[:start+h.bodies]
	if h.hasRuns {
		clear(out[start : start+h.directory])
		le.PutUint32(out[start:], uint32(h.count-1)<<16|cookieRuns)
	} else {
		le.PutUint64(out[start:], uint64(h.count)<<32|cookieNoRuns)
	}
	for i, c := range bl.pending {
		le.PutUint32(out[start+h.directory+4*i:], uint32(c.Cardinality-1)<<16|uint32(uint16(c.Key)))
		if h.hasOffsets() {
			le.PutUint32(out[start+h.offsets()+4*i:], uint32(len(out)-start))
		}
		if c.Kind == Runs {
			out[start+4+i>>3] |= 1 << (i & 7)
		}
		if c.Kind == Bitset && c.Cardinality <= MaxArray {
			out = appendAsArray(out, c)
		} else {
			out = append(out, c.Body...)
		}
	}
	bl.records, bl.pending = out, bl.pending[:0]
	bl.buckets++
}

func appendAsArray(dst []byte, c Container) []byte {
	for member := range c.Members {
		dst = le.AppendUint16(dst, uint16(member))
	}
	return dst
}
