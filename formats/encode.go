package formats

import (
	"fmt"

	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// Encode writes the bitmap to w in canonical form: buckets in unsigned order
// and none empty. It reads the members as the given element type. If one does
// not fit that type or the format, it writes nothing and returns an [*Error].
func (b *Bitmap) Encode(w *Writer, format Format, element Element) error {
	if !format.Writable() || element > Int8 {
		return fmt.Errorf("%w: cannot write %v", ErrUnsupported, format)
	}
	c, v := &codecs[format], &b.reader.View
	if element != UInt64 || c.Only32 {
		width := 64
		if c.Only32 || c.Typed && element.Bits() < 64 {
			width = 32
		}
		var err error
		if v, err = b.retype(element, width); err != nil {
			return err
		}
	}
	w.buffer.LengthPrefix = w.LengthPrefix
	c.Write(&w.buffer, v, roaring.Element(element))
	return w.buffer.Err()
}

// Append is [Bitmap.Encode] onto the end of dst, which must not overlap the blob.
// It may use a few hundred bytes more of dst's capacity than the result takes.
func (b *Bitmap) Append(dst []byte, format Format, element Element) (_ []byte, err error) {
	b.appender.buffer.Bytes = dst
	err = b.Encode(&b.appender, format, element)
	return b.appender.buffer.Bytes, err
}

// Digest returns a hash of the members, read as the given element type. It
// depends on nothing else: not on the format, nor on the kinds of container.
// It takes time in proportion to the blob's size, and is not cryptographic.
// It fails, as [Bitmap.Encode] would, if a member does not fit.
func (b *Bitmap) Digest(element Element) (uint64, error) {
	v, err := b.retype(element, 64)
	if err != nil {
		return 0, err
	}
	return v.Digest(), nil
}

// retype returns the members as bit patterns of the given width, having checked
// that they fit both that width and the element type. For an unsigned type the
// patterns are the same numbers. For a signed one, a negative member is
// extended or shortened from the width of its source.
func (b *Bitmap) retype(element Element, width int) (*roaring.View, error) {
	v := &b.reader.View
	if v.Cardinality == 0 {
		return v, nil
	}
	if limit := min(element.Bits(), width); limit < v.Bits {
		if member, found := v.Misfit(roaring.Element(element), limit); found {
			return nil, b.rangeError(member, element, limit)
		}
	}
	if !element.Signed() || width == v.Bits {
		return v, nil
	}
	return b.resizer.Resize(v, width), nil
}

func (b *Bitmap) rangeError(member uint64, element Element, limit int) error {
	var shown any = member
	if element.Signed() {
		shown = roaring.SignExtend(member, b.reader.View.Bits)
	}
	target := element.String()
	if limit < element.Bits() {
		target = "roaring32, which holds this type as " + element.withBits(limit).String()
	}
	return b.refusal(ErrRange, fmt.Sprintf("member %d does not fit %s", shown, target))
}
