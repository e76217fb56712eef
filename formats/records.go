package formats

import "math/bits"

// This file writes a view as bucket records, for each format that holds them.

// recordBytes returns the size of the records that writeBuckets will write.
func (v *view) recordBytes() int {
	if v.layout == bare {
		return v.buckets * (keyBytes + len(v.data))
	}
	return len(v.data) - v.emptyBuckets*(keyBytes+emptyRoaring32Bytes)
}

// writeBuckets writes a prefix and then the records, in unsigned order and
// without the empty ones. The view must not be loose.
func (w *Writer) writeBuckets(prefix []byte, v *view, l layout) {
	w.begin(v.recordBytes(), prefix)
	switch {
	case v.cardinality == 0:
	case v.layout == bare:
		w.buffer = l.appendKey(w.buffer, 0)
		w.span(v.data)
	default:
		for _, records := range v.records() {
			if v.layout == l && v.emptyBuckets == 0 {
				w.span(records)
			} else {
				w.rewriteRecords(v, records, l)
			}
		}
	}
}

func (w *Writer) rewriteRecords(v *view, records []byte, l layout) {
	for size := 0; len(records) > 0; records = records[size:] {
		if v.layout != l && isSingleton(records[keyBytes:]) {
			size = w.swapSingletons(records)
		} else if size = v.recordSize(records); size > keyBytes+emptyRoaring32Bytes {
			w.buffer = l.appendKey(w.buffer, v.layout.key(records))
			w.span(records[keyBytes:size])
		}
	}
}

// swapSingletons writes a stretch of the one-member records that start records,
// with each key in the other byte order. It returns the size of the stretch.
func (w *Writer) swapSingletons(records []byte) (size int) {
	const recordBytes = keyBytes + singletonBytes
	records = records[:min(len(records), directSpanBytes)]
	out := w.reserve(len(records))
	for ; size+recordBytes <= len(records) && isSingleton(records[size+keyBytes:]); size += recordBytes {
		from, to := (*[recordBytes]byte)(records[size:]), (*[recordBytes]byte)(out[size:])
		*to = *from
		le.PutUint32(to[:], be.Uint32(from[:]))
	}
	w.buffer = w.buffer[:len(w.buffer)+size]
	return size
}

func (l layout) appendKey(dst []byte, key uint32) []byte {
	if l == bigBuckets {
		key = bits.ReverseBytes32(key)
	}
	return le.AppendUint32(dst, key)
}
