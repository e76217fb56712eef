package wrapper

import (
	"bytes"

	"github.com/chroaring/chroaring/formats/internal/fault"
)

// CheckPadding accepts the zeros that Hadoop's BytesWritable leaves from end on,
// where there must be some bytes. Its buffer grows to 3/2 of the size. With
// limited, no more are allowed: they would let the start of a cut-off blob pass
// for a whole blob of another format.
func CheckPadding(f *fault.Fault, data []byte, end int, limited bool) bool {
	tail := data[end:]
	if tail[0] != 0 || !bytes.Equal(tail[1:], tail[:len(tail)-1]) {
		f.Fail(end, "the bitmap ends here, but %d more bytes follow that are not all zero", uint64(len(tail)))
		return false
	}
	if limited && len(tail) > end/2 {
		f.Fail(end, "the bitmap ends here, and %d zeros are more padding than detection allows", uint64(len(tail)))
		return false
	}
	return true
}
