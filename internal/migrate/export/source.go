package export

import (
	"context"
	"fmt"
	"io"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/engine"
)

// source is the rows to export.
type source struct {
	name            string // "" for a table function
	from, condition string
	columns         []chsql.Column
	// joined, if set, stands in for rows.
	joined func(condition string) string
}

func openSource(ctx context.Context, session *clickhouse.Session, from chsql.Endpoint, where string, log io.Writer) (source, error) {
	table := new(clickhouse.Table)
	if from.Function == "" {
		var err error
		from.Table = session.Qualify(from.Table)
		if table, err = session.LookUpSource(ctx, from.Table); err != nil {
			return source{}, err
		}
	}
	columns, err := session.Describe(ctx, from.SQL())
	if err != nil {
		return source{}, fmt.Errorf("--from: %w", err)
	}
	s := source{name: from.Table.Table, from: from.SQL(), condition: chsql.Enclose(where), columns: list.Filter(columns, chsql.Column.IsStored)}
	// Hive gets one row for each key, whether or not the merges have run.
	if table.MergesRows() {
		s.from += " FINAL"
	}
	return s, engine.Check(ctx, session, log, table.Cluster)
}

// rows returns a subquery of the rows that meet --where and another condition.
// A query over it can name its results as it likes, and --where never sees them.
func (s source) rows(condition string) string {
	if s.joined != nil {
		return s.joined(condition)
	}
	return fmt.Sprintf("(SELECT %s FROM %s%s)", chsql.NameAll(chsql.Names(s.columns)), s.from, chsql.Where(s.condition, condition))
}
