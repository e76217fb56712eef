// Package roaring holds what the formats share: the containers, the roaring32
// that frames them, their validation, and the view that every reader yields and
// every writer consumes.
package roaring

import (
	"encoding/binary"
	"math/bits"

	"github.com/chroaring/chroaring/formats/internal/kernel"
)

var (
	le = binary.LittleEndian
	be = binary.BigEndian
)

// A Container holds the low 16 bits of members that share their top 48.
//
//	array   1 to 4096 ascending u16
//	bitset  8192 bytes, value v at bit v%8 of byte v/8; more than 4096 are set
//	runs    u16 count, then (u16 first, u16 length-1) for each
type Container struct {
	Key         uint64
	Kind        Kind
	Cardinality int
	Body        []byte
}

// Kind is how a container stores its members.
type Kind uint8

// The kinds.
const (
	Array Kind = iota
	Bitset
	Runs
	KindCount
)

// Fixed by the Roaring format.
const (
	MaxArray    = 4096
	BitsetBytes = kernel.BitsetBytes
)

// Members yields the members, ascending.
func (c Container) Members(yield func(uint64) bool) {
	base := c.Key << 16
	switch c.Kind {
	case Array:
		for i := 0; i < len(c.Body) && yield(base|uint64(le.Uint16(c.Body[i:]))); {
			i += 2
		}
	case Bitset:
		for i := 0; i < len(c.Body); i += 8 {
			for word := le.Uint64(c.Body[i:]); word != 0; word &= word - 1 {
				if !yield(base | uint64(8*i+bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	default:
		for i := 2; i < len(c.Body); i += 4 {
			first, last := runAt(c.Body, i)
			for low := first; low <= last; low++ {
				if !yield(base | uint64(low)) {
					return
				}
			}
		}
	}
}

// Max returns the highest member.
func (c Container) Max() uint64 {
	var low int
	switch c.Kind {
	case Array:
		low = int(le.Uint16(c.Body[len(c.Body)-2:]))
	case Bitset:
		i := len(c.Body) - 8
		for le.Uint64(c.Body[i:]) == 0 {
			i -= 8
		}
		low = 8*i + bits.Len64(le.Uint64(c.Body[i:])) - 1
	default:
		_, low = runAt(c.Body, len(c.Body)-4)
	}
	return c.Key<<16 | uint64(low)
}

func runAt(data []byte, at int) (first, last int) {
	run := le.Uint32(data[at:])
	return int(run & 0xffff), int(run&0xffff + run>>16)
}

// BodySize returns the size of the container body at the start of data. For
// runs, data must hold their count.
func BodySize(k Kind, cardinality int, data []byte) int {
	switch k {
	case Array:
		return 2 * cardinality
	case Bitset:
		return BitsetBytes
	default:
		return 2 + 4*int(le.Uint16(data))
	}
}
