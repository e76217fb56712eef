package compare

import (
	"context"
	"fmt"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
)

// Begun finds the pieces that are as an INSERT leaves them when it is cut short.
func (c Comparer) Begun(ctx context.Context, b *Batch) error {
	pieces := list.Filter(b.Pieces(), func(p *Piece) bool { return !p.Equal && p.Target.Rows > 0 && p.Target.Rows < p.Source().Rows })
	if len(pieces) == 0 {
		return nil
	}
	fromSource, fromTarget := c.sides(b, pieces, false, "__hash")
	rows, err := c.Session.Rows(ctx, fmt.Sprintf(`SELECT __partition, __slot FROM (SELECT __partition, __slot, countIf(__folder = 0) > countIf(__folder > 0) AS __extra
		FROM (%s UNION ALL %s) GROUP BY __partition, __slot, __hash) GROUP BY __partition, __slot HAVING max(__extra) = 0`, fromSource, fromTarget))
	for _, row := range rows {
		b.byPlace[mapping.Place{Partition: row[0], Slot: row[1]}].IsBegun = true
	}
	return err
}

// NotYetThere is a query for the imported columns of a table's rows that meet a condition, less those that the target has in some pieces.
func (c Comparer) NotYetThere(b *Batch, pieces []*Piece, table, condition string) string {
	columns := list.Map(c.Mapping.Plain, mapping.Pair.Name)
	for i, state := range c.stateNames() {
		columns = append(columns, c.Mapping.Bitmaps[i].Stored(state))
	}
	hashed := func(from string, conditions []string) string {
		return c.storedHashes(from, conditions, "0 AS __unused")
	}
	return fmt.Sprintf("SELECT %s FROM (%s) WHERE __hash GLOBAL NOT IN (%s)", chsql.Commas(columns),
		c.Hosts.On(c.Readers, "SELECT * FROM "+hashed(table, []string{condition})), c.Hosts.On(c.Readers, "SELECT __hash FROM "+hashed(c.Target(), c.Within(b, pieces))))
}
