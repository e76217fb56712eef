package formats

import (
	"fmt"

	"github.com/chroaring/chroaring/formats/internal/codec"
	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// This file is about raw states whose size has changed. Only its size tells a
// small state's width, and a FixedString can lose or gain zeros at its end.

// anyElement has Decode take a state of any width.
const anyElement = ^Element(0)

const keepZeros = "if it comes from a FixedString, which can lose its trailing zeros, pass substring(blob, 1), less any padding"

// hasWidthOf is false for a small state, read into v, whose width is not the element's.
func hasWidthOf(v *roaring.View, state []byte, element Element) bool {
	return element == anyElement || v.Bits == element.Bits() || v.Cardinality == 0 || !codec.IsSmallState(state)
}

// resizedState refuses a small state whose size is not that of one of the element type.
func resizedState(state []byte, element Element) *Error {
	err := newError(ErrInvalid, state)
	err.Format, err.Hint = ClickHouse, keepZeros
	count, size, bits := int(state[1]), len(state)-2, codec.SmallStateBits(state)
	switch {
	case element == anyElement:
		err.Rule = fmt.Sprintf("the state's %d bytes of values are not %d different ones of any width", size, count)
	case bits == 0:
		err.Rule = fmt.Sprintf("the state has %d bytes of values, but %d of %v take %d", size, count, element, count*element.Bits()/8)
	default:
		err.Rule = fmt.Sprintf("the state has the size of one of %v or %v, not of %v", UInt64.withBits(bits), Int64.withBits(bits), element)
		err.Hint += fmt.Sprintf("; if it is whole, call the function of its own type, or name the format 'clickhouse' to read it with the sign of %v", element)
	}
	return err
}

// blameFixedString corrects the error about a blob that can be a state with too few zeros or too many.
func blameFixedString(err *Error, blob []byte, format Format, element Element) *Error {
	if err.Hint != "" || err.Wrappers != 0 || format != Auto && format != ClickHouse && format != ClickHouseSwapped {
		return err
	}
	isState := err.Format == ClickHouse || err.Format == ClickHouseSwapped
	if !codec.CouldBeResizedSmallState(blob) || !isState && err.Offset > maxChanceOffset {
		if isState && !codec.IsSmallState(blob) && StateSize(blob, UInt64) > int64(len(blob)) {
			err.Hint = keepZeros
		}
		return err
	}
	// With all its bytes, the state has a fault of its own.
	if bits := codec.SmallStateBits(blob); isState && (bits == 64 || element != anyElement && bits == element.Bits()) {
		return err
	}
	return resizedState(blob, element)
}
