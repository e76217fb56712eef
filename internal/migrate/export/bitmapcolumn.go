package export

import (
	"fmt"
	"regexp"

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

var firstInteger = regexp.MustCompile(`U?Int\d+`)

func newBitmapColumn(c chsql.Column, format formats.Format) (bitmapColumn, error) {
	element, err := formats.ParseElement(firstInteger.FindString(c.Type.Base))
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
	// The states of groupBitmapOr and its like have bytes before the bitmap.
	if c.Type.BitmapElement() == "" {
		return c.blobDigest(c.blob())
	}
	return engine.StateDigest(chsql.Name(c.Name), c.element)
}
