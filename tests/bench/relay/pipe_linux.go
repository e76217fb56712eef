package main

import (
	"errors"
	"io"

	"golang.org/x/sys/unix"
)

func widenPipes() {
	for fd := range uintptr(2) {
		_, err := unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20)
		check(err)
	}
}

func passOn(size int) error {
	for size > 0 {
		moved, err := unix.Splice(0, nil, 1, nil, size, 0)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return err
		case moved == 0:
			return io.ErrUnexpectedEOF
		default:
			size -= int(moved)
		}
	}
	return nil
}
