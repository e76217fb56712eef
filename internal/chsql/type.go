package chsql

import (
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/lazy"
)

// Type is a column's type, taken apart.
type Type struct {
	// Base is the type without Nullable, LowCardinality and SimpleAggregateFunction.
	Base      string
	Family    string   // Base without its brackets
	Params    []string // what is in those
	Nullable  bool
	Aggregate string   // the function of a SimpleAggregateFunction
	Elements  []Type   // of an Array, Map or Tuple
	Fields    []string // of a Tuple with names

	text string
}

// ParseType reads a type as the server prints it.
func ParseType(text string) Type {
	t := Type{text: text, Base: text}
	for {
		call, _, err := CutCall(t.Base)
		if t.Family, t.Params = call.Name, call.Args; err != nil {
			t.Family = t.Base
		}
		if len(t.Params) == 0 || !slices.Contains([]string{"Nullable", "LowCardinality", "SimpleAggregateFunction"}, t.Family) {
			break
		}
		t.Base, t.Nullable = t.Params[len(t.Params)-1], t.Nullable || t.Family == "Nullable"
		if t.Family == "SimpleAggregateFunction" {
			t.Aggregate = t.Params[0]
		}
	}
	if t.IsNested() {
		for _, param := range t.Params {
			if _, field, rest := cutToken(param); strings.HasPrefix(rest, " ") {
				t.Fields, param = append(t.Fields, Word(field)), strings.TrimSpace(rest)
			}
			t.Elements = append(t.Elements, ParseType(param))
		}
	}
	return t
}

func (t Type) String() string { return t.text }

// NotNull returns the type without its wrappers.
func (t Type) NotNull() Type { return ParseType(t.Base) }

// OrNull returns the base type, made Nullable if it can be.
func (t Type) OrNull() Type {
	if t.IsNested() || slices.Contains([]string{"AggregateFunction", "Dynamic", "Variant", "JSON"}, t.Family) {
		return t.NotNull()
	}
	return ParseType("Nullable(" + t.Base + ")")
}

// Rebuilt returns a nested type with other elements.
func (t Type) Rebuilt(element func(i int) Type) Type {
	params := make([]string, len(t.Elements))
	for i := range params {
		if params[i] = element(i).String(); i < len(t.Fields) {
			params[i] = Name(t.Fields[i]) + " " + params[i]
		}
	}
	return ParseType(Call{t.Family, params}.String())
}

// WithLeaves returns the type with each scalar in it changed.
func (t Type) WithLeaves(change func(Type) Type) Type {
	if !t.IsNested() {
		return change(t)
	}
	return t.Rebuilt(func(i int) Type { return t.Elements[i].WithLeaves(change) })
}

var integerFamily = lazy.Regexp(`^U?Int\d+$`)

// IsInteger is true for UInt8 to UInt256 and Int8 to Int256.
func (t Type) IsInteger() bool { return integerFamily().MatchString(t.Family) }

// IsFloat is true for Float32 and Float64.
func (t Type) IsFloat() bool { return strings.HasPrefix(t.Family, "Float") }

// IsNumber is true for integers, floats and decimals.
func (t Type) IsNumber() bool { return t.IsInteger() || t.IsFloat() || t.Family == "Decimal" }

// IsText is true for String and FixedString.
func (t Type) IsText() bool { return t.Family == "String" || t.Family == "FixedString" }

// IsDay is true for Date and Date32.
func (t Type) IsDay() bool { return t.Family == "Date" || t.Family == "Date32" }

// IsTime is true for DateTime and DateTime64.
func (t Type) IsTime() bool { return strings.HasPrefix(t.Family, "DateTime") }

// IsEnum is true for Enum8 and Enum16.
func (t Type) IsEnum() bool { return strings.HasPrefix(t.Family, "Enum") }

// IsNested is true for Array, Map and Tuple.
func (t Type) IsNested() bool { return t.Family == "Array" || t.Family == "Map" || t.Family == "Tuple" }

// Zone returns the first time zone that the type names, or "".
func (t Type) Zone() string {
	for _, element := range t.Elements {
		if zone := element.Zone(); zone != "" {
			return zone
		}
	}
	if t.IsTime() && len(t.Params) > 0 {
		if zone, named := Literal(t.Params[len(t.Params)-1]); named {
			return zone
		}
	}
	return ""
}

var anyBitmap = lazy.Regexp(`^AggregateFunction\((\d+, )?groupBitmap`)

// IsBitmap is true for the state of groupBitmap, or of groupBitmapOr and its like.
func (t Type) IsBitmap() bool { return anyBitmap().MatchString(t.Base) }
