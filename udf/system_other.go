//go:build !linux

package udf

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func mapMemory(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

// Only Linux lets a pipe's size be set, or pages be lent to one.

func resizePipe(any, int) {}

func lendPages(*os.File, []byte) (int, error) { return 0, errors.ErrUnsupported }

func unreadBytes(*os.File) (int, error) { return 0, errors.ErrUnsupported }
