package rowbinary

import (
	"strconv"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/chsql"
)

// Type says how RowBinary lays out the values of a ClickHouse type.
type Type struct {
	Name    string
	Shape   Shape
	Element formats.Element // of a state or an integer

	nullable  bool   // a leading 1 means NULL, and nothing follows
	flagged   bool   // a leading 0 means that no state follows
	extra     bool   // a byte of no interest comes before the state
	fixedSize uint64 // of a FixedString or an integer
}

// Shape is a kind of value.
type Shape uint8

// The shapes. The values of an Unknown type cannot be read.
const (
	Unknown Shape = iota
	String
	FixedString
	Integer
	State
	Null // always NULL
)

func parseType(name string) Type {
	parsed := chsql.ParseType(name)
	t := Type{Name: name, nullable: parsed.Nullable}
	if layout, isState := parsed.StateLayout(); isState {
		if element, err := formats.ParseElement(layout.Element); err == nil {
			t.Shape, t.Element, t.flagged, t.extra = State, element, layout.NullFlag, layout.InitFlag
		}
		return t
	}
	switch {
	case parsed.Base == "String":
		t.Shape = String
	case parsed.Base == "Nothing":
		t.Shape = Null
	case parsed.Family == "FixedString" && len(parsed.Params) == 1:
		if size, err := strconv.ParseUint(parsed.Params[0], 10, 30); err == nil && size > 0 {
			t.Shape, t.fixedSize = FixedString, size
		}
	case parsed.IsInteger():
		if element, err := formats.ParseElement(parsed.Base); err == nil {
			t.Shape, t.Element, t.fixedSize = Integer, element, uint64(element.Bits()/8)
		}
	}
	return t
}
