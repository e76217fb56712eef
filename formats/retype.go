package formats

import "fmt"

// retype returns the members as bit patterns of the given width, having checked
// that they fit both that width and the element type. For an unsigned type the
// patterns are the same numbers. For a signed one, a negative member is
// extended or shortened from the width of its source.
func (b *Bitmap) retype(element Element, width int) (*view, error) {
	v := &b.view
	if v.cardinality == 0 {
		return v, nil
	}
	if limit := min(element.Bits(), width); limit < v.bits {
		if err := b.checkFit(element, limit); err != nil {
			return nil, err
		}
	}
	if !element.Signed() || width == v.bits {
		return v, nil
	}
	if _, negative := v.firstIn(1<<(v.bits-1), allOnes(v.bits)); !negative {
		return v, nil
	}
	// Both ways, negative members stay above the rest, so the order holds.
	convert := func(member uint64) uint64 { return uint64(signExtend(member, v.bits)) & allOnes(width) }
	out := &b.retyped
	out.reset()
	if v.layout == loose {
		values := out.few[:len(v.data)]
		for at := 0; at < len(values); at += valueBytes {
			le.PutUint64(values[at:], convert(le.Uint64(v.data[at:])))
		}
		out.setLoose(values)
		return out, nil
	}
	b.regrouped.reset(len(v.data))
	for c := range v.containers {
		c.key = convert(c.key<<16) >> 16
		b.regrouped.add(c)
	}
	b.regrouped.finish(out)
	return out, nil
}

// checkFit refuses the first member that needs more than limit bits.
func (b *Bitmap) checkFit(element Element, limit int) error {
	v := &b.view
	low, high := uint64(1)<<limit, allOnes(v.bits)
	if element.Signed() {
		low /= 2
		high -= low
	}
	member, found := v.firstIn(low, high)
	if !found {
		return nil
	}
	var shown any = member
	if element.Signed() {
		shown = signExtend(member, v.bits)
	}
	target := element.String()
	if limit < element.Bits() {
		target = "roaring32, which holds this type as " + (element + UInt32 - UInt64).String()
	}
	return b.newError(ErrRange, fmt.Sprintf("member %d does not fit %s", shown, target))
}

func allOnes(bits int) uint64 { return ^uint64(0) >> (64 - bits) }

func signExtend(member uint64, bits int) int64 { return int64(member<<(64-bits)) >> (64 - bits) }
