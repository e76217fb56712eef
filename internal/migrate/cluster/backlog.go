package cluster

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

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

	from     string // the replica that has the rows
	isOrphan bool   // and that is down
}

var (
	// See ReplicatedMergeTreeLogEntry.cpp. Merges and mutations bring no rows.
	changesRows = lazy.Regexp(`\n(?:get|attach|drop|detach|REPLACE_RANGE)\n(?:drop_range_name: )?([^_\s]+)_`)
	sourceLine  = lazy.Regexp(`\nsource replica: (.*)\n`)
	hostLines   = lazy.Regexp(`(?s)^host: ([^\n]*)\n.*\ntcp_port: (\d+)`)
)

// This is also the wait for rows that a replica wrote before it went down, since no other may have them.
const shortPatience = 10 * time.Second

// Sync waits until a table has, on each live node, all the rows that its other replicas had by now.
func (h *Hosts) Sync(ctx context.Context, table chsql.TableName) error {
	return h.await(ctx, table, func(replica, _ string, shard int) bool {
		return slices.ContainsFunc(h.Live(), func(n *Node) bool { return n.Shard == shard && n.replica.name == replica }) || h.InReplicatedDatabase() && table != h.Table.Stored
	})
}

// Spread is Sync in some partitions, and for every live replica, whether or not it is one of the nodes.
func (h *Hosts) Spread(ctx context.Context, table chsql.TableName, partitionIDs []string) error {
	return h.await(ctx, table, func(_, id string, _ int) bool { return id == "" || slices.Contains(partitionIDs, id) })
}

type taskFilter func(replica, partitionID string, shard int) bool

func (h *Hosts) await(ctx context.Context, table chsql.TableName, matters taskFilter) error {
	if !h.Table.IsReplicated() {
		return nil
	} else if h.session.Script != nil {
		onCluster := ""
		if h.IsDistributed() {
			onCluster = "ON CLUSTER " + chsql.Quote(h.Table.Cluster) + " "
		}
		return h.session.Change(ctx, "SYSTEM SYNC REPLICA "+onCluster+table.SQL()+" LIGHTWEIGHT")
	}
	seconds, _ := strconv.ParseFloat(h.session.Value("receive_timeout"), 64) // as for SYSTEM SYNC REPLICA
	tasks, err := h.backlog(ctx, table, time.Duration(seconds*float64(time.Second)), matters)
	if err != nil || len(tasks) == 0 {
		return err
	} else if tasks[0].isOrphan {
		return fmt.Errorf("%w: %s lacks rows of %s that were written on the replica %s, which is down", ErrUnavailable, tasks[0].Replica, table, tasks[0].from)
	}
	return fmt.Errorf("%w: %s has not caught up with %s in %v seconds. Its system.replication_queue says why; --setting receive_timeout=SECONDS waits longer",
		ErrUnavailable, tasks[0].Replica, table, seconds)
}

// Behind returns what a table's live replicas have still not done after a short wait.
func (h *Hosts) Behind(ctx context.Context, table chsql.TableName) ([]Task, error) {
	if !h.Table.IsReplicated() {
		return nil, nil
	}
	return h.backlog(ctx, table, shortPatience, func(string, string, int) bool { return true })
}

// backlog waits for the tasks that there are now, and not for later ones. Its patience starts anew with each that is done.
func (h *Hosts) backlog(ctx context.Context, table chsql.TableName, patience time.Duration, matters taskFilter) ([]Task, error) {
	w := &watch{hosts: h, table: table, matters: matters, heads: map[*Node]uint64{}}
	since, before := time.Now(), 0
	for pause := 5 * time.Millisecond; ; pause = min(pause*3/2, time.Second) {
		tasks, err := w.look(ctx)
		if len(tasks) != before {
			since, before = time.Now(), len(tasks)
		}
		orphans := list.Filter(tasks, func(t Task) bool { return t.isOrphan })
		if err != nil || len(tasks) == 0 || time.Since(since) > patience {
			return tasks, err
		} else if len(orphans) == len(tasks) && time.Since(since) > shortPatience {
			return orphans, nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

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
			if state.isActive() && clickhouse.Number(state["log_pointer"]) < w.heads[reader] && w.matters(name, "", reader.Shard) {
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
			task := Task{Replica: w.hosts.describe(row.Node, name, state), Partition: change[1]}
			if source := sourceLine().FindStringSubmatch(row.Cells[2]); source != nil && source[1] != "" {
				task.from, task.isOrphan = source[1], !replicas[row.Node][source[1]].isActive()
			}
			tasks = append(tasks, task)
		}
	}
	return tasks, err
}

// readReplicas returns the replicas of each reader's shard, by name.
func (w *watch) readReplicas(ctx context.Context) (map[*Node]map[string]replicaState, error) {
	h := w.hosts
	// The value of is_active may be empty.
	query := h.inKeeper(w.table, "path, name, if(name = 'is_active', '1', value) AS content", "'/replicas/' || arrayJoin(mapKeys(replica_is_active))") + " AND name IN ('is_active', 'log_pointer', 'host')"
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
