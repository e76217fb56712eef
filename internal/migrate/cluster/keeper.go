package cluster

import (
	"context"
	"fmt"
	"path"

	"github.com/chroaring/chroaring/internal/chsql"
)

const defaultKeeper = "default"

// inKeeper is a query for the children of some nodes in a replicated table's keeper.
// below is the SQL, over the table's row in system.replicas, for what follows its own path.
func (h *Hosts) inKeeper(table chsql.TableName, columns, below string) string {
	return h.keeperQuery(columns, fmt.Sprintf("path IN (SELECT zookeeper_path || %s FROM system.replicas WHERE %s)", below, table.Is("table")))
}

func (h *Hosts) keeperQuery(columns, condition string) string {
	if keeper := h.Readers[0].replica.keeper; keeper != defaultKeeper {
		condition += " AND zookeeperName = " + chsql.Quote(keeper)
	}
	return "SELECT " + columns + " FROM system.zookeeper WHERE " + condition
}

// HasReplicasElsewhere is true if any server has made a table whose Engine had the suffix.
func (h *Hosts) HasReplicasElsewhere(ctx context.Context, suffix string) (bool, error) {
	if !h.Table.IsReplicated() || h.Broadcasts() || !h.Table.Exists() {
		return false, nil
	}
	found, err := h.session.Rows(ctx, h.keeperQuery("name", "path = "+chsql.Quote(path.Join(h.Readers[0].replica.path+suffix, "replicas"))))
	return len(found) > 0, err
}

// Partitions returns, for each partition that a replicated table has ever had, its
// ID, a number that says when it was first inserted into, and one that says when last.
func (h *Hosts) Partitions(ctx context.Context, table chsql.TableName) ([][]string, error) {
	return h.session.Rows(ctx, h.inKeeper(table, "name, toUInt64(czxid), toUInt64(pzxid)", "'/block_numbers'")+" ORDER BY name")
}
