package roaring

import (
	"math/bits"

	"github.com/chroaring/chroaring/formats/internal/kernel"
)

// Layout says how a view holds its members.
type Layout uint8

// The layouts.
const (
	Loose         Layout = iota // a few ascending u64, as in a 64-bit small state
	Bare                        // one roaring32
	LittleBuckets               // (u32 key, roaring32) records
	BigBuckets                  // the same with u32 BE keys
)

// The parts of the layouts.
const (
	KeyBytes   = 4
	ValueBytes = 8
	MaxLoose   = kernel.MaxFew
)

func (l Layout) key(record []byte) uint32 {
	if l == BigBuckets {
		return be.Uint32(record)
	}
	return le.Uint32(record)
}

func (l Layout) appendKey(dst []byte, key uint32) []byte {
	if l == BigBuckets {
		key = bits.ReverseBytes32(key)
	}
	return le.AppendUint32(dst, key)
}

// room backs a view of a few members that are not in the blob as they are.
//
// A vector that crosses a page border doubles the cost of a tiny set. So room is
// allocated on its own, at a size that divides a page: Go's allocator then puts
// it at a multiple of that size.
type room struct {
	few      [ValueBytes * MaxLoose]byte
	unpacked [ValueBytes * MaxLoose]byte
	widened  [ValueBytes * MaxLoose]byte
	arrays   [2 * MaxLoose]byte
	records  [(KeyBytes + SingletonBytes) * MaxLoose]byte
	_        [512]byte
}
