package cluster

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
)

// Open finds a table's nodes, and which of them are up. It fails if a shard has none. Long waits are told to log.
func Open(ctx context.Context, session *clickhouse.Session, table *clickhouse.Table, log io.Writer) (*Hosts, error) {
	only := []*Node{{Number: 1, Shard: 1, IsLive: true, IsConnected: true, table: table}}
	h := &Hosts{Table: table, Nodes: only, Readers: only, Weights: []uint64{1}, session: session, log: log, peers: map[int]*clickhouse.Session{}, down: map[int][]string{}}
	if h.IsDistributed() {
		if err := h.findNodes(ctx); err != nil {
			return nil, err
		} else if err := h.undoProfiles(ctx); err != nil {
			return nil, err
		}
	}
	if !table.Exists() && h.outsider != "" {
		return nil, fmt.Errorf("the connected server is not in the cluster %s, so it would not get the new table; connect to one that is", chsql.Quote(table.Cluster))
	}
	return h, h.Inspect(ctx)
}

func (h *Hosts) findNodes(ctx context.Context) error {
	name := chsql.Quote(h.Table.Cluster)
	rows, err := h.session.Rows(ctx, "SELECT shard_num, shard_weight, internal_replication, host_name || ':' || toString(port) FROM system.clusters WHERE cluster = "+name+" ORDER BY shard_num, replica_num")
	if err != nil {
		return err
	} else if len(rows) == 0 {
		return fmt.Errorf("the server has no cluster %s; see system.clusters", name)
	}
	h.Nodes, h.Readers, h.Weights = nil, nil, nil
	for i, row := range rows {
		node := &Node{Number: i + 1, Shard: int(clickhouse.Number(row[0])), takesInsert: row[2] == "1", Name: row[3], table: h.Table}
		if slices.ContainsFunc(h.Nodes, func(other *Node) bool { return other.Name == node.Name }) {
			return fmt.Errorf("the cluster %s lists %s twice. Each server must hold one copy of one shard", name, node.Name)
		} else if node.Shard > len(h.Weights) {
			h.Weights, h.Readers = append(h.Weights, clickhouse.Number(row[1])), append(h.Readers, new(Node))
		}
		h.Nodes = append(h.Nodes, node)
	}
	// An INSERT must follow our own key, even if the source is on the same cluster.
	if err := h.session.Require(clickhouse.Settings{"parallel_distributed_insert_select": "0"}); err != nil {
		return err
	}
	here, err := h.session.Column(ctx, "SELECT "+selfSQL)
	if err != nil {
		return err
	}
	answers, err := h.session.Rows(ctx, fmt.Sprintf("SELECT _shard_num, self FROM clusterAllReplicas(%s, view(SELECT %s AS self)) SETTINGS skip_unavailable_shards = 1", name, selfSQL))
	for _, answer := range answers {
		node := h.Nodes[clickhouse.Number(answer[0])-1]
		node.IsLive, node.self, node.IsConnected = true, answer[1], answer[1] == here[0]
	}
	if err != nil {
		return err
	} else if !slices.ContainsFunc(h.Nodes, func(n *Node) bool { return n.IsConnected }) {
		h.outsider = here[0]
	}
	return h.chooseReaders()
}

// Inspect learns what each node has of the table. Call it again once the table has been created.
func (h *Hosts) Inspect(ctx context.Context) error {
	if !h.Table.Exists() {
		return nil
	}
	if h.IsDistributed() {
		if err := h.readTables(ctx); err != nil {
			return err
		}
	}
	if h.Table.IsReplicated() {
		if err := h.readReplicas(ctx); err != nil {
			return err
		}
	}
	if !h.InReplicatedDatabase() {
		return nil
	}
	return h.readDatabase(ctx)
}

func (h *Hosts) readTables(ctx context.Context) error {
	stored := h.Table.Stored
	// The columns' definitions, with their defaults and TTLs, are what comes before the engine.
	rows, err := h.Rows(ctx, h.Live(), fmt.Sprintf(`SELECT * FROM (SELECT extract(create_table_query, '(?s)( \\(.*?\\)) ENGINE = ') AS structure FROM system.tables WHERE %s) AS typed
		CROSS JOIN (%s) AS described`, stored.Is("name"), clickhouse.TableQuery(stored)))
	if err != nil {
		return err
	}
	shapes := map[*Node]string{}
	for _, row := range rows {
		t, err := clickhouse.ReadTable(stored, row.Cells[1:])
		if err != nil {
			return err
		}
		row.Node.table, shapes[row.Node] = t, fmt.Sprint(row.Cells[0], t.Engine, t.OwnArgs(), t.Partition, t.Order, t.DatabaseEngine == "Replicated")
	}
	first := h.Live()[0]
	for _, node := range h.Live() {
		if shapes[node] == "" {
			return fmt.Errorf("%s has no table %s", node, stored)
		} else if shapes[node] != shapes[first] && shapes[first] != "" {
			return fmt.Errorf("%s differs between %s and %s, in its columns, indexes, engine or keys", stored, first, node)
		}
		h.isDirect = h.isDirect || node.table.Clauses != first.table.Clauses || node.engineFor("") != first.engineFor("")
	}
	return nil
}

func (h *Hosts) readReplicas(ctx context.Context) error {
	rows, err := h.Rows(ctx, h.Live(), "SELECT zookeeper_name, zookeeper_path, replica_name, is_readonly FROM system.replicas WHERE "+h.Table.Stored.Is("table"))
	if err != nil {
		return err
	}
	for _, row := range rows {
		row.Node.replica, row.Node.IsLive = replica{row.Cells[0], row.Cells[1], row.Cells[2]}, row.Cells[3] == "0"
	}
	for _, a := range h.Live() {
		for _, b := range h.Live() {
			// Shards may have the same path in keepers of their own, but then a replica's name tells nothing either.
			if isSame := a.replica.path == b.replica.path; a.Shard == b.Shard && !isSame {
				return fmt.Errorf("the cluster has %s and %s as replicas of each other, but their tables %s have different keeper paths", a, b, h.Table.Stored)
			} else if a.Shard != b.Shard && isSame && a.replica.keeper == b.replica.keeper && a.replica.name != b.replica.name {
				return fmt.Errorf("the cluster has %s and %s as different shards, but their tables %s are replicas of each other", a, b, h.Table.Stored)
			}
		}
	}
	return h.chooseReaders()
}

func (h *Hosts) readDatabase(ctx context.Context) error {
	name := h.Table.Stored.Database
	rows, err := h.session.Rows(ctx, fmt.Sprintf("SELECT uniqExact(database_shard_name), uniqExact(database_shard_name, database_replica_name), %s FROM system.clusters "+
		"WHERE cluster IN (%s) AND database_shard_name != ''", selfSQL, chsql.QuoteAll([]string{name, "all_groups." + name})))
	if err != nil {
		return err
	}
	shards, hosts := int(clickhouse.Number(rows[0][0])), int(clickhouse.Number(rows[0][1]))
	if h.ReachesOthers = hosts == 0 || shards > len(h.Readers) || !h.Table.IsReplicated() && hosts > len(h.Nodes); !h.IsDistributed() {
		h.Nodes[0].self = rows[0][2]
	}
	return nil
}

// HasViews is true if an INSERT on some node feeds a materialized view.
func (h *Hosts) HasViews() bool {
	return h.Table.HasViews || slices.ContainsFunc(h.Nodes, func(n *Node) bool { return n.table.HasViews })
}

// RequireCopies fails if a shard's replicas are plain tables that do not each get its rows, or one of those is down.
func (h *Hosts) RequireCopies() error {
	if h.Table.IsReplicated() {
		return nil
	}
	for _, nodes := range h.Shards() {
		if down := list.Filter(nodes, func(n *Node) bool { return !n.IsLive }); len(down) > 0 {
			return fmt.Errorf("%w: %s is down, and cannot catch up later, since %s is not replicated", ErrUnavailable, down[0], h.Table.Stored)
		} else if len(nodes) > 1 && nodes[0].takesInsert {
			return fmt.Errorf("the cluster has internal_replication on, so only one of %s gets a row, but %s is not replicated. Use a Replicated%s, or turn that off",
				names(nodes), h.Table.Stored, h.Table.Engine)
		}
	}
	return nil
}

// Stale returns a node that answers queries but cannot follow its other replicas, or nil.
func (h *Hosts) Stale() *Node {
	if at := slices.IndexFunc(h.Nodes, func(n *Node) bool { return !n.IsLive && n.self != "" }); at >= 0 {
		return h.Nodes[at]
	}
	return nil
}

// InsertsTwice is true if an INSERT into the Distributed table sends a row to several replicas of one replicated table.
func (h *Hosts) InsertsTwice() bool {
	return h.Table.IsReplicated() && slices.ContainsFunc(h.Shards(), func(nodes []*Node) bool { return len(nodes) > 1 && !nodes[0].takesInsert })
}
