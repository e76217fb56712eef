package cluster

import (
	"context"
	"fmt"
	"strconv"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
)

// A server says these when it cannot run ON CLUSTER at all.
var noDistributedDDL = []proto.Error{proto.ErrNoElementsInConfig, proto.ErrNoZookeeper, proto.ErrQueryIsProhibited}

const leastDDLSeconds = 180

// PrepareChanges has statements wait for the nodes that are up, or for all where each has rows of its own.
func (h *Hosts) PrepareChanges() error {
	if !h.Broadcasts() {
		return nil
	}
	// An ALTER that waited for its replica's queue would hold up the DDL queue. Sync waits once for all.
	settings := clickhouse.Settings{"distributed_ddl_output_mode": "none_only_active", "alter_sync": "0"}
	if h.IsDistributed() && !h.Table.IsReplicated() {
		settings["distributed_ddl_output_mode"] = "none"
	}
	if seconds, _ := strconv.Atoi(h.session.Value("distributed_ddl_task_timeout")); seconds == 0 { // which means not to wait
		settings["distributed_ddl_task_timeout"] = strconv.Itoa(leastDDLSeconds)
	}
	if h.outsider != "" { // in later formats, it would have to have the table that another is made like
		settings["distributed_ddl_entry_format_version"] = "2"
	}
	return h.session.Require(settings)
}

// Everywhere runs a statement on every node. ON CLUSTER goes between its head and its tail.
func (h *Hosts) Everywhere(ctx context.Context, head string, tail func(*Node) string) error {
	return h.change(ctx, h.Live(), head, tail)
}

// Alter changes a table once for each copy of its rows.
func (h *Hosts) Alter(ctx context.Context, table chsql.TableName, command string) error {
	return h.change(ctx, h.Copies(), "ALTER TABLE "+table.SQL(), func(*Node) string { return " " + command })
}

// Fence returns a command to put before others in an ALTER of the stored table,
// which fails on a replica that is down now. That replica could come back, take the
// queued ALTER first, and run it on a staging table that it has yet to fetch. A partition's
// key is the one place where such an ALTER takes an expression, so a table without one cannot be fenced.
func (h *Hosts) Fence() (command string, isSafe bool) {
	if !h.IsDistributed() || len(h.Live()) == len(h.Nodes) && (!h.InReplicatedDatabase() || len(h.Down()) == 0) {
		return "", true
	} else if len(h.Table.Partition) == 0 {
		return "", false
	}
	key := list.Map(h.Table.Partition, func(element string) string {
		return fmt.Sprintf("(SELECT [any(%s)][1 + throwIf(NOT %s, %s)] FROM %s WHERE 0)", element, among(h.Live()), chsql.Quote(staleReplica), h.Table.Stored.SQL())
	})
	return "UNFREEZE PARTITION tuple(" + chsql.Commas(key) + ") WITH NAME 'chroaring_nothing', ", true
}

// Drop drops a table on every node that has it.
func (h *Hosts) Drop(ctx context.Context, table chsql.TableName) error {
	return h.Everywhere(ctx, "DROP TABLE IF EXISTS "+table.SQL(), func(*Node) string { return " SYNC" })
}

// Drain waits for the statements about a MergeTree table that a killed command has
// left in the queue. Nodes take statements in order, so one that does nothing is enough.
func (h *Hosts) Drain(ctx context.Context, table chsql.TableName) error {
	if !h.Broadcasts() {
		return nil
	} else if !h.InReplicatedDatabase() {
		return h.Drop(ctx, chsql.TableName{Database: table.Database, Table: table.Table + "_none"})
	}
	// Such a database would not queue that one.
	if err := h.Alter(ctx, table, "RESET SETTING parts_to_delay_insert"); !clickhouse.IsCode(err, proto.ErrUnknownTable) {
		return err
	}
	return nil
}

// change uses ClickHouse's distributed DDL. Only where that cannot do the job does it connect to the given nodes.
func (h *Hosts) change(ctx context.Context, nodes []*Node, head string, tail func(*Node) string) error {
	if !h.IsDistributed() || h.InReplicatedDatabase() {
		return h.queue(ctx, head+tail(h.Readers[0]))
	}
	if !h.isDirect {
		err := h.queue(ctx, head+" ON CLUSTER "+chsql.Quote(h.Table.Cluster)+tail(h.Readers[0]))
		if h.isDirect = clickhouse.IsCode(err, noDistributedDDL...) && !h.hasUsedDDL; !h.isDirect {
			h.hasUsedDDL = true
			return err
		}
	}
	if h.session.Script != nil {
		return fmt.Errorf("%s is not defined alike on all nodes, so no script for one server can load it; leave out --dry-run", h.Table.Stored)
	}
	if _, err := h.Connections(ctx); err != nil {
		return err
	}
	for _, node := range nodes {
		h.peers[node.Number].IDPrefix = h.session.IDPrefix
		if err := h.peers[node.Number].Change(ctx, head+tail(node)); err != nil {
			return fmt.Errorf("%s: %w", node, err)
		}
	}
	return nil
}

// Connections returns one to each live node, if statements have been found to need those.
func (h *Hosts) Connections(ctx context.Context) (sessions []*clickhouse.Session, err error) {
	for _, node := range list.Filter(h.Live(), func(*Node) bool { return h.isDirect }) {
		if err := h.connect(ctx, node); err != nil {
			return nil, fmt.Errorf("ON CLUSTER is off, or %s is not defined alike on all nodes, so the command needs a connection to %s, as the same user: %w", h.Table.Stored, node, err)
		}
		sessions = append(sessions, h.peers[node.Number])
	}
	return sessions, nil
}

func (h *Hosts) queue(ctx context.Context, statement string) error {
	err := h.session.Change(ctx, statement)
	if h.Broadcasts() && clickhouse.IsCode(err, proto.ErrTimeoutExceeded) {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

func (h *Hosts) connect(ctx context.Context, node *Node) error {
	if node.IsConnected {
		h.peers[node.Number] = h.session
	}
	if h.peers[node.Number] != nil {
		return nil
	}
	peer, err := h.session.At(ctx, node.Name)
	if err != nil {
		return err
	}
	// A name such as localhost means another server here than it does there.
	if self, err := peer.Column(ctx, "SELECT "+selfSQL); err != nil {
		return err
	} else if self[0] != node.self {
		return fmt.Errorf("from here, that address leads to another server (%s)", self[0])
	}
	h.peers[node.Number] = peer
	return nil
}
