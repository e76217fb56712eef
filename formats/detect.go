package formats

// detect reads data, with no wrapper but padding, in the one format that fits.
func (r *reader) detect(data []byte) bool {
	set := candidates(data)
	if set.several() {
		if set = confirmed(data, set); set.several() {
			return r.readOneOf(data, set) && !r.keysLookSwapped()
		}
	}
	return set != 0 && r.readAs(data, set.first(), true) && !r.keysLookSwapped()
}

// confirmed drops the formats whose second test data fails.
func confirmed(data []byte, set formatSet) formatSet {
	for rest := set; rest != 0; rest &= rest - 1 {
		if confirm := codecs[rest.first()].Confirm; confirm != nil && !confirm(data) {
			set &^= rest & -rest
		}
	}
	return set
}

// readOneOf reads data if it is valid in exactly one format of the set.
func (r *reader) readOneOf(data []byte, set formatSet) bool {
	valid := r.readings(data, set)
	if valid == 0 || valid.several() {
		return false
	}
	// The view is that of the format tried last.
	return r.format == valid.first() || r.readAs(data, valid.first(), true)
}

// readings returns the formats of the set in which data is valid. It tries the
// commonest last.
func (r *reader) readings(data []byte, set formatSet) (valid formatSet) {
	for format := formatCount - 1; format > Auto; format-- {
		if set.has(format) && r.readAs(data, format, true) {
			valid |= 1 << format
		}
	}
	return valid
}
