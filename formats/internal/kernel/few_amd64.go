//go:build !purego

package kernel

func unpack(roaring32 []byte, high uint64, values *[8 * MaxFew]byte) int {
	switch containers, count := countFew(roaring32); {
	case containers == 0:
		return 0
	case hasAVX512 && containers <= 16:
		return unpackAVX512(&roaring32[0], containers, count, high, values)
	default:
		return unpackGo(roaring32, high, values)
	}
}

//go:noescape
func unpackAVX512(roaring32 *byte, containers, count int, high uint64, values *[8 * MaxFew]byte) int

// These two jump to their twins themselves, which saves a call.

//go:noescape
func pack(dst, values []byte) int

//go:noescape
func sort(sorted *[8 * MaxFew]byte, values []byte) bool
