package formats

import (
	"fmt"

	"github.com/chroaring/chroaring/formats/internal/codec"
	"github.com/chroaring/chroaring/formats/internal/fault"
)

// Decode validates blob in full and makes b a view of it. With Auto it detects
// the format. Wrappers are peeled off in either case. A blob of no bytes is
// the empty bitmap.
//
// b may alias blob, which must not change while b is in use. After an error,
// which is an [*Error] for any bad blob, b is empty.
func (b *Bitmap) Decode(blob []byte, format Format) error {
	return b.DecodeAs(blob, format, anyElement)
}

// anyElement has Decode take a state of any width.
const anyElement = ^Element(0)

// DecodeAs is [Bitmap.Decode] for a caller that knows the members' type.
// Detection then takes a small ClickHouse state with no wrapper only in that
// type's width: one that has lost trailing zeros passes for a narrower one.
func (b *Bitmap) DecodeAs(blob []byte, format Format, element Element) error {
	if format >= formatCount {
		return fmt.Errorf("%w format %v", ErrUnsupported, format)
	}
	r := &b.reader
	b.blob, r.wrappers = blob, 0
	if r.read(blob, format) {
		if format != Auto || r.format != ClickHouse {
			return nil
		}
		return b.checkStateWidth(element)
	}
	if r.readWrapped(blob, format) {
		return nil
	}
	var err error
	if len(blob) > 0 {
		err = r.explain(blob, format)
	}
	r.clear()
	return err
}

func (b *Bitmap) checkStateWidth(element Element) error {
	v := &b.reader.View
	if element == anyElement || v.Bits == element.Bits() || v.Cardinality == 0 || !codec.IsSmallState(b.blob) {
		return nil
	}
	err := b.refusal(ErrInvalid, fmt.Sprintf("the state has the size of one of %v, not of %v", element.withBits(v.Bits), element))
	err.Hint = "a FixedString may have lost or gained trailing zeros; if the state is whole, name the format 'clickhouse'"
	b.reader.clear()
	return err
}

// DecodeSpark makes b the IDs in one row of Spark's bitmap_construct_agg, which
// are Int64. The bucket is the row's bitmap_bucket_number. A bitmap of no bytes
// is empty. After an error, which is an [*Error], so is b.
func (b *Bitmap) DecodeSpark(bitmap []byte, bucket int64) error {
	r := &b.reader
	b.blob = bitmap
	r.clear()
	if len(bitmap) > 0 && codec.ReadSparkRow(&r.Reader, bitmap, bucket) == fault.Failed {
		return b.refusal(ErrInvalid, r.Rule())
	}
	return nil
}
