package roaring

import (
	"iter"

	"github.com/chroaring/chroaring/formats/internal/kernel"
)

// roaring32, the building block of the other formats, with n containers:
//
//	           no run container       some run container
//	start      u32 12346, u32 n       u16 12347, u16 n-1, a flag bit for each
//	directory  n x (u16 key, u16 cardinality-1), keys ascending
//	offsets    n x u32                the same, but only if n >= 4
//	bodies     back to back
const (
	cookieNoRuns        = kernel.CookieNoRuns
	cookieRuns          = 12347
	maxContainers       = 1 << 16
	minWithOffsets      = 4
	emptyRoaring32Bytes = 8
	SingletonBytes      = 18 // a roaring32 of one member
)

var emptyRoaring32 = le.AppendUint64(nil, cookieNoRuns)

// header locates the parts of a roaring32, from its first byte.
type header struct {
	count     int
	directory int
	bodies    int
	hasRuns   bool
}

// parseHeader reads the first 8 bytes, whose cookie must be one of the two.
func parseHeader(start uint64) header {
	if uint16(start) == cookieNoRuns {
		return newHeader(int(start>>32), false)
	}
	return newHeader(int(uint16(start>>16))+1, true)
}

func newHeader(count int, hasRuns bool) header {
	if !hasRuns {
		return header{count, 8, 8 + 8*count, false}
	}
	directory := 4 + (count+7)>>3
	if count < minWithOffsets {
		return header{count, directory, directory + 4*count, true}
	}
	return header{count, directory, directory + 8*count, true}
}

func (h header) hasOffsets() bool { return !h.hasRuns || h.count >= minWithOffsets }

func (h header) offsets() int { return h.directory + 4*h.count }

func (h header) entry(roaring32 []byte, i int) (key uint16, k Kind, cardinality int) {
	entry := le.Uint32(roaring32[h.directory+4*i:])
	key, cardinality = uint16(entry), int(entry>>16)+1
	if h.hasRuns && roaring32[4+i>>3]>>(i&7)&1 != 0 {
		k = Runs
	} else if cardinality > MaxArray {
		k = Bitset
	}
	return key, k, cardinality
}

// HasCookie reports whether data[at:] could start a roaring32.
func HasCookie(data []byte, at int) bool {
	return len(data) >= at+2 && le.Uint16(data[at:])&^1 == cookieNoRuns
}

// isSingleton reports whether data starts with a valid roaring32 of one member
// in an array. Hashed IDs make one for each member.
func isSingleton(data []byte) bool {
	return len(data) >= SingletonBytes && le.Uint64(data) == 1<<32|cookieNoRuns && le.Uint64(data[8:])>>16 == 16<<16
}

// PutSingleton writes the roaring32 of one member.
func PutSingleton(dst []byte, member uint32) {
	le.PutUint16(dst[16:], uint16(member))
	le.PutUint64(dst[8:], 16<<32|uint64(member>>16))
	le.PutUint64(dst, 1<<32|cookieNoRuns)
}

// roaring32Size returns the size of the validated roaring32 that starts data.
func roaring32Size(data []byte) int {
	if isSingleton(data) {
		return SingletonBytes
	}
	h := parseHeader(le.Uint64(data))
	i, end := 0, h.bodies
	if h.count > 0 && h.hasOffsets() {
		i, end = h.count-1, int(le.Uint32(data[h.bodies-4:]))
	}
	for ; i < h.count; i++ {
		_, k, cardinality := h.entry(data, i)
		end += BodySize(k, cardinality, data[end:])
	}
	return end
}

// lastKey returns the key of the last container of a validated roaring32 that has one.
func lastKey(roaring32 []byte) uint16 {
	h := parseHeader(le.Uint64(roaring32))
	return le.Uint16(roaring32[h.offsets()-4:])
}

// containersOf yields the containers of a validated bucket.
func containersOf(bucket uint32, roaring32 []byte) iter.Seq[Container] {
	return func(yield func(Container) bool) {
		h := parseHeader(le.Uint64(roaring32))
		bodies := roaring32[h.bodies:]
		for i := range h.count {
			key, k, cardinality := h.entry(roaring32, i)
			size := BodySize(k, cardinality, bodies)
			if !yield(Container{uint64(bucket)<<16 | uint64(key), k, cardinality, bodies[:size]}) {
				return
			}
			bodies = bodies[size:]
		}
	}
}
