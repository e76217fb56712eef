package export

import (
	"fmt"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// sideColumn is a column other than a bitmap, on its way to Hive.
type sideColumn struct {
	chsql.Column
	fileType chsql.Type
	zone     string // of its times, if they are written as wall-clock time
}

func newSideColumn(c chsql.Column, zone string) (sideColumn, error) {
	fileType, ok := hive.FileType(c.Type)
	if !ok {
		return sideColumn{}, fmt.Errorf("%s is %s, for which we know no Hive type; convert it or leave it out with --from \"view(SELECT ...)\"", chsql.Name(c.Name), c.Type)
	}
	return sideColumn{c, fileType, zone}, nil
}

// converted is the SQL for the value in the file's type, with its times still instants.
func (c sideColumn) converted() string { return chsql.Cast(chsql.Name(c.Name), c.fileType.String()) }

// written is the SQL for the value that goes into the file.
func (c sideColumn) written() string {
	return exact.EachLeaf(c.converted(), c.fileType, func(leaf string, t chsql.Type) string {
		if !t.IsTime() || c.zone == "" {
			return leaf
		}
		return fmt.Sprintf("toDateTime64(toString(%s, %s), %s, 'UTC')", leaf, chsql.Quote(c.zone), t.Params[0])
	})
}

// original is the SQL for the table's value, as text that tells any two apart.
func (c sideColumn) original() string { return c.asText(chsql.Name(c.Name)) }

// restored is original for a value of the file, converted back as import does.
// So a comparison of the two shares no conversion with the writing.
func (c sideColumn) restored(written string) string {
	if c.zone != "" {
		written, _ = exact.InZone(written, c.fileType, c.zone, true)
	}
	return c.asText(written)
}

func (c sideColumn) asText(value string) string {
	// In UTC no hour comes twice.
	plain := c.Type.WithLeaves(func(leaf chsql.Type) chsql.Type {
		base := leaf.NotNull()
		switch leaf.Family {
		case "DateTime":
			base = chsql.ParseType("DateTime('UTC')")
		case "DateTime64":
			base = chsql.ParseType("DateTime64(" + leaf.Params[0] + ", 'UTC')")
		}
		if leaf.Nullable {
			return base.OrNull()
		}
		return base
	})
	return "toString(tuple(" + chsql.Cast(value, plain.String()) + "))"
}
