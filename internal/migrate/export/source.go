package export

import (
	"context"
	"fmt"
	"io"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/engine"
)

// source is the rows to export.
type source struct {
	name            string // "" for a table function
	from, condition string
	columns         []chsql.Column
	hosts           *cluster.Hosts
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
	hosts, err := cluster.Open(ctx, session, table, log)
	if err != nil {
		return source{}, err
	}
	s := source{from.Table.Table, from.SQL(), chsql.Enclose(where), list.Filter(columns, chsql.Column.IsStored), hosts, nil}
	if hosts.IsDistributed() { // which could choose a replica that is behind
		s.from = table.Stored.SQL() + " AS " + chsql.Name(table.Table)
	}
	// Hive gets one row for each key, whether or not the merges have run.
	if table.MergesRows() {
		s.from += " FINAL"
	}
	if err := hosts.Sync(ctx, table.Stored); err != nil {
		return source{}, err
	}
	return s, engine.Check(ctx, session, log, hosts, "")
}

// rows returns a subquery of the rows that meet --where and another condition.
// A query over it can name its results as it likes, and --where never sees them.
func (s source) rows(condition string) string {
	if s.joined != nil {
		return s.joined(condition)
	}
	return "(" + s.hosts.On(s.hosts.Readers, fmt.Sprintf("SELECT %s FROM %s%s", chsql.NameAll(chsql.Names(s.columns)), s.from, chsql.Where(s.condition, condition))+clickhouse.EveryShard) + ")"
}
