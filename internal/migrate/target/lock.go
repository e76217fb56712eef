package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
)

// A killed import's lock lasts until the server fails to write to it.
const lockPatience = 5 * time.Second

// ErrLockLost ends an import that can no longer be sure to be the only one.
var ErrLockLost = errors.New("the import lost its lock")

// lock makes this the only import into the target on this server. The lock is
// an endless query: no two queries may share an ID, and one ends when its
// client dies. The returned context ends if the lock does.
func (t *Target) lock(ctx context.Context) (locked context.Context, unlock func(), err error) {
	id := "chroaring-lock" + t.staging.Table
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(50 * time.Millisecond) {
		if locked, unlock, err = t.tryLock(ctx, id); !clickhouse.IsCode(err, proto.ErrQueryWithSameIDIsAlreadyRunning) || ctx.Err() != nil {
			break
		}
		if time.Now().After(deadline) {
			return nil, nil, fmt.Errorf("another import into %s is running. If its machine is gone: KILL QUERY WHERE query_id = %s", t.table, chsql.Quote(id))
		}
	}
	if err != nil {
		return nil, nil, err
	}
	// The queries of a killed import may still be running.
	prefix := "chroaring-work" + t.staging.Table + "-"
	if err := t.session.Change(ctx, "KILL QUERY WHERE startsWith(query_id, "+chsql.Quote(prefix)+") AND user = currentUser() SYNC"); err != nil {
		unlock()
		return nil, nil, err
	}
	t.session.IDPrefix = prefix
	return locked, unlock, nil
}

func (t *Target) tryLock(ctx context.Context, id string) (context.Context, func(), error) {
	// The lock must outlast Ctrl-C, for the clean-up.
	holding, release := context.WithCancel(context.WithoutCancel(ctx))
	locked, lose := context.WithCancelCause(ctx)
	acquired, ended := make(chan struct{}), make(chan error, 1)
	var running sync.WaitGroup
	running.Go(func() {
		err := t.session.Hold(holding, id, sync.OnceFunc(func() { close(acquired) }))
		ended <- err
		lose(fmt.Errorf("%w: %w", ErrLockLost, err))
	})
	select {
	case <-acquired:
		return locked, func() {
			release()
			running.Wait()
		}, nil
	case err := <-ended:
		release()
		return nil, nil, cmp.Or(err, ErrLockLost)
	}
}
