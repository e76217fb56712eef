package formats

import "github.com/chroaring/chroaring/formats/internal/kernel"

// This file is the short way for sets of a few members in one bucket. A table
// of them spends more time in calls than on bytes, so it skips the table of codecs.

// How a map of one bucket starts, as a little-endian number.
const (
	onePortableBucket = 1
	oneLegacyBucket   = 1 << 32
	legacyCountBits   = 1<<(8*legacyHeaderBytes) - 2 // all but the signedLongs flag
)

// read reads data, with no wrapper but padding, in the given format or with
// detection. What the short way accepts is valid in no other format that is
// detected, so it has nothing more to try.
func (b *Bitmap) read(data []byte, format Format) bool {
	v := &b.view
	if format == ClickHouse && isWideSmallState(data) {
		b.format, v.bits = ClickHouse, 64
		v.setLoose(v.few[:len(data)-2])
		if kernel.Sort(&v.few, data[2:]) {
			return true
		}
	} else if len(data) >= singletonBytes {
		found, bits, key, at := Roaring32, 32, uint32(0), 0
		switch start := le.Uint64(data); {
		case start == onePortableBucket:
			found, bits, key, at = Portable64, 64, le.Uint32(data[portableHeaderBytes:]), portableHeaderBytes+keyBytes
		case start&legacyCountBits == oneLegacyBucket:
			found, bits, key, at = Legacy64, 64, be.Uint32(data[legacyHeaderBytes:]), legacyHeaderBytes+keyBytes
		}
		if format == Auto || format == found {
			b.format, v.bits = found, bits
			if count := kernel.Unpack(data[at:], uint64(key)<<32, &v.few); count > 0 {
				v.setLoose(v.few[:valueBytes*count])
				return true
			}
		}
	}
	if format == Auto {
		return b.detect(data)
	}
	return b.readAs(data, format, false)
}

// writeFew writes loose values of one bucket as portable64 or legacy64.
func (w *Writer) writeFew(values []byte, format Format) {
	out, at := w.reserve(portableHeaderBytes+keyBytes+kernel.MaxPacked(values)), portableHeaderBytes+keyBytes
	if key := keyOf(values); format == Portable64 {
		le.PutUint64(out, onePortableBucket)
		le.PutUint32(out[portableHeaderBytes:], key)
	} else {
		le.PutUint64(out, oneLegacyBucket)
		be.PutUint32(out[legacyHeaderBytes:], key)
		at = legacyHeaderBytes + keyBytes
	}
	w.commit(at + kernel.Pack(out[at:], values))
}
