package roaring

// carving cuts containers into ranges of fewer than 16 bits.
type carving struct {
	lows []byte // the members of a bitset or of runs, as an array
	body []byte // of a part that is no stretch of an array
}

// each yields each range that has members, with a container of those, which lasts until yield returns.
func (cv *carving) each(v *View, bits uint, yield func(number uint64, part Container) bool) {
	for c := range v.Containers {
		var more bool
		switch c.Kind {
		case Array:
			more = cv.eachOfArray(c.Key, c.Body, bits, yield)
		case Bitset:
			cv.lows = appendAsArray(cv.lows[:0], c)
			more = cv.eachOfArray(c.Key, cv.lows, bits, yield)
		default:
			more = cv.eachOfRuns(c, bits, yield)
		}
		if !more {
			return
		}
	}
}

func rangeOf(key uint64, low int, bits uint) uint64 {
	return (key<<containerBits | uint64(low)) >> bits
}

func (cv *carving) eachOfArray(key uint64, lows []byte, bits uint, yield func(uint64, Container) bool) bool {
	for len(lows) > 0 {
		first, size := le.Uint16(lows), 2
		for size < len(lows) && le.Uint16(lows[size:])>>bits == first>>bits {
			size += 2
		}
		if !yield(rangeOf(key, int(first), bits), cv.holding(key, lows[:size])) {
			return false
		}
		lows = lows[size:]
	}
	return true
}

var emptyBitset [BitsetBytes]byte

// holding returns an array of the members, or a bitset if they are too many.
func (cv *carving) holding(key uint64, lows []byte) Container {
	part := Container{key, Array, len(lows) / 2, lows}
	if part.Cardinality > MaxArray {
		cv.body = append(cv.body[:0], emptyBitset[:]...)
		for member := range part.Members {
			cv.body[uint16(member)>>3] |= 1 << (member & 7)
		}
		part.Kind, part.Body = Bitset, cv.body
	}
	return part
}

// eachOfRuns keeps runs as runs, since a few bytes of them can fill a bitset.
func (cv *carving) eachOfRuns(c Container, bits uint, yield func(uint64, Container) bool) bool {
	done := 0 // every lower member has been yielded
	for at := 2; at < len(c.Body); {
		start, _ := runAt(c.Body, at)
		start = max(start, done)
		end := start | (1<<bits - 1)
		part := Container{Key: c.Key, Kind: Runs, Body: append(cv.body[:0], 0, 0)}
		for ; at < len(c.Body); at += 4 {
			first, last := runAt(c.Body, at)
			if from, to := max(first, start), min(last, end); from <= to {
				part.Body = le.AppendUint32(part.Body, uint32(to-from)<<16|uint32(from))
				part.Cardinality += to - from + 1
			}
			if last > end {
				break
			}
		}
		le.PutUint16(part.Body, uint16(len(part.Body)/4))
		cv.body, done = part.Body, end+1
		// Some readers refuse runs that are not the smallest form.
		if len(part.Body) >= min(2*part.Cardinality, BitsetBytes) {
			cv.lows = appendAsArray(cv.lows[:0], part)
			part = cv.holding(c.Key, cv.lows)
		}
		if !yield(rangeOf(c.Key, start, bits), part) {
			return false
		}
	}
	return true
}
