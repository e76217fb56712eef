package roaring

import "github.com/chroaring/chroaring/formats/internal/kernel"

// Values returns the members of a view that has at most MaxLoose.
func (v *View) Values() []byte {
	if v.Layout == Loose {
		return v.Data
	}
	return v.listMembers()
}

func (v *View) listMembers() []byte {
	room := v.room()
	values := room.few[:0]
	for key, roaring32 := range v.eachBucket {
		if isSingleton(roaring32) {
			values = le.AppendUint64(values, uint64(key)<<32|uint64(le.Uint16(roaring32[8:]))<<16|uint64(le.Uint16(roaring32[16:])))
		} else if count := kernel.Unpack(roaring32, uint64(key)<<32, &room.unpacked); count > 0 {
			values = append(values, room.unpacked[:ValueBytes*count]...)
		} else {
			for c := range containersOf(key, roaring32) {
				for member := range c.Members {
					values = le.AppendUint64(values, member)
				}
			}
		}
	}
	return values
}

// AppendArray appends the members of an array container.
func AppendArray(values []byte, key uint64, body []byte) []byte {
	for ; len(body) >= 2; body = body[2:] {
		values = le.AppendUint64(values, key<<16|uint64(le.Uint16(body)))
	}
	return values
}

// KeyOf returns the bucket of the first of the values.
func KeyOf(values []byte) uint32 { return le.Uint32(values[4:]) }

// LooseInOneBucket reports whether the view is loose values that share a bucket.
func (v *View) LooseInOneBucket() bool {
	return v.Layout == Loose && len(v.Data) >= ValueBytes && KeyOf(v.Data) == KeyOf(v.Data[len(v.Data)-ValueBytes:])
}

// Frame turns a loose view into bucket records. It leaves any other as it is.
func (v *View) Frame(l Layout) {
	if v.Layout != Loose {
		return
	}
	records, buckets := v.room().records[:0], 0
	for values := v.Data; len(values) > 0; buckets++ {
		size := ValueBytes
		for size < len(values) && KeyOf(values[size:]) == KeyOf(values) {
			size += ValueBytes
		}
		records = l.appendKey(records, KeyOf(values))
		records = records[:len(records)+kernel.Pack(records[len(records):cap(records)], values[:size])]
		values = values[size:]
	}
	v.setBuilt(l, records, buckets)
}
