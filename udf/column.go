package udf

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/chroaring/chroaring/formats"
)

// column reads one argument of each row.
type column struct {
	wireType
	limit uint64
	admit func(wireType) error

	dynamic     bool
	dynamicType []byte // the binary form of wireType, which seldom changes

	// The value last read, relative to the start of its row. NULL has size 0.
	start, size int
}

// tooLargeError leaves the value unread.
type tooLargeError struct{ size, limit uint64 }

func (e tooLargeError) Error() string {
	return fmt.Sprintf("a value of %d bytes is over the limit of %d; raise it with chroaring install --max-blob-size", e.size, e.limit)
}

func (c *column) setType(name string) error {
	c.wireType = parseType(name)
	return c.admit(c.wireType)
}

// declare takes the type in a chunk's header.
func (c *column) declare(name string) error {
	// In a Dynamic column each value follows its own type.
	if c.dynamic = name == "Dynamic"; c.dynamic {
		return nil
	}
	c.dynamicType = c.dynamicType[:0]
	err := c.setType(name)
	// Every row must take a byte, or a row count alone could demand endless output.
	c.nullable = c.nullable || c.shape == nullShape
	return err
}

func (c *column) value(in *input) []byte { return in.buffer[in.row+c.start:][:c.size] }

func (c *column) read(in *input) error {
	if c.shape == stringShape && !c.dynamic && c.readWholeString(in) {
		return nil
	}
	if c.dynamic {
		if err := c.readDynamicType(in); err != nil {
			return err
		}
	}
	c.start, c.size = 0, 0
	if c.nullable || c.flagged || c.extra {
		flag, err := in.readByte()
		if err != nil || c.nullable && flag != 0 || c.flagged && flag == 0 {
			return err
		}
	}
	size, err := c.readSize(in)
	if err != nil {
		return err
	}
	if size > c.limit {
		return tooLargeError{size, c.limit}
	}
	if err := in.need(int(size)); err != nil {
		return err
	}
	c.start, c.size = in.at-in.row, int(size)
	in.at += c.size
	return nil
}

// readWholeString is the short way for a String that has all arrived and is under 16 KiB.
func (c *column) readWholeString(in *input) bool {
	at := in.at
	if c.nullable {
		at++
	}
	if at+2 > in.end || c.nullable && in.buffer[in.at] != 0 {
		return false
	}
	// No branch on the varuint's length, which is hard to predict for blobs near 128 bytes.
	first, second := int(in.buffer[at]), int(in.buffer[at+1])
	more := first >> 7
	second &= -more
	at, size := at+1+more, first&0x7f|second<<7
	if second >= 0x80 || uint64(size) > c.limit || at+size > in.end {
		return false
	}
	c.start, c.size, in.at = at-in.row, size, at+size
	return true
}

func (c *column) readSize(in *input) (uint64, error) {
	switch c.shape {
	case stringShape:
		return in.readUvarint()
	case stateShape:
		for {
			if size := formats.StateSize(in.unread(), c.element); size > 0 {
				return uint64(size), nil
			} else if size < 0 {
				return 0, errors.New("the value is not a groupBitmap state")
			}
			if err := in.need(len(in.unread()) + 1); err != nil {
				return 0, err
			}
		}
	default:
		return c.fixedSize, nil
	}
}

func (c *column) readDynamicType(in *input) error {
	if len(c.dynamicType) > 0 && bytes.HasPrefix(in.unread(), c.dynamicType) {
		in.at += len(c.dynamicType)
		return nil
	}
	start := in.at - in.row
	name, err := in.readTypeName(0)
	if err != nil {
		return err
	}
	c.dynamicType = append(c.dynamicType[:0], in.buffer[in.row+start:in.at]...)
	return c.setType(name)
}

func admitText(t wireType) error {
	if t.shape == stateShape || t.shape == unknownShape {
		return fmt.Errorf("expected a String, not %.200q", t.name)
	}
	return nil
}

// admitBlob takes a state too, as newer servers do by casting it to String.
func admitBlob(t wireType) error {
	if t.shape == stateShape {
		return nil
	}
	return admitText(t)
}

func admitBitmap(t wireType) error {
	switch t.shape {
	case stateShape, nullShape:
		return nil
	case stringShape:
		return fmt.Errorf("expected a groupBitmap state, not %s; if you passed one, the server is newer than this installation: run chroaring install again", t.name)
	default:
		return fmt.Errorf("expected a groupBitmap state, not %.200q", t.name)
	}
}
