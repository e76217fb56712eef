package udf

import (
	"errors"
	"fmt"
	"io"

	"github.com/chroaring/chroaring/internal/pages"
)

// Our choices.
const (
	windowBytes = 256 << 10 // read at a time; it fits the CPU's cache
	maxText     = 1 << 10   // the longest format name, column name or type
	slackBytes  = 16 << 10  // room for the rest of a row after its blob
)

var errCutOff = errors.New("the input ended inside a chunk")

// input holds the row being read in one piece, so that a blob is never copied.
// Its buffer is mapped, so a page costs memory only once bytes arrive in it.
type input struct {
	source io.Reader
	buffer []byte
	row    int // where the current row starts; earlier bytes may be dropped
	at     int // the next byte to parse
	end    int

	largest int // the most that a row has needed
}

func (in *input) unread() []byte { return in.buffer[in.at:in.end] }

// need makes n more bytes available. It may move the row, so positions in it
// are kept relative to its start.
func (in *input) need(n int) error {
	if in.end-in.at >= n {
		return nil
	}
	return in.fill(n)
}

func (in *input) fill(n int) error {
	kept, wanted := in.buffer[in.row:in.end], in.at-in.row+n
	if in.buffer == nil || n > maxText && wanted+slackBytes > len(in.buffer) {
		grown, err := pages.Map(max(wanted+wanted/4, windowBytes) + slackBytes)
		if err != nil {
			return fmt.Errorf("no memory for a value of %d bytes: %w", n, err)
		}
		copy(grown, kept)
		pages.Unmap(in.buffer)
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
		return errCutOff
	}
	return err
}

func (in *input) readByte() (byte, error) {
	if err := in.need(1); err != nil {
		return 0, err
	}
	in.at++
	return in.buffer[in.at-1], nil
}

func (in *input) readUvarint() (uint64, error) {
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
func (in *input) readText() (string, error) {
	size, err := in.readUvarint()
	if err != nil {
		return "", err
	}
	if size > maxText {
		return "", fmt.Errorf("a name or type of %d bytes is too long", size)
	}
	if err := in.need(int(size)); err != nil {
		return "", err
	}
	in.at += int(size)
	return string(in.buffer[in.at-int(size) : in.at]), nil
}

// discard drops the row so far and size more bytes, without holding them.
func (in *input) discard(size uint64) error {
	for ; size > 0; in.row = in.at {
		if err := in.need(1); err != nil {
			return err
		}
		step := min(size, uint64(in.end-in.at))
		in.at, size = in.at+int(step), size-step
	}
	return nil
}
