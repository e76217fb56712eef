// Package rowbinary reads the chunks that ClickHouse sends to a function, in
// RowBinaryWithNamesAndTypes. It makes no system calls of its own.
package rowbinary

import (
	"errors"
	"fmt"
	"io"
)

// Our choices.
const (
	windowBytes = 256 << 10 // read at a time; it fits the CPU's cache
	slackBytes  = 16 << 10  // room for the rest of a row after its blob
)

// MaxText is the size of the longest format name, column name or type. It is our choice.
const MaxText = 1 << 10

// ErrCutOff means that the input ended too soon.
var ErrCutOff = errors.New("the input ended inside a chunk")

// Memory supplies a Reader's buffer. A size is only what the input claims, so
// a page should cost nothing until it is touched.
type Memory struct {
	Map   func(size int) ([]byte, error)
	Unmap func([]byte)
}

// Reader holds the row being read in one piece, so that a blob is never copied.
type Reader struct {
	source io.Reader
	memory Memory
	buffer []byte
	row    int // where the current row starts; earlier bytes may be dropped
	at     int // the next byte to parse
	end    int

	largest int // the most that a row has needed
}

// NewReader returns a Reader of source, which must be closed.
func NewReader(source io.Reader, memory Memory) Reader {
	return Reader{source: source, memory: memory}
}

// Close gives the buffer back.
func (in *Reader) Close() { in.memory.Unmap(in.buffer) }

// StartRow lets go of the values read so far.
func (in *Reader) StartRow() { in.row = in.at }

// AwaitChunk waits for a chunk's first byte, and reports false at a clean end.
func (in *Reader) AwaitChunk() (bool, error) {
	in.StartRow()
	in.largest = 0
	err := in.need(1)
	if errors.Is(err, ErrCutOff) {
		return false, nil
	}
	return err == nil, err
}

// LargestRow returns the most room that a row of this chunk has needed.
func (in *Reader) LargestRow() int { return in.largest }

// Drained reports whether all that has arrived has been read.
func (in *Reader) Drained() bool { return in.at == in.end }

// Spare returns the part of a drained buffer that AwaitChunk does not touch.
func (in *Reader) Spare() []byte { return in.buffer[min(len(in.buffer), 2*windowBytes):] }

func (in *Reader) unread() []byte { return in.buffer[in.at:in.end] }

// need makes n more bytes available. It may move the row, so positions in it
// are kept relative to its start.
func (in *Reader) need(n int) error {
	if in.end-in.at >= n {
		return nil
	}
	return in.fill(n)
}

func (in *Reader) fill(n int) error {
	kept, wanted := in.buffer[in.row:in.end], in.at-in.row+n
	if in.buffer == nil || n > MaxText && wanted+slackBytes > len(in.buffer) {
		grown, err := in.memory.Map(max(wanted+wanted/4, windowBytes) + slackBytes)
		if err != nil {
			return fmt.Errorf("no memory for a value of %d bytes: %w", n, err)
		}
		copy(grown, kept)
		in.memory.Unmap(in.buffer)
		in.buffer = grown
	} else if in.row > 0 {
		copy(in.buffer, kept)
	}
	in.row, in.at, in.end = 0, in.at-in.row, len(kept)

	in.largest = max(in.largest, wanted)
	limit := min(max(wanted+slackBytes, windowBytes), len(in.buffer))
	read, err := io.ReadAtLeast(in.source, in.buffer[in.end:limit], wanted-in.end)
	in.end += read
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCutOff
	}
	return err
}

func (in *Reader) readByte() (byte, error) {
	if err := in.need(1); err != nil {
		return 0, err
	}
	in.at++
	return in.buffer[in.at-1], nil
}

func (in *Reader) readUvarint() (uint64, error) {
	var number uint64
	for shift := 0; shift < 63; shift += 7 {
		b, err := in.readByte()
		number |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return number, err
		}
	}
	return 0, errors.New("a length in the input is not a varuint")
}

// readText reads a short String.
func (in *Reader) readText() (string, error) {
	size, err := in.readUvarint()
	if err != nil {
		return "", err
	}
	if size > MaxText {
		return "", fmt.Errorf("a name or type of %d bytes is too long", size)
	}
	if err := in.need(int(size)); err != nil {
		return "", err
	}
	in.at += int(size)
	return string(in.buffer[in.at-int(size) : in.at]), nil
}

// Discard drops the row so far and size more bytes, without holding them.
func (in *Reader) Discard(size uint64) error {
	for ; size > 0; in.row = in.at {
		if err := in.need(1); err != nil {
			return err
		}
		step := min(size, uint64(in.end-in.at))
		in.at, size = in.at+int(step), size-step
	}
	return nil
}
