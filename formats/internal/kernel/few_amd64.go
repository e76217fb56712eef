//go:build !purego

package kernel

func unpack(roaring32 []byte, high uint64, values *[8 * MaxFew]byte) int {
	if containers, count := countFew(roaring32); hasAVX512 && 0 < containers && containers <= 16 {
		return unpackAVX512(&roaring32[0], containers, count, high, values)
	}
	return unpackGo(roaring32, high, values)
}

//go:noescape
func unpackAVX512(roaring32 *byte, containers, count int, high uint64, values *[8 * MaxFew]byte) int

// These two jump to their twins themselves, which saves a call.

//go:noescape
func pack(dst, values []byte) int

//go:noescape
func sort(sorted *[8 * MaxFew]byte, values []byte) bool
