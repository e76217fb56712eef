package udf

import "golang.org/x/sys/unix"

// dropPages returns mapped memory to the system until it is next touched. A
// pipe keeps the pages that it was lent, as they are.
func dropPages(memory []byte) {
	if len(memory) > 0 {
		_ = unix.Madvise(memory, unix.MADV_DONTNEED) // only memory is lost if it fails
	}
}

func unmapMemory(memory []byte) {
	if memory != nil {
		_ = unix.Munmap(memory) // it fails only for an address that is not ours
	}
}
