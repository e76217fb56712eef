// Package kernel holds the loops that touch every byte of a bitmap. Each has a
// vector version and a plain Go twin; the purego build tag selects the twins.
// All input is little-endian and need not be aligned.
package kernel

import (
	"encoding/binary"
	"math/bits"
)

var le = binary.LittleEndian

// BitsetBytes is the size of a bitset container, fixed by the Roaring format.
const BitsetBytes = 8192

// descentsGo counts the uint16 values that are not above the one before them.
func descentsGo(values []byte) int {
	descents := 0
	for len(values) >= 4 {
		descents += Descent(le.Uint32(values))
		values = values[2:]
	}
	return descents
}

// Descent is 1 if the second uint16 of the pair is not above the first, else 0.
func Descent(pair uint32) int {
	return int((pair>>16 - pair&0xffff - 1) >> 31)
}

func popcountGo(bitset *[BitsetBytes]byte) int {
	var a, b, c, d int
	for words := bitset[:]; len(words) >= 32; words = words[32:] {
		a += bits.OnesCount64(le.Uint64(words))
		b += bits.OnesCount64(le.Uint64(words[8:]))
		c += bits.OnesCount64(le.Uint64(words[16:]))
		d += bits.OnesCount64(le.Uint64(words[24:]))
	}
	return a + b + c + d
}

// runsGo returns how many values the (first, length-1) pairs cover, or -1
// unless they ascend with a gap between them and end by 65535.
func runsGo(runs []byte) int {
	covered, last := 0, -2
	for ; len(runs) >= 4; runs = runs[4:] {
		run := le.Uint32(runs)
		first, extra := int(run&0xffff), int(run>>16)
		if first <= last+1 {
			return -1
		}
		last = first + extra
		covered += extra + 1
	}
	if last > 0xffff {
		return -1
	}
	return covered
}
