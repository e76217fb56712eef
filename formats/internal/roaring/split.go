package roaring

// The widths of what a container and a bucket hold.
const (
	containerBits = 16
	bucketBits    = 32
)

// Splitter cuts a view into pieces: the members that agree in member >> bits,
// which is the piece's range. bits is at most 64.
type Splitter struct {
	piece   View
	framed  Builder // backs piece
	carving carving
}

// Count returns the number of pieces. It may stop once that is over limit.
func (s *Splitter) Count(v *View, bits uint, limit int) (count int) {
	var previous uint64
	see := func(member uint64) {
		if count == 0 || member>>bits != previous {
			count++
		}
		previous = member >> bits
	}
	switch {
	case v.Layout == Loose:
		for values := v.Data; len(values) >= ValueBytes; values = values[ValueBytes:] {
			see(le.Uint64(values))
		}
	case bits >= bucketBits:
		for key := range v.eachBucket {
			see(uint64(key) << bucketBits)
		}
	case bits >= containerBits:
		for key, roaring32 := range v.eachBucket {
			for entries := directoryOf(roaring32); len(entries) >= 4; entries = entries[4:] {
				see(uint64(key)<<bucketBits | uint64(le.Uint16(entries))<<containerBits)
			}
		}
	default:
		s.carving.each(v, bits, func(uint64, Container) bool {
			count++
			return count <= limit
		})
	}
	return count
}

// Each calls visit with each range and its piece, ascending. A piece lasts until visit returns.
func (s *Splitter) Each(v *View, bits uint, visit func(number uint64, piece *View)) {
	switch {
	case v.Cardinality == 0:
	case v.Layout == Loose:
		s.eachOfValues(v.Data, bits, visit)
	case bits == 64 || bits >= bucketBits && v.Layout == Bare:
		visit(0, v)
	case bits >= bucketBits:
		// Keys from 2^31, which may be stored first, share no range with lower ones.
		for _, records := range v.records() {
			s.eachOfRecords(v, records, bits-bucketBits, visit)
		}
	case bits >= containerBits:
		s.eachOfContainers(v, bits-containerBits, visit)
	default:
		s.carving.each(v, bits, func(number uint64, c Container) bool {
			s.framed.Reset(0)
			s.framed.Add(c)
			visit(number, s.finish())
			return true
		})
	}
}

func (s *Splitter) eachOfValues(values []byte, bits uint, visit func(uint64, *View)) {
	for len(values) > 0 {
		var piece []byte
		piece, values = CutRange(values, bits)
		s.piece.SetLoose(piece)
		visit(le.Uint64(piece)>>bits, &s.piece)
	}
}

// CutRange returns the loose values in the range of the first, and the rest.
func CutRange(values []byte, bits uint) (piece, rest []byte) {
	number, size := le.Uint64(values)>>bits, ValueBytes
	for size < len(values) && le.Uint64(values[size:])>>bits == number {
		size += ValueBytes
	}
	return values[:size], values[size:]
}

// eachOfRecords makes each piece a stretch of the view's own records.
func (s *Splitter) eachOfRecords(v *View, records []byte, keyBits uint, visit func(uint64, *View)) {
	for piece := &s.piece; len(records) > 0; {
		piece.Reset()
		number, size := v.Layout.key(records)>>keyBits, 0
		for size < len(records) && v.Layout.key(records[size:])>>keyBits == number {
			cardinality := cardinalityOf(records[size+KeyBytes:])
			if piece.Cardinality += cardinality; cardinality > 0 {
				piece.Buckets++
			} else {
				piece.emptyBuckets++
			}
			size += v.recordSize(records[size:])
		}
		if piece.Layout, piece.Data, records = v.Layout, records[:size], records[size:]; piece.Buckets > 0 {
			visit(uint64(number), piece)
		}
	}
}

// eachOfContainers puts new framing round the view's own containers.
func (s *Splitter) eachOfContainers(v *View, keyBits uint, visit func(uint64, *View)) {
	var number uint64
	s.framed.Reset(0)
	for c := range v.Containers {
		if c.Key>>keyBits != number && s.framed.cardinality > 0 {
			visit(number, s.finish())
			s.framed.Reset(0)
		}
		number = c.Key >> keyBits
		s.framed.Add(c)
	}
	visit(number, s.finish())
}

func (s *Splitter) finish() *View {
	s.framed.Finish(&s.piece)
	return &s.piece
}

// directoryOf returns the entries of the validated roaring32 that starts data.
func directoryOf(data []byte) []byte {
	h := parseHeader(le.Uint64(data))
	return data[h.directory:h.offsets()]
}

func cardinalityOf(data []byte) (cardinality uint64) {
	for entries := directoryOf(data); len(entries) >= 4; entries = entries[4:] {
		cardinality += uint64(le.Uint16(entries[2:])) + 1
	}
	return cardinality
}
