package codec

import (
	"bytes"
	"encoding/binary"

	"github.com/chroaring/chroaring/formats/internal/fault"
	"github.com/chroaring/chroaring/formats/internal/output"
	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// ClickHouse is the state of ClickHouse's groupBitmap (AggregateFunctionGroupBitmapData.h):
//
//	small  0, varuint count, the values at the element's width, in any order
//	large  1, varuint size, portable64 for 64-bit elements, else roaring32
//
// Neither width nor sign is stored. In the large form, negative members of
// narrower types are sign-extended to 32 bits.
var ClickHouse = Codec{
	Name: "clickhouse", Write: writeState, Typed: true,
	Read: func(r *roaring.Reader, data []byte) int { return readState(r, data, false) },
	Starts: []Start{
		{Bytes: "00 01-FF"},
		{Bytes: "00 00", AtMost: 2},
		// A short large state goes on with a cookie or a count, which is 0 only
		// if it is empty. That tells it from art64.
		{Bytes: "01 01-7F 01-FF"},
		{Bytes: "01 08", AtMost: 10},
		{Bytes: "01 80-FF"},
	},
	Swapped: &Swap{ClickHouseSwapped.Name, "ClickHouseBitmap 0.3.2 to 0.4.0"},
}

// ClickHouseSwapped is the same with BE bucket keys in a large 64-bit state.
var ClickHouseSwapped = Codec{
	Name: "clickhouse-swapped", Unswapped: "clickhouse",
	Read: func(r *roaring.Reader, data []byte) int { return readState(r, data, true) },
}

const (
	smallState    = 0
	largeState    = 1
	maxSmallState = roaring.MaxLoose
)

// StateSize returns the size that the state at the start of data declares: 0 if
// data is too short to tell, and -1 if it starts no state.
func StateSize(data []byte, element roaring.Element) int64 {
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

// IsSmallState reports whether a state is in the small form.
func IsSmallState(state []byte) bool { return state[0] == smallState }

// CouldBeResizedSmallState reports whether data is a small state of some width,
// if zeros are added at its end or taken away.
func CouldBeResizedSmallState(data []byte) bool {
	if len(data) < 2 || data[0] != smallState || data[1] == 0 || data[1] > maxSmallState {
		return false
	}
	// Values differ, so only one can be all zeros.
	count, size := int(data[1]), len(bytes.TrimRight(data[2:], "\x00"))
	return count-1 <= size && size <= roaring.ValueBytes*count
}

// SmallStateBits returns the width of values that fill a small state, or 0 if there is none.
func SmallStateBits(state []byte) int {
	for width := roaring.ValueBytes; width > 0; width /= 2 {
		if len(state)-2 == width*int(state[1]) {
			return 8 * width
		}
	}
	return 0
}

// readState takes all of data, since only its length tells the element's width.
func readState(r *roaring.Reader, data []byte, swapped bool) int {
	if len(data) < 2 {
		return r.CutOff(data, 0, 2)
	}
	switch data[0] {
	case smallState:
		return readSmallState(r, data)
	case largeState:
		return readLargeState(r, data, swapped)
	default:
		return r.Fail(0, "a state starts with 0 or 1, not %d", uint64(data[0]))
	}
}

// IsWideSmallState reports whether data is laid out as a small state of 64-bit values.
func IsWideSmallState(data []byte) bool {
	return len(data) >= 2 && len(data) == 2+roaring.ValueBytes*int(data[1]) && data[0] == smallState && data[1] <= maxSmallState
}

func readSmallState(r *roaring.Reader, data []byte) int {
	count, size := int(data[1]), len(data)-2
	if count > maxSmallState {
		return r.Fail(1, "a small state holds at most 32 values, but this declares %d", uint64(count))
	}
	if bits := SmallStateBits(data); bits > 0 {
		r.View.Bits = bits
		return r.ReadFewValues(data, 2, count, bits>>3)
	}
	return r.Fail(2, "%d values of any width do not make %d bytes", uint64(count), uint64(size))
}

func readLargeState(r *roaring.Reader, data []byte, swapped bool) int {
	size, used := binary.Uvarint(data[1:])
	if used <= 0 || size == 0 {
		return r.Fail(1, "the state's size is not a positive varuint")
	}
	// The payload goes before its size, so that a cut-off state counts as the
	// reading that got furthest.
	start, end := 1+used, fault.Failed
	if roaring.HasCookie(data, start) {
		r.View.Bits = 32
		end = r.ReadBare(data, start)
	}
	// A count of 12346 or 12347 buckets looks like a cookie.
	if !roaring.HasCookie(data, start) || end != len(data) && roaring.HasCookie(data, start+PortableHeaderBytes+roaring.KeyBytes) && le.Uint32(data[start+4:]) == 0 {
		r.View.Reset()
		end = readPortable64At(r, data, start, swapped)
	}
	switch {
	case end == fault.Failed:
		return fault.Failed
	case uint64(end-start) != size:
		return r.Fail(end, "the state declares %d bytes but its bitmap takes %d", size, uint64(end-start))
	case end != len(data):
		return r.Fail(end, "a state takes no padding, but %d bytes follow it", uint64(len(data)-end))
	}
	return end
}

func writeState(w *output.Buffer, v *roaring.View, element roaring.Element) {
	if v.Cardinality > maxSmallState {
		writeLargeState(w, v, element)
		return
	}
	values := v.Values()
	out := w.Reserve(2 + len(values))
	out[0], out[1] = smallState, byte(v.Cardinality)
	if element == roaring.UInt64 {
		w.Commit(2 + copy(out[2:], values))
	} else {
		w.Commit(2 + putElements(out[2:], values, element))
	}
}

// putElements writes values at the element's width and in its order, which has
// the negative ones first. It returns their size, but dst must be as long as values.
func putElements(dst, values []byte, element roaring.Element) (size int) {
	negative := len(values)
	for element.Signed() && negative > 0 && le.Uint64(values[negative-roaring.ValueBytes:])>>(element.Bits()-1) != 0 {
		negative -= roaring.ValueBytes
	}
	for _, part := range [2][]byte{values[negative:], values[:negative]} {
		for ; len(part) >= roaring.ValueBytes; part = part[roaring.ValueBytes:] {
			// The next value overwrites the excess.
			le.PutUint64(dst[size:size+roaring.ValueBytes], le.Uint64(part))
			size += element.Bits() >> 3
		}
	}
	return size
}

func writeLargeState(w *output.Buffer, v *roaring.View, element roaring.Element) {
	prefix := append(make([]byte, 0, 32), largeState)
	if element.Bits() < 64 {
		v.WriteBare(w, binary.AppendUvarint(prefix, uint64(len(v.OnlyBucket()))))
		return
	}
	prefix = binary.AppendUvarint(prefix, uint64(PortableHeaderBytes+v.RecordBytes()))
	v.WriteBuckets(w, le.AppendUint64(prefix, uint64(v.Buckets)), roaring.LittleBuckets)
}
