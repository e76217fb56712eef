package roaring

import "math/bits"

// KeysLookSwapped reports whether the blob's little-endian bucket keys are all
// multiples of 2^16, and not all zero. That is how big-endian keys read while
// the members are below 2^48.
func (v *View) KeysLookSwapped() bool {
	if v.Layout != LittleBuckets || !v.keysAsRead {
		return false
	}
	var all uint32
	for key := range v.eachBucket {
		if all |= key; uint16(all) != 0 {
			return false
		}
	}
	return all != 0
}

// SwapKey returns member with the bytes of its bucket key in the other order.
func SwapKey(member uint64) uint64 {
	return uint64(bits.ReverseBytes32(uint32(member>>32)))<<32 | uint64(uint32(member))
}
