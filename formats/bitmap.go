package formats

import (
	"encoding/binary"
	"fmt"
	"iter"
)

var (
	le = binary.LittleEndian
	be = binary.BigEndian
)

// Bitmap is a validated view of one blob. The zero value is the empty bitmap.
// Reuse it for many blobs to keep its buffers. It is not safe for concurrent
// use, and must not be copied once used.
type Bitmap struct {
	view     view
	blob     []byte
	format   Format
	wrappers Wrappers
	fault    fault

	decodedText [maxTextLayers][]byte
	joined      []byte
	widened     [valueBytes * maxSmallState]byte
	sorted      []uint64
	art         artIndex
	gathered    builder // for formats whose containers are not in buckets
	retyped     view
	regrouped   builder // backs retyped
	appender    Writer
}

// Decode validates blob in full and makes b a view of it. With Auto it detects
// the format. Wrappers are peeled off in either case. A blob of no bytes is
// the empty bitmap.
//
// b may alias blob, which must not change while b is in use. After an error,
// which is an [*Error] for any bad blob, b is empty.
func (b *Bitmap) Decode(blob []byte, format Format) error {
	if format >= formatCount {
		return fmt.Errorf("%w format %v", ErrUnsupported, format)
	}
	b.blob, b.wrappers = blob, 0
	if b.read(blob, format) || b.unwrap(blob, format, 0) {
		return nil
	}
	var err error
	if len(blob) > 0 {
		err = b.explain(format)
	}
	b.view.reset()
	b.format, b.wrappers = Auto, 0
	return err
}

// Format returns the format that was read, or Auto for a blob of no bytes.
func (b *Bitmap) Format() Format { return b.format }

// Wrappers returns the layers that were round the bitmap.
func (b *Bitmap) Wrappers() Wrappers { return b.wrappers }

// Cardinality returns the number of members.
func (b *Bitmap) Cardinality() uint64 { return b.view.cardinality }

// Members yields the members as unsigned numbers, ascending.
func (b *Bitmap) Members() iter.Seq[uint64] { return b.view.members }

// Stats describes a bitmap. Members count as unsigned.
type Stats struct {
	Min, Max              uint64 // 0 if the bitmap is empty
	Arrays, Bitsets, Runs int    // containers of each kind
}

// Stats walks the containers. Loose values count as the arrays they would fill.
func (b *Bitmap) Stats() Stats {
	var first, last container
	var kinds [kindCount]int
	for c := range b.view.containers {
		if first.cardinality == 0 {
			first = c
		}
		last = c
		kinds[c.kind]++
	}
	stats := Stats{Arrays: kinds[array], Bitsets: kinds[bitset], Runs: kinds[runs]}
	if b.view.cardinality > 0 {
		for stats.Min = range first.members {
			break
		}
		stats.Max = last.max()
	}
	return stats
}
