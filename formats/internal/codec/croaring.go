package codec

import (
	"github.com/chroaring/chroaring/formats/internal/fault"
	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// CRoaring is what roaring_bitmap_serialize writes: the shorter of
//
//	1, u32 count, ascending u32 values
//	2, roaring32
//
// It is read only by name. Doris writes the second too, but for 64-bit members,
// so as a signed type the same bytes are another set there.
var CRoaring = Codec{Name: "croaring", Read: readCRoaring}

const (
	croaringValues     = 1
	croaringContainers = 2
	croaringValueBytes = 4
	croaringValuesAt   = 5 // no bitmap is shorter than this
)

func readCRoaring(r *roaring.Reader, data []byte) int {
	r.View.Bits = 32
	return readCRoaringAt(r, data, 0)
}

// readCRoaringAt makes the bitmap at data[at:] the whole view.
func readCRoaringAt(r *roaring.Reader, data []byte, at int) int {
	switch croaringForm(r, data, at) {
	case croaringValues:
		return r.ReadValues(data, at+croaringValuesAt, uint64(le.Uint32(data[at+1:])), croaringValueBytes)
	case croaringContainers:
		return r.ReadBare(data, at+1)
	default:
		return fault.Failed
	}
}

// gatherCRoaring adds the bitmap at data[at:] to the gathered buckets.
func gatherCRoaring(r *roaring.Reader, data []byte, at int, key uint32) int {
	switch croaringForm(r, data, at) {
	case croaringValues:
		values, end := r.SortedValues(data, at+croaringValuesAt, uint64(le.Uint32(data[at+1:])), croaringValueBytes)
		for i := range values {
			values[i] |= uint64(key) << 32
		}
		r.Gathered.AddValues(values)
		return end
	case croaringContainers:
		end := r.CheckRoaring32(data, at+1)
		if end != fault.Failed {
			r.Gathered.AddBucket(key, data[at+1:end])
		}
		return end
	default:
		return fault.Failed
	}
}

// croaringForm returns which of the two forms is at data[at:], having checked
// the order of any values, or fault.Failed.
func croaringForm(r *roaring.Reader, data []byte, at int) int {
	if len(data)-at < croaringValuesAt {
		return r.CutOff(data, at, croaringValuesAt)
	}
	switch data[at] {
	case croaringContainers:
		return croaringContainers
	case croaringValues:
		// Blobs of other formats start so too, and must fail before their "values" are copied.
		first := at + croaringValuesAt
		end := first + croaringValueBytes*int(le.Uint32(data[at+1:]))
		for at = first + croaringValueBytes; at+croaringValueBytes <= min(end, len(data)); at += croaringValueBytes {
			if value, previous := le.Uint32(data[at:]), le.Uint32(data[at-croaringValueBytes:]); value <= previous {
				return r.Fail(at, "values must strictly ascend, but %d follows %d", uint64(value), uint64(previous))
			}
		}
		return croaringValues
	default:
		return r.Fail(at, "a bitmap in CRoaring's form starts with 1 or 2, not %d", uint64(data[at]))
	}
}
