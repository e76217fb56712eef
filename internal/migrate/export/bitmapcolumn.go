package export

import (
	"fmt"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/migrate/engine"
)

// bitmapColumn is a column of states, on its way to blobs.
type bitmapColumn struct {
	chsql.Column
	format  formats.Format
	element formats.Element // that the format can hold
}

func newBitmapColumn(c chsql.Column, format formats.Format) (bitmapColumn, error) {
	state, known := c.Type.StateLayout()
	if !known {
		return bitmapColumn{}, fmt.Errorf("%s: the bytes of %v are not those of a plain bitmap; leave the column out with --from 'view(SELECT ...)'", chsql.Name(c.Name), c.Type)
	}
	element, err := formats.ParseElement(state.Element)
	if err != nil {
		return bitmapColumn{}, fmt.Errorf("%s: %w", chsql.Name(c.Name), err)
	}
	// A digest fails on a member that does not fit, and is otherwise the same for any width.
	if format == formats.Roaring32 && element == formats.UInt64 {
		element = formats.UInt32
	} else if format == formats.Roaring32 && element == formats.Int64 {
		element = formats.Int32
	}
	return bitmapColumn{c, format, element}, nil
}

func (c bitmapColumn) blob() string { return engine.Blob(chsql.Name(c.Name), c.format) }

// blobDigest is the SQL for a written blob's (cardinality, digest, error).
func (c bitmapColumn) blobDigest(blob string) string { return engine.Digest(blob, c.format, c.element) }

// stateDigest is blobDigest for the table's state.
func (c bitmapColumn) stateDigest() string {
	return engine.StateDigest(chsql.Name(c.Name), c.element)
}
