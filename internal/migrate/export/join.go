package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/engine"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
)

// joinRanges returns a source with one row for all those that differ only in their range and their bitmaps.
func joinRanges(ctx context.Context, session *clickhouse.Session, from chsql.Endpoint, pieces source) (source, error) {
	dropped, found := chsql.FindColumn(pieces.columns, mapping.RangeColumn)
	if !found {
		return source{}, fmt.Errorf("--join-ranges: %w", chsql.NoColumn("the source", mapping.RangeColumn, pieces.columns))
	}
	joined := source{name: pieces.name, hosts: pieces.hosts, columns: list.Filter(pieces.columns, func(c chsql.Column) bool { return c.Name != dropped.Name })}
	if err := refuseCounts(ctx, session, from, joined.columns); err != nil {
		return source{}, err
	}
	var keys, unions, named []string
	for i, c := range joined.columns {
		if name := chsql.Name(c.Name); c.Type.IsBitmap() {
			unions, named = append(unions, fmt.Sprintf("groupBitmapMergeState(%s) AS __union%d", plainState(c), i)), append(named, fmt.Sprintf("__union%d AS %s", i, name))
		} else {
			keys, named = append(keys, name), append(named, name)
		}
	}
	grouping := " HAVING count() > 0" // or no rows would give one
	if len(keys) > 0 {
		grouping = " GROUP BY " + chsql.Commas(keys)
	}
	// Grouping outside the subquery is done on the connected node, whichever shards the pieces are on.
	joined.joined = func(condition string) string {
		return fmt.Sprintf("(SELECT %s FROM (SELECT %s FROM %s%s))", chsql.Commas(named), chsql.Commas(slices.Concat(keys, unions)), pieces.rows(condition), grouping)
	}
	return joined, nil
}

// refuseCounts stops at a column such as a sum. Nothing says whether each piece holds a share of it, or all.
func refuseCounts(ctx context.Context, session *clickhouse.Session, from chsql.Endpoint, columns []chsql.Column) (err error) {
	var table *clickhouse.Table
	if from.Function == "" {
		if table, err = session.LookUpSource(ctx, session.Qualify(from.Table)); err != nil {
			return err
		}
	}
	if counted := list.Filter(columns, mapping.Counts(cmp.Or(table, new(clickhouse.Table)), columns)); len(counted) > 0 {
		return fmt.Errorf("--join-ranges: %s adds its values up, and we cannot tell whether each piece has a share or the whole; leave it out%s", chsql.Name(counted[0].Name), inView)
	}
	return nil
}

// plainState is the SQL for a bitmap as the state of groupBitmap itself, which merges by uniting.
func plainState(c chsql.Column) string {
	layout, _ := c.Type.StateLayout()
	element, err := formats.ParseElement(layout.Element)
	// layOut refuses a state that it does not know.
	if err != nil || c.Type.String() == "AggregateFunction(groupBitmap, "+layout.Element+")" {
		return chsql.Name(c.Name)
	}
	return engine.State("toString("+chsql.Name(c.Name)+")", formats.ClickHouse, element)
}
