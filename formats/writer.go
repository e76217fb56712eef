package formats

import (
	"io"

	"github.com/chroaring/chroaring/formats/internal/output"
)

// Writer buffers encoded bitmaps on their way to an [io.Writer]. Long stretches
// of container bytes skip the buffer, so its size does not depend on the blobs.
// An I/O error sticks, and Flush returns it.
type Writer struct {
	// LengthPrefix puts each bitmap's size before it as a varuint, which makes
	// it a String in ClickHouse's binary formats.
	LengthPrefix bool

	buffer output.Buffer
}

// NewWriter returns a Writer to sink.
func NewWriter(sink io.Writer) *Writer { return &Writer{buffer: output.To(sink)} }

// Write adds bytes of the caller's own between bitmaps.
func (w *Writer) Write(p []byte) (int, error) {
	w.buffer.Span(p)
	return len(p), w.buffer.Err()
}

// Flush writes out the buffer.
func (w *Writer) Flush() error { return w.buffer.Flush() }
