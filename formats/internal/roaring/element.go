package roaring

import "math/bits"

// Element is the integer type of the members. Bits 0 and 1 halve the width; bit
// 2 is the sign.
type Element uint8

// UInt64 is the type that takes every member as it is.
const UInt64 Element = 0

const signedElement = 4

// Bits returns the width: 8, 16, 32 or 64.
func (e Element) Bits() int { return 64 >> (e & 3) }

// Signed reports whether members can be negative.
func (e Element) Signed() bool { return e&signedElement != 0 }

// WithBits returns the type of the same sign and the given width.
func (e Element) WithBits(width int) Element {
	return e&signedElement | Element(bits.TrailingZeros(uint(64/width)))
}

// AllOnes returns the highest pattern of the given width.
func AllOnes(width int) uint64 { return ^uint64(0) >> (64 - width) }

// SignExtend reads a pattern of the given width as a signed number.
func SignExtend(member uint64, width int) int64 { return int64(member<<(64-width)) >> (64 - width) }
