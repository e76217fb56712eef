package formats

import (
	"iter"

	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// Bitmap is a validated view of one blob. The zero value is the empty bitmap.
// Reuse it for many blobs to keep its buffers. It is not safe for concurrent
// use, and must not be copied once used.
type Bitmap struct {
	reader   reader
	blob     []byte
	resizer  roaring.Resizer
	appender Writer
	splitter roaring.Splitter
}

// refusal is an error about the blob that was read.
func (b *Bitmap) refusal(kind error, rule string) *Error {
	err := newError(kind, b.blob)
	err.Format, err.Wrappers, err.Rule = b.reader.format, b.reader.wrappers, rule
	return err
}

// Format returns the format that was read, or Auto for a blob of no bytes
// and for a row from Spark.
func (b *Bitmap) Format() Format { return b.reader.format }

// Wrappers returns the layers that were round the bitmap.
func (b *Bitmap) Wrappers() Wrappers { return b.reader.wrappers }

// SuspectKeys returns one line that shows a member both ways, if the bitmap looks
// byte-swapped as it was read, and otherwise "". It looks at the bucket keys of
// clickhouse, doris, starrocks and their swapped formats, and at the members of
// a small state.
func (b *Bitmap) SuspectKeys() string { return b.reader.suspicion() }

// Cardinality returns the number of members.
func (b *Bitmap) Cardinality() uint64 { return b.reader.View.Cardinality }

// Members yields the members as unsigned numbers, ascending.
func (b *Bitmap) Members() iter.Seq[uint64] { return b.reader.View.Members }

// Stats describes a bitmap. Members count as unsigned.
type Stats struct {
	Min, Max              uint64 // 0 if the bitmap is empty
	Arrays, Bitsets, Runs int    // containers of each kind
}

// Stats walks the containers. Loose values count as the arrays they would fill.
func (b *Bitmap) Stats() Stats {
	var first, last roaring.Container
	var kinds [roaring.KindCount]int
	for c := range b.reader.View.Containers {
		if first.Cardinality == 0 {
			first = c
		}
		last = c
		kinds[c.Kind]++
	}
	stats := Stats{Arrays: kinds[roaring.Array], Bitsets: kinds[roaring.Bitset], Runs: kinds[roaring.Runs]}
	if b.reader.View.Cardinality > 0 {
		for stats.Min = range first.Members {
			break
		}
		stats.Max = last.Max()
	}
	return stats
}
