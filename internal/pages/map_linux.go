package pages

import "golang.org/x/sys/unix"

const hugePageBytes = 2 << 20

// Map returns size bytes of zeros.
func Map(size int) ([]byte, error) {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err == nil && size > 2*hugePageBytes {
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // it only saves page faults
	}
	return memory, err
}
