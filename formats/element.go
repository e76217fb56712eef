package formats

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/chroaring/chroaring/formats/internal/codec"
	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// Element is the integer type of a bitmap's members. Its sign decides how a
// blob's bits are read: Java's -1L is -1 as Int32 and 2^64-1 as UInt64.
type Element uint8

// The element types of ClickHouse's groupBitmap.
const (
	UInt64 Element = iota
	UInt32
	UInt16
	UInt8
	Int64
	Int32
	Int16
	Int8
)

// Elements lists all element types.
func Elements() []Element {
	return []Element{UInt64, UInt32, UInt16, UInt8, Int64, Int32, Int16, Int8}
}

// ParseElement returns the element type with the given name, in any letter case.
func ParseElement(name string) (Element, error) {
	for _, e := range Elements() {
		if strings.EqualFold(name, e.String()) {
			return e, nil
		}
	}
	return 0, fmt.Errorf("%w element type %.40q: use one of %v", ErrUnsupported, name, Elements())
}

// Bits returns the width: 8, 16, 32 or 64.
func (e Element) Bits() int { return roaring.Element(e).Bits() }

// Signed reports whether members can be negative.
func (e Element) Signed() bool { return roaring.Element(e).Signed() }

// String returns ClickHouse's name for the type.
func (e Element) String() string {
	if e.Signed() {
		return "Int" + strconv.Itoa(e.Bits())
	}
	return "UInt" + strconv.Itoa(e.Bits())
}

func (e Element) withBits(width int) Element { return Element(roaring.Element(e).WithBits(width)) }

// StateSize returns the size of the ClickHouse state that starts data, without
// validating it. The size is 0 if data is too short to tell, and -1 if data
// does not start a state.
func StateSize(data []byte, element Element) int64 {
	return codec.StateSize(data, roaring.Element(element))
}
