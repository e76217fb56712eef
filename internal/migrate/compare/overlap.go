package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
)

// Overlaps finds how many of each share's rows the target has among others.
// Where rows unite, it has a row if the row's key has all of its members.
func (c Comparer) Overlaps(ctx context.Context, b *Batch, pieces []*Piece) error {
	combined, _ := c.Mapping.Combined()
	combines := c.Mapping.Merging.Unites && (len(combined) > 0 || !c.Mapping.RepeatsAreHarmless())
	for _, chunk := range chunks(list.Filter(pieces, func(p *Piece) bool { return p.Source().Rows > 0 })) {
		rows, err := c.Session.Rows(ctx, c.overlapQuery(b, chunk))
		if err != nil {
			return err
		}
		for _, row := range rows {
			for _, share := range b.byPlace[mapping.Place{Partition: row[0], Slot: row[1]}].Shares {
				switch there := number(row[3]); {
				case number(row[2]) != uint64(share.Folder.Number):
				case there == 0:
					share.Overlap = NoRows
				case there < share.Rows:
					share.Overlap = SomeRows
				case combines:
					share.Overlap = AllMembers
				default:
					share.Overlap = AllRows
				}
			}
		}
		if err := c.settleSums(ctx, b, chunk); err != nil {
			return err
		}
	}
	return nil
}

// settleSums finds the pieces in which each of the source's keys has just the source's values.
func (c Comparer) settleSums(ctx context.Context, b *Batch, pieces []*Piece) error {
	pieces = list.Filter(pieces, func(p *Piece) bool {
		return !slices.ContainsFunc(p.Shares, func(s *Share) bool { return s.Rows > 0 && s.Overlap != AllMembers })
	})
	if len(pieces) == 0 {
		return nil
	}
	for _, piece := range pieces {
		piece.Keys = nil
	}
	err := c.findMergedKeys(ctx, b, pieces, "max(__folder) > 0")
	for _, piece := range list.Filter(pieces, func(p *Piece) bool { return len(p.Keys) == 0 }) {
		for _, share := range piece.Shares {
			share.Overlap = AllRows
		}
	}
	return err
}

// overlapQuery counts, for each place and folder, the rows that the target has.
func (c Comparer) overlapQuery(b *Batch, pieces []*Piece) string {
	const query = `SELECT __partition, __slot, __folder, toUInt64(%s) FROM (%s) AS source LEFT JOIN (%s) AS target USING (__partition, __slot, %s) GROUP BY __partition, __slot, __folder`
	if !c.Mapping.Merging.Unites {
		fromSource, fromTarget := c.sides(b, pieces, false, "__hash")
		return fmt.Sprintf(query, "sum(least(__wanted, __there))",
			"SELECT __partition, __slot, __hash, __folder, count() AS __wanted FROM ("+fromSource+") GROUP BY ALL",
			"SELECT __partition, __slot, __hash, count() AS __there FROM ("+fromTarget+") GROUP BY ALL", "__hash")
	}
	_, kept := c.Mapping.Combined()
	fromSource, fromTarget := c.sides(b, pieces, true, append(c.stateNames(), "__key || "+c.Mapping.Together(list.Map(kept, mapping.Pair.Name))+" AS __row")...)
	unions, contained := []string{"count() AS __there"}, []string{"__there > 0"}
	for i, state := range c.stateNames() {
		unions = append(unions, fmt.Sprintf("groupBitmapOrState(%s) AS __union%d", state, i))
		contained = append(contained, fmt.Sprintf("bitmapAndCardinality(%s, __union%d) = bitmapCardinality(%[1]s)", state, i))
	}
	return fmt.Sprintf(query, "countIf("+chsql.And(contained...)+")", fromSource,
		"SELECT __partition, __slot, __row, "+chsql.Commas(unions)+" FROM ("+fromTarget+") GROUP BY __partition, __slot, __row", "__row")
}
