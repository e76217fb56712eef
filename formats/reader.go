package formats

import (
	"github.com/chroaring/chroaring/formats/internal/fault"
	"github.com/chroaring/chroaring/formats/internal/roaring"
	"github.com/chroaring/chroaring/formats/internal/wrapper"
)

// reader finds the bitmap in a blob, and remembers how it was stored.
type reader struct {
	roaring.Reader
	format   Format
	wrappers Wrappers
	peeler   wrapper.Peeler
}

// readAs reads data in one format. With detecting, padding is limited.
func (r *reader) readAs(data []byte, format Format, detecting bool) bool {
	r.View.Reset()
	r.format = format
	end := codecs[format].Read(&r.Reader, data)
	if end == len(data) {
		return true
	}
	if end == fault.Failed || !wrapper.CheckPadding(&r.Fault, data, end, detecting) {
		return false
	}
	r.wrappers |= ZeroPadding
	return true
}

// clear leaves the empty bitmap, in no format.
func (r *reader) clear() {
	r.View.Reset()
	r.format, r.wrappers = Auto, 0
}
