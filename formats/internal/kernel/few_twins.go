package kernel

import "math/bits"

// This file goes between a few loose values, each a u64, and a roaring32 of arrays:
//
//	u32 CookieNoRuns, u32 n, n x (u16 key, u16 cardinality-1), n x u32 offset, u16 values
//
// Tables of tiny sets spend their time here, and would spend most of it on
// branches that the CPU mispredicts. So no loop runs over the values of one
// container, and none depends on their order.
const (
	CookieNoRuns = 12346
	MaxFew       = 32
)

// countFew returns the counts that the header and the size of roaring32 give,
// if they could be those of 1 to MaxFew members in arrays, and otherwise zeros.
func countFew(roaring32 []byte) (containers, count int) {
	if len(roaring32) < 8 {
		return 0, 0
	}
	// Any other cookie turns into the top bits.
	n := bits.RotateLeft64(le.Uint64(roaring32)^CookieNoRuns, 32)
	count = len(roaring32)>>1 - 4 - 4*int(n)
	if n > MaxFew || count < int(n) || count > MaxFew || len(roaring32)&1 != 0 {
		return 0, 0
	}
	return int(n), count
}

func unpackGo(roaring32 []byte, high uint64, values *[8 * MaxFew]byte) int {
	containers, _ := countFew(roaring32)
	if containers == 0 {
		return 0
	}
	bodies := 8 + 8*containers
	// Each container leaves its key in the place of its first value.
	var firsts, count, previous uint64
	directory, offsets := roaring32[8:][:4*containers], roaring32[8+4*containers:][:4*containers]
	for i := 0; i+4 <= len(directory); i += 4 {
		entry := le.Uint32(directory[i : i+4])
		base := uint64(entry << 16)
		if base < previous || uint64(le.Uint32(offsets[i:i+4])) != uint64(bodies)+2*count {
			return 0
		}
		le.PutUint64(values[count%MaxFew*8:], base)
		firsts |= 1 << (count % MaxFew)
		count, previous = count+uint64(entry>>16)+1, base+1
	}
	lows := roaring32[bodies:]
	if uint64(len(lows)) != 2*count {
		return 0
	}
	var base, next uint64
	for i := uint(0); len(lows) >= 2; i, lows, firsts = i+1, lows[2:], firsts>>1 {
		slot := values[i%MaxFew*8:][:8]
		base ^= (base ^ le.Uint64(slot)) & -(firsts & 1)
		value := base | uint64(le.Uint16(lows))
		if value < next {
			return 0
		}
		le.PutUint64(slot, high|value)
		next = value + 1
	}
	return int(count)
}

func packGo(dst, values []byte) int {
	count := 1
	for rest := values; len(rest) >= 16; rest = rest[8:] {
		count += nonzero((le.Uint64(rest) ^ le.Uint64(rest[8:])) >> 16)
	}
	le.PutUint64(dst, uint64(count)<<32|CookieNoRuns)

	// Each value rewrites its container's entry, so the last one leaves it right.
	at, entry, start, previous := 8+8*count, 4, 0, ^le.Uint64(values)
	for ; len(values) >= 8; values = values[8:] {
		value := le.Uint64(values)
		opens := -nonzero((value ^ previous) >> 16) // all ones, or none
		entry, start = entry+4&opens, start+(at-start)&opens
		le.PutUint32(dst[entry:entry+4], uint32(value)>>16|uint32(at-start)<<15)
		le.PutUint32(dst[entry+4*count:entry+4*count+4], uint32(start))
		le.PutUint16(dst[at:at+2], uint16(value))
		at, previous = at+2, value
	}
	return at
}

// sortGo finds each value's place by counting the lower ones.
func sortGo(sorted *[8 * MaxFew]byte, values []byte) bool {
	if ascend(values) {
		copy(sorted[:], values)
		return true
	}
	var taken uint64
	for rest := values; len(rest) >= 8; rest = rest[8:] {
		value, place := le.Uint64(rest), uint64(0)
		for others := values; len(others) >= 8; others = others[8:] {
			_, lower := bits.Sub64(le.Uint64(others), value, 0)
			place += lower
		}
		taken |= 1 << (place % MaxFew)
		le.PutUint64(sorted[place%MaxFew*8:], value)
	}
	return bits.OnesCount64(taken) == len(values)>>3
}

func ascend(values []byte) bool {
	all := uint64(1)
	for ; len(values) >= 16; values = values[8:] {
		_, lower := bits.Sub64(le.Uint64(values), le.Uint64(values[8:]), 0)
		all &= lower
	}
	return all != 0
}

// nonzero is 1 or 0 for x below 2^63, with no branch to mispredict.
func nonzero(x uint64) int { return int(-x >> 63) }
