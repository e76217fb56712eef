package compare

import (
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/engine"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
	"github.com/chroaring/chroaring/internal/migrate/source"
)

// hashColumns selects a row's __hash and __members, from __digestN and each
// bitmap's cardinality. _chroaring_appends holds sums of this hash, so it must not change.
func (c Comparer) hashColumns(cardinality func(i int) string) string {
	parts := list.Map(c.Mapping.Plain, func(p mapping.Pair) string { return "ifNull(cityHash64(" + c.Mapping.Text(p) + "), 0)" })
	var members []string
	for i := range c.Mapping.Bitmaps {
		parts, members = append(parts, cardinality(i), fmt.Sprintf("__digest%d.2", i)), append(members, cardinality(i))
	}
	return fmt.Sprintf("sipHash64(%s) AS __hash, toUInt64(arraySum([%s])) AS __members", chsql.Commas(parts), chsql.Commas(members))
}

// keyColumns selects what both sides group and describe their rows by.
func (c Comparer) keyColumns() string {
	return fmt.Sprintf("%s, %s AS __key, %s AS __keyText", c.Mapping.PlaceColumns(), c.Mapping.Key(), c.Mapping.KeyText())
}

// sourceHashes returns the rows of some files with their hashes. It reads the blobs, and converts none.
// The server's time to plan a query grows with each column at each level, so only the others that are asked for come too.
func (c Comparer) sourceHashes(files []*source.File, others string) string {
	hash := c.hashColumns(func(i int) string { return fmt.Sprintf("__digest%d.1", i) })
	return fmt.Sprintf("(%sSELECT *, %s, %s FROM %s)", c.Mapping.WithDefaults(), others, hash, c.Mapping.Digested(files))
}

// storedRows returns a table's rows with __stateN for the nth bitmap, as Mapping.Converted has them.
func (c Comparer) storedRows(from string, conditions []string, others ...string) string {
	selected := list.Map(c.Mapping.Plain, mapping.Pair.Name)
	for i, p := range c.Mapping.Bitmaps {
		selected = append(selected, fmt.Sprintf("%s AS __state%d", p.State(), i))
	}
	return fmt.Sprintf("SELECT %s FROM %s%s", chsql.Commas(slices.Concat(selected, others)), from, chsql.Where(conditions...))
}

// storedHashes returns a table's rows with their hashes. The members and their number are those that ClickHouse itself reads.
func (c Comparer) storedHashes(from string, conditions []string, more string) string {
	others := []string{"toString(_partition_id) AS __id", more}
	for i, p := range c.Mapping.Bitmaps {
		others = append(others, fmt.Sprintf("%s AS __digest%d, bitmapCardinality(%s) AS __count%[2]d", engine.StateDigest(p.Name(), p.Element), i, p.State()))
	}
	return fmt.Sprintf("(SELECT *, %s FROM (%s))", c.hashColumns(func(i int) string { return fmt.Sprint("__count", i) }), c.storedRows(from, conditions, others...))
}

// Target returns what follows FROM for the target, in a query on one of its nodes. Rows that its engine has replaced or cancelled are no longer data.
func (c Comparer) Target() string {
	if c.Mapping.Merging.KeepsOne {
		return c.Mapping.Target.Stored.SQL() + " FINAL"
	}
	return c.Mapping.Target.Stored.SQL()
}

// sides returns the rows of both sides in some pieces, with the given columns. Those can be
// keyColumns and plain ones, and either __hash or, if states are asked for, __stateN.
// The source's rows also have __folder.
func (c Comparer) sides(b *Batch, pieces []*Piece, states bool, columns ...string) (fromSource, fromTarget string) {
	var shares []*Share
	for _, piece := range pieces {
		shares = append(shares, piece.Shares...)
	}
	files := FilesOf(shares)
	inPlaces := c.Mapping.InPlaces(list.Map(pieces, func(p *Piece) mapping.Place { return p.Place }))
	sourceRows := fmt.Sprintf("(%sSELECT * FROM %s WHERE __bad = 0 AND %s)", c.Mapping.WithDefaults(), c.sourceHashes(files, c.keyColumns()), inPlaces)
	targetRows := c.storedHashes(c.Target(), c.Within(b, pieces), c.keyColumns())
	if states {
		sourceRows = "(" + c.Mapping.Converted(files, b.HasBadRows(), inPlaces, "__folder", c.keyColumns()) + ")"
		targetRows = "(" + c.storedRows(c.Target(), c.Within(b, pieces), c.keyColumns()) + ")"
	}
	partition, slot := c.Mapping.PlaceText()
	selected := chsql.Commas(append([]string{partition + " AS __partition", slot + " AS __slot"}, columns...))
	return fmt.Sprintf("SELECT %s, __folder FROM %s", selected, sourceRows), c.Hosts.On(c.Readers, fmt.Sprintf("SELECT %s, toUInt32(0) AS __folder FROM %s", selected, targetRows))
}

func (c Comparer) stateNames() (names []string) {
	for i := range c.Mapping.Bitmaps {
		names = append(names, fmt.Sprint("__state", i))
	}
	return names
}

// Comparing by key holds a side's bitmaps in memory, so it takes this much at a time, or one piece.
const chunkBytes = 256 << 20

func chunks(pieces []*Piece) (all [][]*Piece) {
	var bytes uint64
	for _, piece := range pieces {
		if len(all) == 0 || bytes > chunkBytes {
			all, bytes = append(all, nil), 0
		}
		all[len(all)-1] = append(all[len(all)-1], piece)
		for _, share := range piece.Shares {
			bytes += share.Bytes
		}
	}
	return all
}
