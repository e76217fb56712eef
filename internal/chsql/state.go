package chsql

import (
	"github.com/chroaring/chroaring/internal/lazy"
)

// StateLayout says what a bitmap state holds, and which byte comes before the bitmap.
type StateLayout struct {
	Element string
	// NullFlag is 1, or else 0 with no bitmap after it if the aggregate saw only
	// NULLs (AggregateFunctionNull.h).
	NullFlag bool
	// InitFlag is the digit 1, or 0 if the aggregate saw no row. Version 1 of
	// groupBitmapOr and its like writes it (AggregateFunctionGroupBitmap.cpp).
	InitFlag bool
}

// -If and -Array leave a state's bytes alone. Other combinators, such as -OrNull, do not.
var bitmapAggregate = lazy.Regexp(`^groupBitmap(And|Or|Xor)?(Array)?(?:If)?$`)

// StateLayout reports false for a type that is no bitmap state of a known layout.
func (t Type) StateLayout() (StateLayout, bool) {
	params, version := t.Params, "0"
	if len(params) > 0 && (params[0] == "0" || params[0] == "1") {
		version, params = params[0], params[1:]
	}
	if t.Family != "AggregateFunction" || len(params) < 2 {
		return StateLayout{}, false
	}
	match, argument := bitmapAggregate().FindStringSubmatch(params[0]), ParseType(params[1])
	if match == nil {
		return StateLayout{}, false
	}
	combinesBitmaps, takesArrays := match[1] != "", match[2] != ""
	if takesArrays && len(argument.Elements) == 1 {
		argument = argument.Elements[0]
	}
	if combinesBitmaps {
		inner, known := argument.StateLayout()
		return StateLayout{Element: inner.Element, InitFlag: version == "1"}, known
	}
	return StateLayout{Element: argument.Base, NullFlag: argument.Nullable}, argument.IsInteger()
}
