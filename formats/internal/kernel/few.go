package kernel

// Unpack puts high plus each member into values and returns their count, if all
// of roaring32 is valid and holds 1 to MaxFew members, in arrays. It returns 0
// for anything else, valid or not.
func Unpack(roaring32 []byte, high uint64, values *[8 * MaxFew]byte) int {
	return unpack(roaring32, high, values)
}

// Pack writes the low 32 bits of values as a roaring32, and returns its size.
// It takes 1 to MaxFew values that ascend and share their top 32 bits.
func Pack(dst, values []byte) int { return pack(dst, values) }

// MaxPacked returns the most that Pack can write for so many values. It is fastest with this much room.
func MaxPacked(values []byte) int { return 8 + len(values)>>3*10 }

// Sort puts up to MaxFew values into sorted, ascending, if they all differ, and
// reports whether they do. The two must not overlap.
func Sort(sorted *[8 * MaxFew]byte, values []byte) bool { return sort(sorted, values) }
