package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/clickhouse"
)

// A killed import's lock lasts until the server fails to write to it.
const lockPatience = 5 * time.Second

var errLockLost = errors.New("the import lost its connection to the server, or its lock was killed")

// lock makes this the only import into the target on this server. The lock is
// an endless query: no two queries may share an ID, and one ends when its
// client dies. The returned context ends if the lock does.
func (im *importer) lock(ctx context.Context) (locked context.Context, unlock func(), err error) {
	id := "chroaring-lock" + im.staging.table
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(100 * time.Millisecond) {
		if locked, unlock, err = im.tryLock(ctx, id); !clickhouse.IsCode(err, proto.ErrQueryWithSameIDIsAlreadyRunning) || ctx.Err() != nil {
			break
		}
		if time.Now().After(deadline) {
			return nil, nil, fmt.Errorf("another import into %s is running. If its machine is gone: KILL QUERY WHERE query_id = %s", im.target, quote(id))
		}
	}
	if err != nil {
		return nil, nil, err
	}
	// The queries of a killed import may still be running.
	im.idPrefix = "chroaring-work" + im.staging.table + "-"
	if _, err := im.rows(ctx, "KILL QUERY WHERE startsWith(query_id, "+quote(im.idPrefix)+") AND user = currentUser() SYNC"); err != nil {
		unlock()
		return nil, nil, err
	}
	return locked, unlock, nil
}

func (im *importer) tryLock(ctx context.Context, id string) (context.Context, func(), error) {
	// The lock must outlast Ctrl-C, for the clean-up.
	holding, release := context.WithCancel(context.WithoutCancel(ctx))
	locked, lose := context.WithCancelCause(ctx)
	acquired, ended := make(chan struct{}), make(chan error, 1)
	acquire := sync.OnceFunc(func() { close(acquired) })
	var running sync.WaitGroup
	running.Go(func() {
		ended <- im.client.Do(holding, ch.Query{
			Body:    "SELECT sleepEachRow(0.05) FROM system.numbers SETTINGS max_block_size = 1, max_execution_time = 0, max_result_rows = 0, max_rows_to_read = 0",
			QueryID: id, Result: new(proto.Results).Auto(), Settings: []ch.Setting{{Key: "replace_running_query", Value: "0"}},
			OnResult: func(context.Context, proto.Block) error {
				acquire()
				return nil
			},
		})
		lose(errLockLost)
	})
	select {
	case <-acquired:
		return locked, func() {
			release()
			running.Wait()
		}, nil
	case err := <-ended:
		release()
		return nil, nil, cmp.Or(err, errLockLost)
	}
}
