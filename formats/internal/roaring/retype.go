package roaring

// Misfit returns the first member that, read with the element's sign, needs more
// than limit bits. The limit must be below the view's own width.
func (v *View) Misfit(element Element, limit int) (member uint64, found bool) {
	low, high := uint64(1)<<limit, AllOnes(v.Bits)
	if element.Signed() {
		low /= 2
		high -= low
	}
	return v.FirstIn(low, high)
}

// Resizer changes the width of signed members.
type Resizer struct {
	resized   View
	regrouped Builder // backs resized
}

// Resize returns v with each negative member extended or shortened to the given
// width, which it must fit. The result lasts until the next call.
func (r *Resizer) Resize(v *View, width int) *View {
	if _, negative := v.FirstIn(1<<(v.Bits-1), AllOnes(v.Bits)); !negative {
		return v
	}
	// Both ways, negative members stay above the rest, so the order holds.
	convert := func(member uint64) uint64 { return uint64(SignExtend(member, v.Bits)) & AllOnes(width) }
	out := &r.resized
	out.Reset()
	if v.Layout == Loose {
		values := out.Few()[:len(v.Data)]
		for at := 0; at < len(values); at += ValueBytes {
			le.PutUint64(values[at:], convert(le.Uint64(v.Data[at:])))
		}
		out.SetLoose(values)
		return out
	}
	r.regrouped.Reset(len(v.Data))
	for c := range v.Containers {
		c.Key = convert(c.Key<<16) >> 16
		r.regrouped.Add(c)
	}
	r.regrouped.Finish(out)
	return out
}
