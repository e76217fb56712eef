package roaring

import (
	"github.com/chroaring/chroaring/formats/internal/fault"
	"github.com/chroaring/chroaring/formats/internal/kernel"
)

// CheckRoaring32 validates the roaring32 at data[start:], adds its cardinality
// to the view's and returns its end.
func (r *Reader) CheckRoaring32(data []byte, start int) int {
	roaring32 := data[start:]
	if len(roaring32) < emptyRoaring32Bytes {
		return r.CutOff(data, start, emptyRoaring32Bytes)
	}
	first := le.Uint64(roaring32)
	if uint32(first) != cookieNoRuns && uint16(first) != cookieRuns {
		return r.Fail(start, "expected the Roaring cookie 3A30 or 3B30, found %08X", uint64(be.Uint32(roaring32)))
	}
	if uint32(first) == cookieNoRuns && first>>32 > maxContainers {
		return r.Fail(start+4, "a bitmap has at most 65536 containers, but this declares %d", first>>32)
	}
	h := parseHeader(first)
	if len(roaring32) < h.bodies {
		return r.CutOff(data, start, h.bodies)
	}
	if !h.hasRuns {
		if size, cardinality := checkArrays(roaring32, h.count); size != fault.Failed {
			r.View.Cardinality += uint64(cardinality)
			return start + size
		}
	}
	return r.checkContainers(data, start, h)
}

// checkContainers validates containers one at a time, and names any fault.
func (r *Reader) checkContainers(data []byte, start int, h header) int {
	roaring32 := data[start:]
	at, previous, sawRuns := start+h.bodies, -1, false
	for i := range h.count {
		key, k, cardinality := h.entry(roaring32, i)
		if int(key) <= previous {
			return r.Fail(start+h.directory+4*i, "container keys must strictly ascend, but %d follows %d", uint64(key), uint64(previous))
		}
		if h.hasOffsets() {
			if offset := le.Uint32(roaring32[h.offsets()+4*i:]); int(offset) != at-start {
				return r.Fail(start+h.offsets()+4*i, "the offset table puts a container at %d, but it is at %d", uint64(offset), uint64(at-start))
			}
		}
		if at = r.CheckBody(data, at, k, cardinality); at == fault.Failed {
			return fault.Failed
		}
		previous, sawRuns = int(key), sawRuns || k == Runs
		r.View.Cardinality += uint64(cardinality)
	}
	// CRoaring steps to the next bucket by the size that it would have written,
	// so ClickHouse would lose its place after a header of the wrong kind.
	if h.hasRuns && !sawRuns {
		return r.Fail(start, "the cookie 3B30 promises a run container, but none is flagged")
	}
	return at
}

// checkArrays validates, in bulk, a roaring32 without runs if it holds only
// arrays. It returns fault.Failed for anything else, valid or not.
//
// Arrays are often too short to fill a vector, so the descents of all bodies
// are counted in one sweep. The arrays ascend if each descent falls where one
// array meets the next.
func checkArrays(roaring32 []byte, count int) (size, cardinality int) {
	directory, offsets := roaring32[8:][:4*count], roaring32[8+4*count:][:4*count]
	bodies := 8 + 8*count
	at, previous, atBorders := bodies, -1, 0
	for i := 0; i+4 <= len(directory); i += 4 {
		entry := le.Uint32(directory[i : i+4])
		key := int(entry & 0xffff)
		if key <= previous || entry>>16 >= MaxArray || int(le.Uint32(offsets[i:i+4])) != at || at+2 > len(roaring32) {
			return fault.Failed, 0
		}
		atBorders += kernel.Descent(le.Uint32(roaring32[at-2 : at+2]))
		at, previous = at+2*int(entry>>16)+2, key
	}
	cardinality = (at - bodies) >> 1
	if at > len(roaring32) || cardinality > count && kernel.Descents(roaring32[bodies-2:at]) != atBorders {
		return fault.Failed, 0
	}
	return at, cardinality
}

// CheckBody validates the container body at data[at:] and returns its end.
func (r *Reader) CheckBody(data []byte, at int, k Kind, cardinality int) int {
	if k == Runs && len(data)-at < 2 {
		return r.CutOff(data, at, 2)
	}
	size := BodySize(k, cardinality, data[at:])
	if len(data)-at < size {
		return r.CutOff(data, at, size)
	}
	body := data[at : at+size]
	switch k {
	case Array:
		if kernel.Descents(body) != 0 {
			return r.failArray(data, at)
		}
	case Bitset:
		if set := kernel.Popcount((*[BitsetBytes]byte)(body)); set != cardinality {
			return r.Fail(at, "a bitset declares cardinality %d but has %d bits set", uint64(cardinality), uint64(set))
		}
	default:
		covered := kernel.Runs(body[2:])
		if covered < 0 {
			return r.failRuns(data, at+2)
		}
		if covered != cardinality {
			return r.Fail(at, "a run container declares cardinality %d but its runs cover %d", uint64(cardinality), uint64(covered))
		}
	}
	return at + size
}

// failArray finds the descent that the array at data[at:] is known to have.
func (r *Reader) failArray(data []byte, at int) int {
	for kernel.Descent(le.Uint32(data[at:])) == 0 {
		at += 2
	}
	return r.Fail(at+2, "array values must strictly ascend, but %d follows %d", uint64(le.Uint16(data[at+2:])), uint64(le.Uint16(data[at:])))
}

// failRuns finds the bad run that data[at:] is known to have.
func (r *Reader) failRuns(data []byte, at int) int {
	for previous := -2; ; at += 4 {
		first, last := runAt(data, at)
		if first <= previous+1 {
			return r.Fail(at, "runs must ascend without overlapping or touching, but one starts at %d after one ends at %d", uint64(first), uint64(previous))
		}
		if last > 0xffff {
			return r.Fail(at, "a run must end by 65535, but this one ends at %d", uint64(last))
		}
		previous = last
	}
}
