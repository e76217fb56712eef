//go:build !amd64 || purego

package kernel

func unpack(roaring32 []byte, high uint64, values *[8 * MaxFew]byte) int {
	return unpackGo(roaring32, high, values)
}

func pack(dst, values []byte) int { return packGo(dst, values) }

func sort(sorted *[8 * MaxFew]byte, values []byte) bool { return sortGo(sorted, values) }
