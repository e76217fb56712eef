package formats

// Accepts is Decode with detection, less the cost of explaining a refusal.
func Accepts(b *Bitmap, blob []byte) bool { return b.reader.accepts(blob, Auto) }

// Readings returns the detectable formats in which data is valid, tried one by
// one, and those that the quick test of its first bytes lets through.
func Readings(data []byte) (valid, proposed uint16) {
	return uint16(new(reader).readings(data, detectable)), uint16(candidates(data) & resembled(data))
}

// DetectAmong runs detection as if only the given formats were detectable.
func DetectAmong(data []byte, first, second Format) (accepted bool, rule string) {
	r, set, err := new(reader), formatSet(1<<first|1<<second), new(Error)
	r.blameFurthestReading(err, data, set, true)
	return r.readOneOf(data, set), err.Rule
}
