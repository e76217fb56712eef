package wrapper

import (
	"encoding/binary"
	"slices"

	"github.com/chroaring/chroaring/formats/internal/fault"
)

// A Java object stream opens with AC ED 00 05 and cuts its payload into blocks:
//
//	bitmap.serialize(stream)    blocks to the end
//	stream.writeObject(bitmap)  73 72, u16 BE length, class name, 8-byte version id,
//	                            0C 00 00 78 70, blocks, 78
//
// A block is 77 and a u8 size, or 7A and a u32 BE size, then that many bytes.
// The version id varies between releases with the same payload, so it is skipped.
const (
	streamMagic    = "\xac\xed\x00\x05"
	objectOpening  = "\x73\x72"
	externalizable = "\x0c\x00\x00\x78\x70"
	versionIDBytes = 8
	shortBlock     = 0x77
	longBlock      = 0x7a
	endOfBlocks    = 0x78
	bitmapPackage  = "org.roaringbitmap."
)

// objectStream is the stream that was opened last.
type objectStream struct {
	payload []byte // the joined blocks
	class   []byte // nil if the stream names none
	layers  Layers
	fault.Fault
}

func (s *objectStream) open(data []byte, limitPadding bool) bool {
	at := len(streamMagic)
	s.class, s.layers = nil, JavaStream
	if startsWith(data[at:], objectOpening[:1]) {
		if at = s.readClass(data, at); at == fault.Failed {
			return false
		}
	}
	if at = s.joinBlocks(data, at); at == fault.Failed {
		return false
	}
	if s.class != nil {
		if at == len(data) || data[at] != endOfBlocks {
			s.Fail(at, "the object has no end marker 78")
			return false
		}
		// The marker proves that nothing was cut off, so any padding is safe.
		// Spark's Encoders.javaSerialization leaves up to as much again.
		at, limitPadding = at+1, false
	}
	if at == len(data) {
		return true
	}
	s.layers |= ZeroPadding
	return CheckPadding(&s.Fault, data, at, limitPadding)
}

func (s *objectStream) readClass(data []byte, at int) int {
	if len(data)-at < 4 || !startsWith(data[at:], objectOpening) {
		return s.Fail(at, "the object has no class description")
	}
	nameBytes := int(binary.BigEndian.Uint16(data[at+2:]))
	at += 4
	if size := nameBytes + versionIDBytes + len(externalizable); len(data)-at < size {
		return s.CutOff(data, at, size)
	}
	if s.class = data[at : at+nameBytes]; !startsWith(s.class, bitmapPackage) {
		return s.Fail(at, "the object's class is not one of org.roaringbitmap's bitmaps")
	}
	if at += nameBytes + versionIDBytes; !startsWith(data[at:], externalizable) {
		return s.Fail(at, "the class is not described as Externalizable")
	}
	return at + len(externalizable)
}

func (s *objectStream) joinBlocks(data []byte, at int) int {
	s.payload = slices.Grow(s.payload[:0], len(data))
	for at < len(data) && (data[at] == shortBlock || data[at] == longBlock) {
		headerBytes := 2
		if data[at] == longBlock {
			headerBytes = 5
		}
		if len(data)-at < headerBytes {
			return s.CutOff(data, at, headerBytes)
		}
		size := uint64(data[at+1])
		if data[at] == longBlock {
			size = uint64(binary.BigEndian.Uint32(data[at+1:]))
		}
		if at += headerBytes; size > uint64(len(data)-at) {
			return s.CutOff(data, at, int(size))
		}
		s.payload = append(s.payload, data[at:at+int(size)]...)
		at += int(size)
	}
	if len(s.payload) == 0 {
		return s.Fail(at, "the stream holds no data block; was it flushed before its bytes were taken?")
	}
	return at
}
