package formats

import "github.com/chroaring/chroaring/formats/internal/kernel"

// valueBytes is the size of a loose value. They lie as in a 64-bit small state.
const valueBytes = 8

// setLoose takes ascending values as the members.
func (v *view) setLoose(values []byte) {
	v.layout, v.data, v.cardinality = loose, values, uint64(len(values))/valueBytes
}

// values returns the members of a view that has no more than few can hold.
func (v *view) values() []byte {
	if v.layout == loose {
		return v.data
	}
	return v.listMembers()
}

func (v *view) listMembers() []byte {
	values := v.few[:0]
	for key, roaring32 := range v.eachBucket {
		if isSingleton(roaring32) {
			values = le.AppendUint64(values, uint64(key)<<32|uint64(le.Uint16(roaring32[8:]))<<16|uint64(le.Uint16(roaring32[16:])))
		} else if count := kernel.Unpack(roaring32, uint64(key)<<32, &v.unpacked); count > 0 {
			values = append(values, v.unpacked[:valueBytes*count]...)
		} else {
			for c := range containersOf(key, roaring32) {
				for member := range c.members {
					values = le.AppendUint64(values, member)
				}
			}
		}
	}
	return values
}

// appendArray appends the members of an array container.
func appendArray(values []byte, key uint64, body []byte) []byte {
	for ; len(body) >= 2; body = body[2:] {
		values = le.AppendUint64(values, key<<16|uint64(le.Uint16(body)))
	}
	return values
}

func (v *view) looseContainers(yield func(container) bool) {
	lows := v.fewArrays[:0]
	for values := v.data; len(values) > 0; {
		value := le.Uint64(values)
		lows, values = le.AppendUint16(lows, uint16(value)), values[valueBytes:]
		if len(values) > 0 && le.Uint64(values)>>16 == value>>16 {
			continue
		}
		if !yield(container{value >> 16, array, len(lows) / 2, lows}) {
			return
		}
		lows = lows[len(lows):]
	}
}

// keyOf returns the bucket of the first of the values.
func keyOf(values []byte) uint32 { return le.Uint32(values[4:]) }

func inOneBucket(values []byte) bool {
	return len(values) >= valueBytes && keyOf(values) == keyOf(values[len(values)-valueBytes:])
}

// frame turns a loose view into bucket records. It leaves any other as it is.
func (v *view) frame(l layout) {
	if v.layout != loose {
		return
	}
	records, buckets := v.fewRecords[:0], 0
	for values := v.data; len(values) > 0; buckets++ {
		size := valueBytes
		for size < len(values) && keyOf(values[size:]) == keyOf(values) {
			size += valueBytes
		}
		records = l.appendKey(records, keyOf(values))
		records = records[:len(records)+kernel.Pack(records[len(records):cap(records)], values[:size])]
		values = values[size:]
	}
	v.layout, v.data, v.split, v.buckets, v.emptyBuckets = l, records, 0, buckets, 0
}
