package target

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
)

// A killed import's lock lasts until the server fails to write to it.
const lockPatience = 5 * time.Second

// This gives a row only once a second, since each would cross the network.
const quietlyEndless = "SELECT number FROM numbers() WHERE sleepEachRow(0.05) + number % 20 = 0"

// guard is one of the things that keep other imports out. It calls lose if it ends before it is released.
type guard func(ctx context.Context, lose func(error)) (release func(), err error)

// lock makes this the only import into the target. The returned context ends if the lock does.
func (t *Target) lock(ctx context.Context) (locked context.Context, unlock func(), err error) {
	locked, cancel := context.WithCancelCause(ctx)
	var releases []func()
	unlock = func() {
		for _, release := range slices.Backward(releases) {
			release()
		}
		cancel(nil)
	}
	for _, take := range []guard{t.lockServer, t.lockNodes, t.lease} {
		release, err := take(ctx, func(err error) { cancel(fmt.Errorf("%w: %w", ErrLockLost, err)) })
		if err != nil {
			unlock()
			return nil, nil, err
		}
		releases = append(releases, release)
	}
	return locked, unlock, nil
}

func (t *Target) lockID() string {
	return "chroaring-lock" + t.beside("staging", t.table.Stored.SQL()).Table
}

// lockServer keeps out imports on the connected server. Its lock is an endless
// query: no two queries may share an ID, and one ends when its client dies.
func (t *Target) lockServer(ctx context.Context, lose func(error)) (release func(), err error) {
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(50 * time.Millisecond) {
		if release, err = hold(ctx, t.session, t.lockID(), clickhouse.Endless, lose); !clickhouse.IsCode(err, proto.ErrQueryWithSameIDIsAlreadyRunning) || ctx.Err() != nil {
			break
		}
		if time.Now().After(deadline) {
			return nil, t.busy("", t.lockID())
		}
	}
	if err != nil {
		return nil, err
	}
	// The queries of a killed import may still be running.
	prefix := "chroaring-work" + t.staging().Table + "-"
	if err := t.session.Change(ctx, "KILL QUERY WHERE startsWith(query_id, "+chsql.Quote(prefix)+") AND user = currentUser() SYNC"); err != nil {
		release()
		return nil, err
	}
	t.session.IDPrefix = prefix
	return release, nil
}

func (t *Target) busy(where, id string) error {
	return fmt.Errorf("another import into %s is running%s. If its machine is gone: KILL QUERY WHERE initial_query_id = %s", t.table, where, chsql.Quote(id))
}

// lockNodes keeps out imports into the same stored table on the other nodes. A
// Distributed target's import shows itself on each, with another endless query,
// and then looks for others. Of two that start at once, at least one sees the other.
func (t *Target) lockNodes(ctx context.Context, _ func(error)) (release func(), err error) {
	own := t.lockID() + "-" + rand.Text()
	release = func() {}
	if t.hosts.IsDistributed() {
		if release, err = t.show(ctx, own); err != nil {
			return nil, err
		}
	}
	began := time.Now()
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, lockPatience/10) {
		rows, err := t.hosts.Rows(ctx, t.hosts.Live(), "SELECT DISTINCT initial_query_id FROM system.processes WHERE startsWith(initial_query_id, "+chsql.Quote(t.lockID())+")")
		rivals := list.Filter(rows, func(row cluster.Row) bool {
			return row.Cells[0] != own && (row.Cells[0] != t.lockID() || !row.Node.IsConnected)
		})
		shown := len(list.Filter(rows, func(row cluster.Row) bool { return row.Cells[0] == own }))
		if err == nil && len(rivals) == 0 && (shown == len(t.hosts.Live()) || !t.hosts.IsDistributed()) {
			return release, nil
		}
		// Of two that see each other, the one with the lower ID waits for the other to give up.
		patience := lockPatience
		if t.hosts.IsDistributed() && !slices.ContainsFunc(rivals, func(row cluster.Row) bool { return row.Cells[0] != t.lockID() && row.Cells[0] < own }) {
			patience *= 2
		}
		if isLate := time.Since(began) > patience; err == nil && isLate && len(rivals) > 0 {
			err = t.busy(strings.TrimSuffix(" on "+rivals[0].Node.Name, " on "), rivals[0].Cells[0])
		} else if err == nil && isLate {
			err = fmt.Errorf("%w: not every node has taken the import's lock", cluster.ErrUnavailable)
		}
		if err != nil {
			release()
			return nil, err
		}
		time.Sleep(pause)
	}
}

// show starts an endless query on each node. One ends if a node dies, which is no reason to stop: our own server's lock still shows.
func (t *Target) show(ctx context.Context, id string) (release func(), err error) {
	if !t.table.IsReplicated() && !t.hosts.InReplicatedDatabase() { // then there may be no ON CLUSTER, which this finds out
		if err := t.hosts.Drain(ctx, t.staging()); err != nil {
			return nil, err
		}
	}
	// Stopping a query through another node drops that one's connections, which an embedded ClickHouse does not survive.
	sessions, err := t.hosts.Connections(ctx)
	query := quietlyEndless
	if err == nil && len(sessions) == 0 {
		sessions, query = []*clickhouse.Session{t.session}, t.hosts.On(t.hosts.Live(), query)
	}
	var releases []func()
	release = func() {
		for _, release := range releases {
			release()
		}
	}
	for _, session := range sessions {
		stop, err := hold(ctx, session, id, query, func(error) {})
		if err != nil {
			release()
			return nil, err
		}
		releases = append(releases, stop)
	}
	return release, err
}

// hold starts an endless query.
func hold(ctx context.Context, session *clickhouse.Session, id, query string, lose func(error)) (release func(), err error) {
	// The lock must outlast Ctrl-C, for the clean-up.
	holding, stop := context.WithCancel(context.WithoutCancel(ctx))
	acquired, ended := make(chan struct{}), make(chan error, 1)
	var running sync.WaitGroup
	running.Go(func() {
		ended <- cmp.Or(session.Hold(holding, id, query, sync.OnceFunc(func() { close(acquired) })), ErrLockLost)
	})
	select {
	case <-acquired:
		running.Go(func() { lose(<-ended) })
		return func() {
			stop()
			running.Wait()
		}, nil
	case err := <-ended:
		stop()
		return nil, err
	}
}
