package export

import (
	"cmp"
	"context"
	"fmt"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// zones decide whose clock a wall-clock time shows.
type zones struct{ chosen, fallback string }

func resolveZones(ctx context.Context, session *clickhouse.Session, chosen string) (zones, error) {
	names, err := session.Column(ctx, fmt.Sprintf("SELECT timeZoneOf(toDateTime(0, %s))", exact.ZoneOrServers(chosen)))
	if err != nil {
		return zones{}, fmt.Errorf("--time-zone: %w", err)
	}
	return zones{chosen, names[0]}, nil
}

// of returns --time-zone, or else the column's zone, or else the server's.
func (z zones) of(t chsql.Type) string { return cmp.Or(z.chosen, t.Zone(), z.fallback) }
