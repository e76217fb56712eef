// Package pages maps memory outside the Go heap. A page costs nothing until it
// is touched, and goes back to the system without waiting for a collection.
package pages

import "golang.org/x/sys/unix"

// Drop returns mapped memory to the system until it is next touched. A pipe
// keeps the pages that it was lent, as they are.
func Drop(memory []byte) {
	if len(memory) > 0 {
		_ = unix.Madvise(memory, unix.MADV_DONTNEED) // only memory is lost if it fails
	}
}

// Unmap frees what Map returned, or does nothing for nil.
func Unmap(memory []byte) {
	if memory != nil {
		_ = unix.Munmap(memory) // it fails only for an address that is not ours
	}
}
