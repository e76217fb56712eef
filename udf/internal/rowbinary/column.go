package rowbinary

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/chroaring/chroaring/formats"
)

// Column reads one argument of each row.
type Column struct {
	Type // of the value last read

	Argument string
	Limit    uint64           // the size of the largest value
	Admit    func(Type) error // refuses a type that the argument cannot have

	dynamic     bool
	dynamicType []byte // the binary form of Type, which seldom changes

	// The value last read, relative to the start of its row. NULL has size 0.
	start, size int
}

// TooLargeError leaves the value unread.
type TooLargeError struct{ Size, Limit uint64 }

func (e TooLargeError) Error() string {
	return fmt.Sprintf("a value of %d bytes is over the limit of %d; raise it with chroaring install --max-blob-size", e.Size, e.Limit)
}

// Blame names the argument in an error.
func (c *Column) Blame(err error) error { return fmt.Errorf("argument %s: %w", c.Argument, err) }

func (c *Column) setType(name string) error {
	if name != c.Name {
		c.Type = parseType(name)
	}
	return c.Admit(c.Type)
}

// declare takes the type in a chunk's header.
func (c *Column) declare(name string) error {
	// In a Dynamic column each value follows its own type.
	if c.dynamic = name == "Dynamic"; c.dynamic {
		return nil
	}
	c.dynamicType = c.dynamicType[:0]
	err := c.setType(name)
	// Every row must take a byte, or a row count alone could demand endless output.
	if c.Shape == Null && !c.nullable {
		err = c.setType("Nullable(" + name + ")")
	}
	return err
}

// Value returns the value last read, which lasts until the next row. NULL is empty.
func (c *Column) Value(in *Reader) []byte {
	start := in.row + c.start
	return in.buffer[start : start+c.size]
}

// Int64 returns the value last read from a column of integers. It reports false
// for NULL, and for a UInt64 that does not fit.
func (c *Column) Int64(in *Reader) (int64, bool) {
	var wide [8]byte
	copy(wide[:], c.Value(in))
	number := int64(binary.LittleEndian.Uint64(wide[:]))
	if !c.Element.Signed() {
		return number, c.size > 0 && number >= 0
	}
	excess := 64 - c.Element.Bits()
	return number << excess >> excess, c.size > 0
}

// Read reads the column's value in the current row. A String that has all
// arrived and is under 16 KiB costs no further call.
func (c *Column) Read(in *Reader) error {
	at := in.at
	if c.nullable {
		at++
	}
	if c.Shape != String || c.dynamic || at+2 > in.end || c.nullable && in.buffer[in.at] != 0 {
		return c.readAny(in)
	}
	// No branch on the varuint's length, which is hard to predict for blobs near 128 bytes.
	first, second := int(in.buffer[at]), int(in.buffer[at+1])
	more := first >> 7
	second &= -more
	at, size := at+1+more, first&0x7f|second<<7
	if second >= 0x80 || uint64(size) > c.Limit || at+size > in.end {
		return c.readAny(in)
	}
	c.start, c.size, in.at = at-in.row, size, at+size
	return nil
}

func (c *Column) readAny(in *Reader) error {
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
	if size > c.Limit {
		return TooLargeError{size, c.Limit}
	}
	if err := in.need(int(size)); err != nil {
		return err
	}
	c.start, c.size = in.at-in.row, int(size)
	in.at += c.size
	return nil
}

func (c *Column) readSize(in *Reader) (uint64, error) {
	switch c.Shape {
	case String:
		return in.readUvarint()
	case State:
		for {
			if size := formats.StateSize(in.unread(), c.Element); size > 0 {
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

func (c *Column) readDynamicType(in *Reader) error {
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
