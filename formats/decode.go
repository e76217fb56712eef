package formats

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// DecodeAs is [Bitmap.Decode] for a caller that knows the members' type.
// Detection then takes a small ClickHouse state with no wrapper only in that
// type's width: one that has lost trailing zeros passes for a narrower one.
func (b *Bitmap) DecodeAs(blob []byte, format Format, element Element) error {
	err := b.Decode(blob, format)
	if err != nil || b.format != ClickHouse || format != Auto || b.wrappers != 0 ||
		blob[0] != smallState || b.view.cardinality == 0 || b.view.bits == element.Bits() {
		return err
	}
	found := element&Int64 | Element(bits.TrailingZeros(uint(64/b.view.bits)))
	refusal := b.newError(ErrInvalid, fmt.Sprintf("the state has the size of one of %v, not of %v", found, element))
	refusal.Hint = "a FixedString may have lost or gained trailing zeros; if the state is whole, name the format 'clickhouse'"
	b.view.reset()
	b.format = Auto
	return refusal
}

// DecodeSpark makes b the IDs in one row of Spark's bitmap_construct_agg, as
// Int64 members. A bitmap of no bytes is empty.
func (b *Bitmap) DecodeSpark(bitmap []byte, bucket int64) error {
	const rowBytes, rowBits = 4096, 32768
	b.blob, b.format, b.wrappers = bitmap, Auto, 0
	b.view.reset()
	if len(bitmap) != rowBytes && len(bitmap) != 0 {
		return b.newError(ErrInvalid, "bitmap_construct_agg writes 4096 bytes")
	}
	var ids []uint64
	for position := range int64(8 * len(bitmap)) {
		if bitmap[position/8]>>(position%8)&1 == 0 {
			continue
		}
		id := bucket*rowBits - position
		if bucket > 0 {
			id = (bucket-1)*rowBits + position + 1
		}
		if bucket > 1<<48 || bucket < math.MinInt64/rowBits || id > 0 != (bucket > 0) {
			return b.newError(ErrInvalid, fmt.Sprintf("bucket %d holds an ID that does not fit Int64", bucket))
		}
		ids = append(ids, uint64(id))
	}
	slices.Sort(ids)
	b.gathered.reset(0)
	b.gatherValues(ids)
	b.gathered.finish(&b.view)
	return nil
}

// SuspectKeys returns one line that names both readings, if the bitmap was read
// as clickhouse, doris or starrocks and its bucket keys look byte-swapped.
// Otherwise it returns "".
func (b *Bitmap) SuspectKeys() string {
	if b.format < ClickHouse {
		return ""
	}
	var highest uint32
	for key := range b.view.eachBucket {
		if highest = key; uint16(key) != 0 {
			return ""
		}
	}
	if highest == 0 {
		return ""
	}
	member, _ := b.view.firstIn(1<<32, allOnes(64))
	return fmt.Sprintf("the bucket keys look byte-swapped: member %d as '%v' is %d as '%v-swapped'",
		member, b.format, uint64(bits.ReverseBytes32(uint32(member>>32)))<<32|member&allOnes(32), min(b.format, Doris))
}
