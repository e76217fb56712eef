package cluster

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
)

// A replicated table has a log in its keeper. Each replica copies the log into a
// queue of its own, moves its log_pointer, and removes each entry once it is done.
// Reading those needs no connection to the replica, nor any cluster.

// Task is something that a live replica has yet to do.
type Task struct {
	Replica string
	// Partition is an ID, or "" if the replica has yet to read the log.
	Partition string

	isOrphan bool // it may be that only a replica which is down has the rows
}

var (
	// See ReplicatedMergeTreeLogEntry.cpp. Merges and mutations bring no rows.
	changesRows = lazy.Regexp(`\n(?:get|attach|drop|detach|REPLACE_RANGE)\n(?:drop_range_name: )?([^_\s]+)_`)
	sourceLine  = lazy.Regexp(`\nsource replica: (.*)\n`)
	hostLines   = lazy.Regexp(`(?s)^host: ([^\n]*)\n.*\ntcp_port: (\d+)`)
)

type taskFilter func(replica, partitionID string, shard int) bool

// watch follows the replicas of one table.
type watch struct {
	hosts   *Hosts
	table   chsql.TableName
	matters taskFilter
	heads   map[*Node]uint64 // by reader, the end of its shard's log when the watch began
	entries map[string]bool  // those in the queues, once all replicas had read that far
}

// replicaState is the keeper's nodes for one replica, by name.
type replicaState map[string]string

func (s replicaState) isActive() bool { return s["is_active"] != "" }

func (w *watch) look(ctx context.Context) (tasks []Task, err error) {
	replicas, err := w.readReplicas(ctx)
	if err != nil {
		return nil, err
	}
	for _, reader := range w.hosts.Readers {
		for name, state := range replicas[reader] {
			if isBehind := state["is_lost"] == "1" || clickhouse.Number(state["log_pointer"]) < w.heads[reader]; isBehind && state.isActive() && w.matters(name, "", reader.Shard) {
				tasks = append(tasks, Task{Replica: w.hosts.describe(reader, name, state)})
			}
		}
	}
	if len(tasks) > 0 {
		return tasks, nil
	}
	rows, err := w.hosts.Rows(ctx, w.hosts.Readers, w.hosts.inKeeper(w.table, "path, name, value", "'/replicas/' || arrayJoin(mapKeys(replica_is_active)) || '/queue'"))
	isFirst := w.entries == nil
	if isFirst {
		w.entries = map[string]bool{}
	}
	for _, row := range rows {
		name, key, change := path.Base(path.Dir(row.Cells[0])), fmt.Sprint(row.Node.Shard, row.Cells[:2]), changesRows().FindStringSubmatch(row.Cells[2])
		state := replicas[row.Node][name]
		if w.entries[key] = w.entries[key] || isFirst; w.entries[key] && change != nil && state.isActive() && w.matters(name, change[1], row.Node.Shard) {
			tasks = append(tasks, Task{w.hosts.describe(row.Node, name, state), change[1], isOrphan(row.Cells[2], name, replicas[row.Node])})
		}
	}
	return tasks, err
}

// isOrphan looks at who wrote an entry of a replica's queue. One that has just joined wrote its own.
func isOrphan(entry, owner string, replicas map[string]replicaState) bool {
	if source := sourceLine().FindStringSubmatch(entry); source != nil && source[1] != "" {
		return !replicas[source[1]].isActive()
	}
	return !slices.ContainsFunc(slices.Collect(maps.Keys(replicas)), func(name string) bool { return name != owner && replicas[name].isActive() })
}

// readReplicas returns the replicas of each reader's shard, by name.
func (w *watch) readReplicas(ctx context.Context) (map[*Node]map[string]replicaState, error) {
	h := w.hosts
	// The value of is_active may be empty.
	query := h.inKeeper(w.table, "path, name, if(name = 'is_active', '1', value) AS content", "'/replicas/' || arrayJoin(mapKeys(replica_is_active))") + " AND name IN ('is_active', 'is_lost', 'log_pointer', 'host')"
	if len(w.heads) == 0 {
		query += " UNION ALL " + h.inKeeper(w.table, "'', max(name), ''", "'/log'")
	}
	rows, err := h.Rows(ctx, h.Readers, query)
	if err != nil {
		return nil, err
	}
	replicas := map[*Node]map[string]replicaState{}
	for _, reader := range h.Readers {
		replicas[reader] = map[string]replicaState{}
	}
	for _, row := range rows {
		if name := path.Base(row.Cells[0]); row.Cells[0] != "" {
			if replicas[row.Node][name] == nil {
				replicas[row.Node][name] = replicaState{}
			}
			replicas[row.Node][name][row.Cells[1]] = row.Cells[2]
		} else if index, has := strings.CutPrefix(row.Cells[1], "log-"); has {
			w.heads[row.Node] = clickhouse.Number(index) + 1
		} else {
			w.heads[row.Node] = 0
		}
	}
	for _, node := range h.Live() {
		state, known := replicas[h.Readers[node.Shard-1]][node.replica.name]
		node.IsLive = state.isActive() || !known && w.table != h.Table.Stored && h.InReplicatedDatabase() // which names replicas in its own way
	}
	for reader, states := range replicas {
		if down := list.Filter(slices.Sorted(maps.Keys(states)), func(name string) bool { return !states[name].isActive() }); w.table == h.Table.Stored {
			h.down[reader.Shard] = list.Map(down, func(name string) string { return h.describe(reader, name, states[name]) })
		}
	}
	return replicas, h.chooseReaders()
}

func (h *Hosts) describe(reader *Node, name string, state replicaState) string {
	text := "the replica " + name
	if h.IsDistributed() {
		text += fmt.Sprint(" of shard ", reader.Shard)
	}
	if host := hostLines().FindStringSubmatch(state["host"]); host != nil {
		text += " (" + host[1] + ":" + host[2] + ")"
	}
	return text
}
