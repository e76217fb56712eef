package formats

import (
	"slices"

	"github.com/chroaring/chroaring/formats/internal/kernel"
)

// This file reads plain lists of values, which come in any order.

// readFewValues makes the count values at data[at:], of the given width in
// bytes, the view. They must be there, and be no more than a loose view holds.
func (b *Bitmap) readFewValues(data []byte, at, count, width int) int {
	values := data[at:][:count*width]
	if width < valueBytes {
		wide := b.widened[:valueBytes*count]
		for i := range count {
			le.PutUint64(wide[valueBytes*i:], valueAt(values[width*i:], width))
		}
		values = wide
	}
	if !kernel.Sort(&b.view.few, values) {
		// Only to name the value that is repeated.
		_, end := b.sortedValues(data, at, uint64(count), width)
		return end
	}
	b.view.setLoose(b.view.few[:len(values)])
	return at + count*width
}

// sortedValues returns the count values at data[at:], and their end.
func (b *Bitmap) sortedValues(data []byte, at int, count uint64, width int) ([]uint64, int) {
	if count > uint64((len(data)-at)/width) {
		return nil, b.cutOff(data, at, int(count)*width)
	}
	values := slices.Grow(b.sorted[:0], int(count))
	for i := range int(count) {
		values = append(values, valueAt(data[at+width*i:], width))
	}
	b.sorted = values
	slices.Sort(values)
	for i := 1; i < len(values); i++ {
		if values[i] == values[i-1] {
			return nil, b.fail(at, "values must be unique, but %d is repeated", values[i])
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
