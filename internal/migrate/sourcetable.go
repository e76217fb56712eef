package migrate

import (
	"context"
	"fmt"
	"io"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
)

// acceptSourceTable makes sure that a source which is a table has all of its rows, and that they are not the target's own.
func acceptSourceTable(ctx context.Context, session *clickhouse.Session, from, to *clickhouse.Table, log io.Writer) error {
	if from == nil {
		return nil
	}
	if from.Stored == to.Stored {
		shared, err := session.Rows(ctx, serversOf(from)+" INTERSECT "+serversOf(to))
		if err != nil {
			return err
		} else if len(shared) > 0 {
			return fmt.Errorf("--from and --to both keep their rows in %s. Copy the rows to another table first, and import from that", to.Stored)
		}
	}
	if !from.IsReplicated() {
		return nil
	}
	hosts, err := cluster.Open(ctx, session, from, log)
	if err == nil {
		err = hosts.Sync(ctx, from.Stored)
	}
	if err == nil && hosts.Stale() != nil {
		err = fmt.Errorf("%w: %s could be read from %s, which has lost its keeper and may be behind", cluster.ErrUnavailable, from, hosts.Stale())
	}
	return err
}

func serversOf(t *clickhouse.Table) string {
	if t.Cluster == "" {
		return "SELECT 'here'"
	}
	return "SELECT if(is_local, 'here', host_address || ':' || toString(port)) FROM system.clusters WHERE cluster = " + chsql.Quote(t.Cluster)
}
