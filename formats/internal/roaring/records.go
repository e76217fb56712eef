package roaring

import (
	"github.com/chroaring/chroaring/formats/internal/kernel"
	"github.com/chroaring/chroaring/formats/internal/output"
)

// This file writes a view as bucket records or as one roaring32, for each format that holds them.

// RecordBytes returns the size of the records that WriteBuckets will write.
func (v *View) RecordBytes() int {
	if v.Layout == Bare {
		return v.Buckets * (KeyBytes + len(v.Data))
	}
	return len(v.Data) - v.emptyBuckets*(KeyBytes+emptyRoaring32Bytes)
}

// WriteBuckets writes a prefix and then the records, in unsigned order and
// without the empty ones. The view must not be loose.
func (v *View) WriteBuckets(w *output.Buffer, prefix []byte, l Layout) {
	w.Begin(v.RecordBytes(), prefix)
	switch {
	case v.Cardinality == 0:
	case v.Layout == Bare:
		w.Bytes = l.appendKey(w.Bytes, 0)
		w.Span(v.Data)
	default:
		for _, records := range v.records() {
			if v.Layout == l && v.emptyBuckets == 0 {
				w.Span(records)
			} else {
				v.rewriteRecords(w, records, l)
			}
		}
	}
}

func (v *View) rewriteRecords(w *output.Buffer, records []byte, l Layout) {
	for size := 0; len(records) > 0; records = records[size:] {
		if v.Layout != l && isSingleton(records[KeyBytes:]) {
			size = swapSingletons(w, records)
		} else if size = v.recordSize(records); size > KeyBytes+emptyRoaring32Bytes {
			w.Bytes = l.appendKey(w.Bytes, v.Layout.key(records))
			w.Span(records[KeyBytes:size])
		}
	}
}

// swapSingletons writes a stretch of the one-member records that start records,
// with each key in the other byte order. It returns the size of the stretch.
func swapSingletons(w *output.Buffer, records []byte) (size int) {
	const singleton = KeyBytes + SingletonBytes
	records = records[:min(len(records), output.DirectSpanBytes)]
	out := w.Reserve(len(records))
	for ; size+singleton <= len(records) && isSingleton(records[size+KeyBytes:]); size += singleton {
		from, to := (*[singleton]byte)(records[size:]), (*[singleton]byte)(out[size:])
		*to = *from
		le.PutUint32(to[:], be.Uint32(from[:]))
	}
	w.Bytes = w.Bytes[:len(w.Bytes)+size]
	return size
}

// WriteBare writes a prefix and then a view with 32-bit members as a roaring32.
func (v *View) WriteBare(w *output.Buffer, prefix []byte) {
	if v.Layout == Loose && v.Cardinality > 0 {
		out := w.Reserve(len(prefix) + kernel.MaxPacked(v.Data))
		w.Commit(copy(out, prefix) + kernel.Pack(out[len(prefix):], v.Data))
		return
	}
	roaring32 := v.OnlyBucket()
	w.Begin(len(roaring32), prefix)
	w.Span(roaring32)
}
