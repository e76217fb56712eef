package roaring

import (
	"slices"

	"github.com/chroaring/chroaring/formats/internal/kernel"
)

// This file reads plain lists of values, which come in any order.

// ReadValues makes the count values at data[at:], of the given width in bytes, the view.
func (r *Reader) ReadValues(data []byte, at int, count uint64, width int) int {
	if count <= MaxLoose && int(count)*width <= len(data)-at {
		return r.ReadFewValues(data, at, int(count), width)
	}
	values, end := r.SortedValues(data, at, count, width)
	r.Gathered.Reset(0)
	r.Gathered.AddValues(values)
	r.Gathered.Finish(&r.View)
	return end
}

// ReadFewValues is ReadValues for at most MaxLoose values that are known to be there.
func (r *Reader) ReadFewValues(data []byte, at, count, width int) int {
	values, room := data[at:][:count*width], r.View.room()
	if width < ValueBytes {
		wide := room.widened[:ValueBytes*count]
		for i := range count {
			le.PutUint64(wide[ValueBytes*i:], valueAt(values[width*i:], width))
		}
		values = wide
	}
	if !kernel.Sort(&room.few, values) {
		// Only to name the value that is repeated.
		_, end := r.SortedValues(data, at, uint64(count), width)
		return end
	}
	r.View.SetLoose(room.few[:len(values)])
	return at + count*width
}

// SortedValues returns the count values at data[at:], and their end.
func (r *Reader) SortedValues(data []byte, at int, count uint64, width int) ([]uint64, int) {
	if count > uint64((len(data)-at)/width) {
		return nil, r.CutOff(data, at, int(count)*width)
	}
	values := slices.Grow(r.sorted[:0], int(count))
	for i := range int(count) {
		values = append(values, valueAt(data[at+width*i:], width))
	}
	r.sorted = values
	slices.Sort(values)
	for i := 1; i < len(values); i++ {
		if values[i] == values[i-1] {
			return nil, r.Fail(at, "values must be unique, but %d is repeated", values[i])
		}
	}
	return values, at + len(values)*width
}

func valueAt(data []byte, width int) uint64 {
	switch width {
	case 8:
		return le.Uint64(data)
	case 4:
		return uint64(le.Uint32(data))
	case 2:
		return uint64(le.Uint16(data))
	default:
		return uint64(data[0])
	}
}
