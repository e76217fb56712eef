package formats

import (
	"fmt"

	"github.com/chroaring/chroaring/formats/internal/codec"
	"github.com/chroaring/chroaring/formats/internal/fault"
	"github.com/chroaring/chroaring/formats/internal/wrapper"
)

// Decode validates blob in full and makes b a view of it. With Auto it detects
// the format. Wrappers are peeled off in either case. A blob of no bytes is
// the empty bitmap, and so is hex with a prefix and no digits.
//
// b may alias blob, which must not change while b is in use. After an error,
// which is an [*Error] for any bad blob, b is empty.
func (b *Bitmap) Decode(blob []byte, format Format) error {
	return b.DecodeAs(blob, format, anyElement)
}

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
		if format != Auto || r.format != ClickHouse || hasWidthOf(&r.View, blob, element) {
			return nil
		}
		r.clear()
		return resizedState(blob, element)
	}
	if r.readWrapped(blob, format) {
		return nil
	}
	var err error
	if len(blob) > 0 && !wrapper.IsEmptyHex(blob) {
		err = blameFixedString(r.explain(blob, format), blob, format, element)
	}
	r.clear()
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
