//go:build !linux

package pages

import "golang.org/x/sys/unix"

// Map returns size bytes of zeros.
func Map(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}
