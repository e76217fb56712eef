package target

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
)

// The replicas of a table may share nothing but their keeper. So each import keeps
// inserting into a partition of its own in a small replicated table. The keeper
// shows which partition came first, and whether its import still inserts.
const (
	beatInterval = time.Second
	// An import that has been silent for this long is taken for dead.
	leaseTime = 10 * time.Second
	// One that finds it has been silent for this long stops.
	longestSilence = 8 * time.Second
)

// lease keeps out imports on the other replicas of a table that is not Distributed.
func (t *Target) lease(ctx context.Context, lose func(error)) (release func(), err error) {
	if !t.table.IsReplicated() || t.hosts.IsDistributed() {
		return func() {}, nil
	}
	table, own := t.beside("lock", t.owner()), fmt.Sprint(rand.Uint64())
	// Only in a Replicated database is the table also that of the other replicas' imports.
	isShared := t.hosts.InReplicatedDatabase()
	if !isShared {
		if err := t.hosts.Drop(ctx, table); err != nil {
			return nil, err
		}
	}
	// A crash can leave a replica's name in the keeper, so each import takes a new one.
	err = t.session.Change(ctx, fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (import UInt64) ENGINE = %s PARTITION BY import ORDER BY tuple() COMMENT 'The lock of a running chroaring import'",
		table.SQL(), t.hosts.EngineAs(own, "_chroaring_lock")))
	if err != nil {
		return nil, err
	}
	stop, err := t.beat(ctx, "INSERT INTO "+table.SQL()+" SELECT "+own, lose)
	if err == nil {
		err = t.awaitTurn(ctx, table, own)
	}
	release = func() {
		dropping, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseTime)
		defer cancel()
		if isKept := stop(); !isShared || isKept && err == nil {
			_ = t.hosts.Drop(dropping, table) // one that is left only makes the next import wait
		}
	}
	if err != nil {
		release()
	}
	return release, err
}

// beat runs a statement now, and then every second until it is stopped. stop says whether none was missed.
func (t *Target) beat(ctx context.Context, statement string, lose func(error)) (stop func() bool, err error) {
	beating, fail := context.WithCancelCause(context.WithoutCancel(ctx))
	silence := time.AfterFunc(longestSilence, func() { fail(errors.New("the keeper has not heard from it for too long")) })
	once := func() error {
		began := time.Now()
		err := t.session.Change(beating, statement)
		silence.Reset(longestSilence - time.Since(began))
		return err
	}
	var running sync.WaitGroup
	if err = once(); err == nil {
		running.Go(func() {
			for beating.Err() == nil {
				select {
				case <-beating.Done():
				case <-time.After(beatInterval):
					if err := once(); err != nil {
						fail(err)
					}
				}
			}
		})
	}
	unwatch := context.AfterFunc(beating, func() { lose(context.Cause(beating)) })
	return func() bool {
		isKept := unwatch()
		fail(nil)
		running.Wait()
		silence.Stop()
		return isKept
	}, err
}

// awaitTurn fails if an import that came before ours is alive.
func (t *Target) awaitTurn(ctx context.Context, table chsql.TableName, own string) error {
	var seen string
	for deadline := time.Now().Add(leaseTime); ; time.Sleep(beatInterval / 5) {
		isLast := time.Now().After(deadline)
		imports, err := t.hosts.Partitions(ctx, table)
		ours := list.Filter(imports, func(row []string) bool { return row[0] == own })
		if err != nil {
			return err
		} else if len(ours) == 0 {
			return ErrLockLost
		}
		ahead := list.Filter(imports, func(row []string) bool { return clickhouse.Number(row[1]) < clickhouse.Number(ours[0][1]) })
		if seen != "" && seen != fmt.Sprint(ahead) {
			return fmt.Errorf("another import into %s is running, on another replica", t.table)
		} else if seen = fmt.Sprint(ahead); len(ahead) == 0 || isLast {
			return nil
		}
	}
}
