// Package cluster knows the servers that hold a table's rows, and runs queries
// and statements on them through the connected node. A table that is not
// Distributed is a cluster of one.
package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
)

const staleReplica = "a replica that was down has answered, and may be behind"

// ErrUnavailable starts an error that passes once a server is back, or has caught up.
var ErrUnavailable = errors.New("the cluster is not ready")

// IsUnavailable reports whether an error came from a node or a keeper that is down or behind.
func IsUnavailable(err error) bool {
	return errors.Is(err, ErrUnavailable) || clickhouse.IsOutage(err) || clickhouse.IsRefusal(err) && strings.HasPrefix(err.Error(), staleReplica)
}

// Node is a server that holds one copy of one shard.
type Node struct {
	Number      int    // among all of the cluster's, from 1
	Shard       int    // from 1
	Name        string // host:port, as the cluster's config has it
	IsLive      bool
	IsConnected bool // the command is connected to it

	standsIn    bool   // for any live replica of its shard
	takesInsert bool   // for the whole shard: internal_replication
	self        string // what the server calls itself
	table       *clickhouse.Table
	replica     replica
}

// replica is where a replicated table is in its keeper.
type replica struct{ keeper, path, name string }

// Hosts is the nodes of one table.
type Hosts struct {
	Table   *clickhouse.Table
	Nodes   []*Node
	Weights []uint64 // of the shards
	// Readers has one live node of each shard, which takes the shard's new rows. If
	// the table is replicated, or a node is down, in a query it stands for any live replica.
	Readers []*Node
	// ReachesOthers is true if a statement also runs on shards or copies that are not among Nodes.
	ReachesOthers bool

	log         io.Writer
	session     *clickhouse.Session
	outsider    string // what the connected server calls itself, if it is none of the nodes
	isDirect    bool   // statements need a connection to each node
	resets      string // more settings for each query on other nodes
	skipsShards bool
	hasUsedDDL  bool
	peers       map[int]*clickhouse.Session // by the node's number
	down        map[int][]string            // by shard, the replicas that the keeper says are down
}

// Live returns the nodes that answered and can take rows.
func (h *Hosts) Live() []*Node { return list.Filter(h.Nodes, func(n *Node) bool { return n.IsLive }) }

// Shards returns the nodes, shard by shard.
func (h *Hosts) Shards() [][]*Node { return ByShard(h.Nodes) }

// ByShard sorts some nodes by their shard.
func ByShard(nodes []*Node) [][]*Node {
	return list.GroupBy(nodes, func(n *Node) int { return n.Shard })
}

// Copies returns the nodes that must each be checked after a change. Replicated tables keep their replicas alike by themselves.
func (h *Hosts) Copies() []*Node {
	if h.Table.IsReplicated() {
		return h.Readers
	}
	return h.Nodes
}

// Lanes sorts nodes into lists that have one of each shard. Each node is in at least one.
func Lanes(nodes []*Node) (lanes [][]*Node) {
	shards := ByShard(nodes)
	for i := range slices.Max(list.Map(shards, func(replicas []*Node) int { return len(replicas) })) {
		lanes = append(lanes, list.Map(shards, func(replicas []*Node) *Node { return replicas[min(i, len(replicas)-1)] }))
	}
	return lanes
}

// IsDistributed is true if the rows are not in the named table itself.
func (h *Hosts) IsDistributed() bool { return h.Table.Cluster != "" }

// IsShared is true if other servers hold some of the rows, or copies of them.
func (h *Hosts) IsShared() bool { return h.IsDistributed() || h.Table.IsReplicated() }

// Broadcasts is true if a statement about the stored table runs on other servers too.
func (h *Hosts) Broadcasts() bool { return h.IsDistributed() || h.InReplicatedDatabase() }

// InReplicatedDatabase is true if the database itself sends each statement to all of its hosts.
func (h *Hosts) InReplicatedDatabase() bool { return h.Table.DatabaseEngine == "Replicated" }

// Identity is the same for a table on all of its nodes, and after it is renamed.
func (h *Hosts) Identity() string {
	switch first := h.Readers[0]; {
	case first.replica.path != "":
		return first.replica.keeper + first.replica.path
	case first.table.HasUUID():
		return first.table.UUID
	}
	return h.Table.Stored.SQL()
}

// Shard tells the connected node's rows from those of other shards and copies.
func (h *Hosts) Shard() string { return cmp.Or(h.Nodes[0].replica.path, h.Nodes[0].self) }

// Down names the replicas that were left out, and will catch up by themselves.
func (h *Hosts) Down() (names []string) {
	if !h.Table.IsReplicated() {
		return nil
	}
	for i, nodes := range h.Shards() {
		names = append(names, h.down[i+1]...)
		for _, node := range nodes {
			if !node.IsLive && len(h.down[i+1]) == 0 {
				names = append(names, node.String())
			}
		}
	}
	return names
}

func (n *Node) String() string { return fmt.Sprintf("%s of shard %d", n.Name, n.Shard) }

// chooseReaders keeps the Readers' addresses, by which results are filed.
func (h *Hosts) chooseReaders() error {
	for i, nodes := range h.Shards() {
		first := slices.IndexFunc(nodes, func(n *Node) bool { return n.IsLive })
		if slices.ContainsFunc(nodes, func(n *Node) bool { return n.IsConnected && !n.IsLive }) {
			return fmt.Errorf("%w: %s is read-only on the connected replica, which has lost its keeper", ErrUnavailable, h.Table.Stored)
		} else if first < 0 {
			return fmt.Errorf("%w: shard %d has no replica that is up and has its keeper (%s)", ErrUnavailable, i+1, names(nodes))
		}
		if !h.IsDistributed() || !h.Table.IsReplicated() && len(h.Live()) == len(h.Nodes) {
			h.Readers[i] = nodes[first]
			continue
		}
		*h.Readers[i] = *nodes[max(first, slices.IndexFunc(nodes, func(n *Node) bool { return n.IsConnected }))]
		h.Readers[i].standsIn = true
	}
	return nil
}

func names(nodes []*Node) string {
	return chsql.Commas(list.Map(nodes, func(n *Node) string { return n.Name }))
}
