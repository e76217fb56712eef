package formats

import (
	"encoding/binary"

	"github.com/chroaring/chroaring/formats/internal/kernel"
)

// The state of ClickHouse's groupBitmap (AggregateFunctionGroupBitmapData.h):
//
//	small  0, varuint count, the values at the element's width, in any order
//	large  1, varuint size, portable64 for 64-bit elements, else roaring32
//
// Neither width nor sign is stored. In the large form, negative members of
// narrower types are sign-extended to 32 bits.
const (
	smallState    = 0
	largeState    = 1
	maxSmallState = kernel.MaxFew
)

// StateSize returns the size of the ClickHouse state that starts data, without
// validating it. The size is 0 if data is too short to tell, and -1 if data
// does not start a state.
func StateSize(data []byte, element Element) int64 {
	if len(data) < 2 {
		return 0
	}
	number, used := binary.Uvarint(data[1:])
	switch {
	case used == 0:
		return 0
	case used > 0 && data[0] == smallState && number <= maxSmallState:
		return int64(1 + used + int(number)*element.Bits()>>3)
	case used > 0 && data[0] == largeState && number < 1<<62:
		return int64(1+used) + int64(number)
	default:
		return -1
	}
}

func resemblesState(data []byte) bool {
	// Only the empty small state has a zero after its first byte.
	return len(data) >= 2 && data[0] <= largeState && (data[1] != 0 || len(data) == 2)
}

// readState takes all of data, since only its length tells the element's width.
func readState(b *Bitmap, data []byte) int {
	if len(data) < 2 {
		return b.cutOff(data, 0, 2)
	}
	switch data[0] {
	case smallState:
		return b.readSmallState(data)
	case largeState:
		return b.readLargeState(data)
	default:
		return b.fail(0, "a state starts with 0 or 1, not %d", uint64(data[0]))
	}
}

// isWideSmallState reports whether data is laid out as a small state of 64-bit values.
func isWideSmallState(data []byte) bool {
	return len(data) >= 2 && data[0] == smallState && data[1] <= maxSmallState && len(data) == 2+valueBytes*int(data[1])
}

func (b *Bitmap) readSmallState(data []byte) int {
	count, size := int(data[1]), len(data)-2
	if count > maxSmallState {
		return b.fail(1, "a small state holds at most 32 values, but this declares %d", uint64(count))
	}
	for width := valueBytes; width > 0; width /= 2 {
		if size == width*count {
			b.view.bits = 8 * width
			return b.readFewValues(data, 2, count, width)
		}
	}
	return b.fail(2, "%d values of any width do not make %d bytes", uint64(count), uint64(size))
}

func (b *Bitmap) readLargeState(data []byte) int {
	size, used := binary.Uvarint(data[1:])
	if used <= 0 || size == 0 {
		return b.fail(1, "the state's size is not a positive varuint")
	}
	// The payload goes before its size, so that a cut-off state counts as the
	// reading that got furthest.
	start, end := 1+used, failed
	if hasCookie(data, start) {
		b.view.bits = 32
		end = b.readBare(data, start)
	}
	if !hasCookie(data, start) || end != len(data) && resemblesPortable64(data[start:]) {
		b.view.reset()
		end = b.readPortable64At(data, start)
	}
	switch {
	case end == failed:
		return failed
	case uint64(end-start) != size:
		return b.fail(end, "the state declares %d bytes but its bitmap takes %d", size, uint64(end-start))
	case end != len(data):
		return b.fail(end, "a state takes no padding, but %d bytes follow it", uint64(len(data)-end))
	}
	return end
}

func writeState(w *Writer, v *view, element Element) {
	if v.cardinality > maxSmallState {
		w.writeLargeState(v, element)
		return
	}
	values := v.values()
	out := w.reserve(2 + len(values))
	out[0], out[1] = smallState, byte(v.cardinality)
	if element == UInt64 {
		w.commit(2 + copy(out[2:], values))
	} else {
		w.commit(2 + putElements(out[2:], values, element))
	}
}

// putElements writes values at the element's width and in its order, which has
// the negative ones first. It returns their size, but dst must be as long as values.
func putElements(dst, values []byte, element Element) (size int) {
	negative := len(values)
	for element.Signed() && negative > 0 && le.Uint64(values[negative-valueBytes:])>>(element.Bits()-1) != 0 {
		negative -= valueBytes
	}
	for _, part := range [2][]byte{values[negative:], values[:negative]} {
		for ; len(part) >= valueBytes; part = part[valueBytes:] {
			// The next value overwrites the excess.
			le.PutUint64(dst[size:size+valueBytes], le.Uint64(part))
			size += element.Bits() >> 3
		}
	}
	return size
}

func (w *Writer) writeLargeState(v *view, element Element) {
	prefix := append(make([]byte, 0, 32), largeState)
	if element.Bits() < 64 {
		w.writeBare(v, binary.AppendUvarint(prefix, uint64(len(v.onlyBucket()))))
		return
	}
	prefix = binary.AppendUvarint(prefix, uint64(portableHeaderBytes+v.recordBytes()))
	w.writeBuckets(le.AppendUint64(prefix, uint64(v.buckets)), v, littleBuckets)
}
