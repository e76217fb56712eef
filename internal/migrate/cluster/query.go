package cluster

import (
	"context"
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
)

// selfSQL tells servers apart, whatever address they are reached by.
const selfSQL = "hostName() || ':' || toString(tcpPort()) || ' ' || toString(serverUUID())"

// Condition holds on this node alone.
func (n *Node) Condition() string { return among([]*Node{n}) }

func among(nodes []*Node) string {
	return "has([" + chsql.QuoteAll(list.Map(nodes, func(n *Node) string { return n.self })) + "], " + selfSQL + ")"
}

// Row is a row of a query, and the node that gave it.
type Row struct {
	Node  *Node
	Cells []string
}

// Rows runs a query on each of some nodes. It must have no scalar subquery
// over a table, since the connected node would compute that for all.
func (h *Hosts) Rows(ctx context.Context, nodes []*Node, query string) ([]Row, error) {
	return h.Watch(ctx, nodes, query, func(uint64) {})
}

// Watch is Rows that reports how many more rows the servers have read.
func (h *Hosts) Watch(ctx context.Context, nodes []*Node, query string, onRead func(rows uint64)) ([]Row, error) {
	if !h.IsDistributed() {
		rows, err := h.session.Watch(ctx, query, onRead)
		return list.Map(rows, func(cells []string) Row { return Row{h.Nodes[0], cells} }), err
	}
	numbered := h.Nodes
	if nodes[0].standsIn {
		numbered = h.Readers
	}
	rows, err := h.session.Watch(ctx, h.on(nodes, "_shard_num, *", query), onRead)
	return list.Map(rows, func(cells []string) Row { return Row{numbered[clickhouse.Number(cells[0])-1], cells[1:]} }), err
}

// On returns a query for the rows that another gives on each of some nodes.
func (h *Hosts) On(nodes []*Node, query string) string {
	if !h.IsDistributed() {
		return query
	}
	return "SELECT * FROM (" + h.on(nodes, "*", query) + ")"
}

// Lenient returns hosts whose queries leave out a shard that does not answer. That is good only for a report.
func (h *Hosts) Lenient() *Hosts {
	lenient := *h
	lenient.skipsShards = true
	return &lenient
}

// on sends the query to more nodes than are wanted, since ClickHouse has no way
// to name one. The others see that it is not for them, and read nothing.
func (h *Hosts) on(nodes []*Node, columns, query string) string {
	function, condition, settings := "clusterAllReplicas", among(nodes), fmt.Sprint("skip_unavailable_shards = ", h.skipsShards || len(h.Live()) < len(h.Nodes))
	if nodes[0].standsIn {
		// No shard may be skipped, which would look like one that has no rows. Nor may a replica answer that we have not waited for.
		wanted := list.Filter(h.Live(), func(n *Node) bool { return slices.Contains(nodes, h.Readers[n.Shard-1]) })
		allowed := append(h.Live(), &Node{self: h.outsider})
		function, settings = "cluster", fmt.Sprint("load_balancing = 'first_or_random', load_balancing_first_offset = ", h.liveOffset())
		settings += fmt.Sprint(", skip_unavailable_shards = ", h.skipsShards)
		condition = fmt.Sprintf("%s AND (SELECT throwIf(NOT %s, %s)) = 0", among(wanted), among(allowed), chsql.Quote(staleReplica))
	}
	return fmt.Sprintf("SELECT %s FROM %s(%s, view(SELECT * FROM (%s) WHERE %s)) SETTINGS %s", columns, function, chsql.Quote(h.Table.Cluster), query, condition, settings+h.session.ForOtherNodes()+h.resets)
}

// liveOffset is a position in a shard's list of replicas at which every shard has a live one, if there is such.
func (h *Hosts) liveOffset() int {
	shards := h.Shards()
	for offset := range h.Nodes {
		if !slices.ContainsFunc(shards, func(nodes []*Node) bool { return !nodes[offset%len(nodes)].IsLive }) {
			return offset
		}
	}
	return 0
}

// Into is what follows INSERT INTO for a table that stands beside the stored one
// on each node. shard is the SQL for a row's shard, from 1.
func (h *Hosts) Into(table chsql.TableName, shard string) string {
	if !h.IsDistributed() {
		return table.SQL()
	}
	// A replicated table takes its rows on one node. Others take them on every node of the shard.
	function, keys := "clusterAllReplicas", list.Map(h.Readers, func(n *Node) string { return fmt.Sprint(n.Number - 1) })
	if !h.Table.IsReplicated() && len(h.Nodes) > len(h.Readers) {
		function, keys = "cluster", nil
		var slot uint64
		for _, weight := range h.Weights {
			keys, slot = append(keys, fmt.Sprint(slot)), slot+weight
		}
	}
	return fmt.Sprintf("FUNCTION %s(%s, toUInt32([%s][%s]))", function, chsql.QuoteAll([]string{h.Table.Cluster, table.Database, table.Table}), chsql.Commas(keys), shard)
}
