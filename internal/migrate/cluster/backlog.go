package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
)

// ErrOrphans ends the error of a wait that was given up early.
var ErrOrphans = errors.New("that only a replica which is down has")

// This is also the wait for rows that a replica wrote before it went down, since no other may have them.
const shortPatience = 10 * time.Second

// Sync waits until a table has, on each live node, all the rows that its other replicas had by now.
func (h *Hosts) Sync(ctx context.Context, table chsql.TableName) error {
	return h.await(ctx, table, func(replica, _ string, shard int) bool {
		return slices.ContainsFunc(h.Live(), func(n *Node) bool { return n.Shard == shard && n.replica.name == replica }) || h.InReplicatedDatabase() && table != h.Table.Stored
	})
}

// Spread is Sync in some partitions of the stored table, and for every live replica, whether or not it is one of the nodes.
func (h *Hosts) Spread(ctx context.Context, partitionIDs []string) error {
	return h.await(ctx, h.Table.Stored, func(_, id string, _ int) bool { return id == "" || slices.Contains(partitionIDs, id) })
}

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
		return fmt.Errorf("%w: %s lacks rows of %s %w", ErrUnavailable, tasks[0].Replica, table, ErrOrphans)
	}
	return fmt.Errorf("%w: %s has not caught up with %s in %v seconds. Its system.replication_queue says why; --setting receive_timeout=SECONDS waits longer",
		ErrUnavailable, tasks[0].Replica, table, seconds)
}

// Behind returns what the stored table's live replicas have still not done after a short wait.
func (h *Hosts) Behind(ctx context.Context) ([]Task, error) {
	if !h.Table.IsReplicated() {
		return nil, nil
	}
	return h.backlog(ctx, h.Table.Stored, shortPatience, func(string, string, int) bool { return true })
}

// backlog waits for the tasks that there are now, and not for later ones. Its patience starts anew with each that is done.
func (h *Hosts) backlog(ctx context.Context, table chsql.TableName, patience time.Duration, matters taskFilter) ([]Task, error) {
	w := &watch{hosts: h, table: table, matters: matters, heads: map[*Node]uint64{}}
	began, since, before := time.Now(), time.Now(), 0
	hasTold := false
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
		if !hasTold && time.Since(began) > shortPatience/2 {
			hasTold = true
			fmt.Fprintf(h.log, "Waiting for %s to catch up with %s\n", tasks[0].Replica, table)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
