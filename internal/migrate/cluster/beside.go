package cluster

import (
	"fmt"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
)

// engineFor is the engine of a table whose replicas are those of the node's own,
// for a statement that all nodes get. Its keeper path is that table's, with a suffix.
func (n *Node) engineFor(suffix string) string {
	args := n.table.EngineArgs
	if !n.table.IsReplicated() || len(args) < 2 {
		return "ReplicatedMergeTree"
	}
	return replicatedEngine(strings.ReplaceAll(chsql.Word(args[0]), "{uuid}", n.table.UUID), suffix, chsql.Word(args[1]))
}

func replicatedEngine(path, suffix, name string) string {
	return fmt.Sprintf("ReplicatedMergeTree(%s, %s)", chsql.Quote(strings.TrimSuffix(path, "/")+suffix), chsql.Quote(name))
}

// Engine is the engine of a table that is replicated just as the stored one is, if that is.
// Tables with the same suffix, in one shard, are replicas of each other.
func (h *Hosts) Engine(node *Node, suffix string) string {
	switch own := node.replica; {
	case !h.Table.IsReplicated():
		return "MergeTree"
	case h.InReplicatedDatabase() || !h.Table.Exists(): // such a database chooses the path, and by default allows no other
		return "ReplicatedMergeTree"
	case h.IsDistributed():
		return node.engineFor(suffix)
	case own.keeper != defaultKeeper:
		return replicatedEngine(own.keeper+":"+own.path, suffix, own.name)
	default:
		return replicatedEngine(own.path, suffix, own.name)
	}
}

// EngineAs is Engine for the connected node, under another replica name.
func (h *Hosts) EngineAs(name, suffix string) string {
	node := *h.Readers[0]
	node.replica.name = name
	return h.Engine(&node, suffix)
}

// Clauses returns what follows the engine in the stored table's definition on a node.
func (n *Node) Clauses() string { return n.table.Clauses }
