package formats

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// Writer buffers encoded bitmaps on their way to an [io.Writer]. Long stretches
// of container bytes skip the buffer, so its size does not depend on the blobs.
// An I/O error sticks, and Flush returns it.
type Writer struct {
	// LengthPrefix puts each bitmap's size before it as a varuint, which makes
	// it a String in ClickHouse's binary formats.
	LengthPrefix bool

	buffer []byte
	sink   io.Writer // nil to keep everything in buffer
	err    error
}

// Our choices.
const (
	flushBytes      = 128 << 10
	directSpanBytes = 32 << 10 // this costs more to copy than a system call does
	cachedBytes     = 8 << 20  // twice this fits a server's last cache
)

// shortPrefixBytes holds the size of any bitmap of loose values, as a varuint.
const shortPrefixBytes = 2

// NewWriter returns a Writer to sink.
func NewWriter(sink io.Writer) *Writer {
	return &Writer{sink: sink, buffer: make([]byte, 0, flushBytes+2*directSpanBytes)}
}

// Write adds bytes of the caller's own between bitmaps.
func (w *Writer) Write(p []byte) (int, error) {
	w.span(p)
	return len(p), w.err
}

// Flush writes out the buffer.
func (w *Writer) Flush() error {
	w.send(w.buffer)
	w.buffer = w.buffer[:0]
	return w.err
}

func (w *Writer) send(p []byte) {
	if w.err == nil && len(p) > 0 {
		_, w.err = w.sink.Write(p)
	}
}

func (w *Writer) flushIfFull() {
	if len(w.buffer) >= flushBytes && w.sink != nil {
		_ = w.Flush()
	}
}

// begin opens a bitmap that consists of prefix and size more bytes.
func (w *Writer) begin(size int, prefix []byte) {
	w.flushIfFull()
	if w.LengthPrefix {
		w.buffer = binary.AppendUvarint(w.buffer, uint64(len(prefix)+size))
	}
	if len(prefix) > 0 {
		w.buffer = append(w.buffer, prefix...)
	}
}

// reserve returns the buffer's spare room, which holds size bytes and a short length prefix.
func (w *Writer) reserve(size int) []byte {
	w.flushIfFull()
	w.buffer = slices.Grow(w.buffer, size+shortPrefixBytes)
	return w.buffer[len(w.buffer):cap(w.buffer)]
}

// commit takes the first size bytes of that room as a whole bitmap.
func (w *Writer) commit(size int) {
	w.buffer = w.buffer[:len(w.buffer)+size]
	if w.LengthPrefix {
		w.insertLength(size)
	}
}

func (w *Writer) insertLength(size int) {
	w.buffer = slices.Insert(w.buffer, len(w.buffer)-size, binary.AppendUvarint(make([]byte, 0, shortPrefixBytes), uint64(size))...)
}

func (w *Writer) span(p []byte) {
	if len(p) >= directSpanBytes {
		w.longSpan(p)
		return
	}
	w.flushIfFull()
	w.buffer = append(w.buffer, p...)
}

func (w *Writer) longSpan(p []byte) {
	if w.sink != nil {
		_ = w.Flush()
		w.send(p)
		return
	}
	if len(p) > cachedBytes {
		w.buffer = append(w.buffer, p...)
		return
	}
	// Validation has just read p, so its end is nearest in the CPU's cache. Short
	// copies also leave the result there; Go sends one of 1 MiB straight to memory.
	out := w.reserve(len(p))
	for end := len(p); end > 0; end -= directSpanBytes {
		start := max(end-directSpanBytes, 0)
		copy(out[start:end], p[start:end])
	}
	w.buffer = w.buffer[:len(w.buffer)+len(p)]
}

// Encode writes the bitmap to w in canonical form: buckets in unsigned order
// and none empty. It reads the members as the given element type. If one does
// not fit that type or the format, it writes nothing and returns an [*Error].
func (b *Bitmap) Encode(w *Writer, format Format, element Element) error {
	if !format.Writable() || element > Int8 {
		return fmt.Errorf("%w: cannot write %v", ErrUnsupported, format)
	}
	v, width := &b.view, 64
	if format == Roaring32 || format == ClickHouse && element.Bits() < 64 {
		width = 32
	}
	if element != UInt64 || width != 64 {
		var err error
		if v, err = b.retype(element, width); err != nil {
			return err
		}
	}
	if (format == Portable64 || format == Legacy64) && v.layout == loose && inOneBucket(v.data) {
		w.writeFew(v.data, format)
	} else {
		codecs[format].write(w, v, element)
	}
	return w.err
}

// Append is [Bitmap.Encode] onto the end of dst, which must not overlap the blob.
// It may use a few hundred bytes more of dst's capacity than the result takes.
func (b *Bitmap) Append(dst []byte, format Format, element Element) (_ []byte, err error) {
	b.appender.buffer = dst
	err = b.Encode(&b.appender, format, element)
	return b.appender.buffer, err
}
