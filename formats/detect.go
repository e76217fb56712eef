package formats

// detect reads data, with no wrapper but padding, in the one format that fits.
func (r *reader) detect(data []byte) bool {
	set := candidates(data)
	var found bool
	if set.several() {
		found = r.readOneOf(data, set)
	} else {
		found = set != 0 && r.readAs(data, set.first(), true)
	}
	// This is keysLookSwapped, which is too large to be inlined.
	return found && (codecs[r.format].Swapped == nil || !r.View.KeysLookSwapped())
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
