package formats

import (
	"encoding/binary"

	"github.com/chroaring/chroaring/formats/internal/codec"
	"github.com/chroaring/chroaring/formats/internal/kernel"
	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// This file is the short way for sets of a few members in one bucket, or none. A
// table of them spends more time in calls than on bytes, so it skips the codecs.

// read reads data, with no wrapper but padding, in the given format or with
// detection. What the short way accepts is valid in no other format that is
// detected, so it has nothing more to try.
func (r *reader) read(data []byte, format Format) bool {
	le, be := binary.LittleEndian, binary.BigEndian
	v, few := &r.View, r.View.Few()
	if (format == ClickHouse || format == Auto) && codec.IsWideSmallState(data) {
		r.format, v.Bits = ClickHouse, 64
		v.SetLoose(few[:len(data)-2])
		if kernel.Sort(few, data[2:]) {
			return true
		}
	} else if len(data) >= roaring.SingletonBytes {
		found, bits, key, at := Roaring32, 32, uint32(0), 0
		switch start := le.Uint64(data); {
		case start == codec.OnePortableBucket:
			found, bits, key, at = Portable64, 64, le.Uint32(data[codec.PortableHeaderBytes:]), codec.PortableHeaderBytes+roaring.KeyBytes
		case start&codec.LegacyCountBits == codec.OneLegacyBucket:
			found, bits, key, at = Legacy64, 64, be.Uint32(data[codec.LegacyHeaderBytes:]), codec.LegacyHeaderBytes+roaring.KeyBytes
		}
		if format == Auto || format == found {
			r.format, v.Bits = found, bits
			if count := kernel.Unpack(data[at:], uint64(key)<<32, few); count > 0 {
				v.SetLoose(few[:roaring.ValueBytes*count])
				return true
			}
		}
	} else if found := emptyMapFormat(data); found != Auto && (format == Auto || format == found) {
		r.format = found
		v.Reset()
		return true
	}
	if format == Auto {
		return r.detect(data)
	}
	return r.readAs(data, format, false)
}

// emptyMapFormat returns the format in which data is a map of no buckets, or Auto.
func emptyMapFormat(data []byte) Format {
	const zeros = "\x00\x00\x00\x00\x00\x00\x00\x00"
	switch {
	case len(data) == codec.LegacyHeaderBytes && string(data) == zeros[:codec.LegacyHeaderBytes]:
		return Legacy64
	case string(data) == zeros:
		return Portable64
	default:
		return Auto
	}
}
