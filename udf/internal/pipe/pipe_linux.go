package pipe

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// resizePipe is best effort: the stream may not be a pipe, or the user's
// allowance of pipe memory may be spent.
func resizePipe(stream any, size int) {
	if file, ok := stream.(*os.File); ok {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETPIPE_SZ, size)
	}
}

// lendPages puts references to the start of data into the pipe, and returns how
// much of it they cover.
func lendPages(pipe *os.File, data []byte) (int, error) {
	parts := [1]unix.Iovec{{Base: &data[0]}}
	parts[0].SetLen(len(data))
	taken, err := unix.Vmsplice(int(pipe.Fd()), parts[:], 0)
	if errors.Is(err, unix.EINTR) {
		return 0, nil
	}
	return max(taken, 0), err
}

// TIOCINQ is Linux's other name for FIONREAD.
func unreadBytes(pipe *os.File) (int, error) {
	count, err := unix.IoctlGetUint32(int(pipe.Fd()), unix.TIOCINQ)
	return int(count), err
}
