//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// Variables, so that tests can take the path of an older CPU.
var (
	hasAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT
	hasAVX512 = hasAVX2 && cpu.X86.HasBMI2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VPOPCNTDQ
)

const vectorBytes = 32

// Descents counts the uint16 values that are not above the one before them.
func Descents(values []byte) int {
	if len(values) < vectorBytes+2 || !hasAVX2 {
		return descentsGo(values)
	}
	return descentsAVX2(values[:len(values)&^1])
}

// Popcount counts the set bits.
func Popcount(bitset *[BitsetBytes]byte) int {
	if !hasAVX512 {
		return popcountGo(bitset)
	}
	return popcountAVX512(bitset)
}

// Runs returns how many values the runs cover, or -1 if they are not valid.
func Runs(runs []byte) int {
	if len(runs) < vectorBytes+4 || !hasAVX2 {
		return runsGo(runs)
	}
	// Each vector is checked against the run after it, so one is left over.
	head := (len(runs) - 4) &^ (vectorBytes - 1)
	headCovered, tailCovered := runsAVX2(runs[:head+4]), runsGo(runs[head:])
	if headCovered < 0 || tailCovered < 0 {
		return -1
	}
	return headCovered + tailCovered
}

//go:noescape
func descentsAVX2(values []byte) int

//go:noescape
func popcountAVX512(bitset *[BitsetBytes]byte) int

//go:noescape
func runsAVX2(runs []byte) int
