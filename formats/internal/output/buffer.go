// Package output buffers encoded bitmaps. It knows nothing of their formats.
package output

import (
	"encoding/binary"
	"io"
	"slices"
)

// Buffer gathers short pieces, and lets long ones go straight to its sink. The
// zero value has no sink and keeps everything in Bytes.
type Buffer struct {
	LengthPrefix bool // put each bitmap's size before it, as a varuint
	Bytes        []byte

	sink io.Writer
	err  error
}

// Our choices.
const (
	flushBytes      = 128 << 10
	DirectSpanBytes = 32 << 10 // this costs more to copy than a system call does
	cachedBytes     = 8 << 20  // twice this fits a server's last cache
)

// shortPrefixBytes holds the size of any bitmap of loose values, as a varuint.
const shortPrefixBytes = 2

// To returns a Buffer that writes to sink.
func To(sink io.Writer) Buffer {
	return Buffer{sink: sink, Bytes: make([]byte, 0, flushBytes+2*DirectSpanBytes)}
}

// Err returns the first error from the sink.
func (w *Buffer) Err() error { return w.err }

// Flush writes out the buffer.
func (w *Buffer) Flush() error {
	w.send(w.Bytes)
	w.Bytes = w.Bytes[:0]
	return w.err
}

func (w *Buffer) send(p []byte) {
	if w.err == nil && len(p) > 0 {
		_, w.err = w.sink.Write(p)
	}
}

func (w *Buffer) flushIfFull() {
	if len(w.Bytes) >= flushBytes && w.sink != nil {
		_ = w.Flush()
	}
}

// Begin opens a bitmap that consists of prefix and size more bytes.
func (w *Buffer) Begin(size int, prefix []byte) {
	w.flushIfFull()
	if w.LengthPrefix {
		w.Bytes = binary.AppendUvarint(w.Bytes, uint64(len(prefix)+size))
	}
	if len(prefix) > 0 {
		w.Bytes = append(w.Bytes, prefix...)
	}
}

// Reserve returns the buffer's spare room, which holds size bytes and a short length prefix.
func (w *Buffer) Reserve(size int) []byte {
	w.flushIfFull()
	w.Bytes = slices.Grow(w.Bytes, size+shortPrefixBytes)
	return w.Bytes[len(w.Bytes):cap(w.Bytes)]
}

// Commit takes the first size bytes of that room as a whole bitmap.
func (w *Buffer) Commit(size int) {
	w.Bytes = w.Bytes[:len(w.Bytes)+size]
	if w.LengthPrefix {
		w.insertLength(size)
	}
}

func (w *Buffer) insertLength(size int) {
	w.Bytes = slices.Insert(w.Bytes, len(w.Bytes)-size, binary.AppendUvarint(make([]byte, 0, shortPrefixBytes), uint64(size))...)
}

// Span adds bytes to the open bitmap.
func (w *Buffer) Span(p []byte) {
	if len(p) >= DirectSpanBytes {
		w.longSpan(p)
		return
	}
	w.flushIfFull()
	w.Bytes = append(w.Bytes, p...)
}

func (w *Buffer) longSpan(p []byte) {
	if w.sink != nil {
		_ = w.Flush()
		w.send(p)
		return
	}
	if len(p) > cachedBytes {
		w.Bytes = append(w.Bytes, p...)
		return
	}
	// Validation has just read p, so its end is nearest in the CPU's cache. Short
	// copies also leave the result there; Go sends one of 1 MiB straight to memory.
	out := w.Reserve(len(p))
	for end := len(p); end > 0; end -= DirectSpanBytes {
		start := max(end-DirectSpanBytes, 0)
		copy(out[start:end], p[start:end])
	}
	w.Bytes = w.Bytes[:len(w.Bytes)+len(p)]
}
