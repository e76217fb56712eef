package target

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chroaring/chroaring/internal/migrate/cluster"
)

const cleanUpTimeout = 5 * time.Minute

// Alone runs work as the only import into the target. It first clears what an
// earlier one left, and afterwards leaves no staging table, even if ctx has ended.
func (t *Target) Alone(ctx context.Context, work func(context.Context) error) error {
	if !t.isDryRun() {
		var unlock func()
		var err error
		if ctx, unlock, err = t.lock(ctx); err != nil {
			return err
		}
		defer unlock()
	}
	for _, step := range []func(context.Context) error{t.openLedger, t.dropStaging, t.settleRecords} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	err := work(ctx)
	if errors.Is(context.Cause(ctx), ErrLockLost) || !t.hasStaged {
		return err // the staging table may be another run's by now
	}
	cleanUp, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	if dropErr := t.dropStaging(cleanUp); dropErr != nil && err == nil {
		return fmt.Errorf("%s is left for the next run to clear: %w", t.staging(), dropErr)
	}
	return err
}

func (t *Target) dropStaging(ctx context.Context) error {
	if !t.isDryRun() && !t.isSettled {
		if err := t.settle(ctx); err != nil {
			return err
		}
	}
	t.isSettled = true
	if holder := t.markHolder(); holder != t.staging() {
		if err := t.hosts.Drop(ctx, holder); err != nil {
			return err
		}
	}
	return t.hosts.Drop(ctx, t.staging())
}

// Rows must stay as they were inserted until they are verified.
const neverMerge = "max_bytes_to_merge_at_max_space_in_pool = 0, parts_to_delay_insert = 1000000, parts_to_throw_insert = 1000000"

// emptyStaging makes the staging table afresh.
func (t *Target) emptyStaging(ctx context.Context) error {
	if t.hasStaged {
		if err := t.dropStaging(ctx); err != nil {
			return err
		}
	}
	t.hasStaged = true
	head, like, settings := "CREATE TABLE "+t.staging().SQL(), " AS "+t.table.Stored.SQL(), neverMerge
	if t.definesItsDisk() && t.way == byMoving { // the server hides the arguments of disk(...), but copies them along with the engine
		return t.session.Change(ctx, head+like, "SYSTEM STOP MERGES "+t.staging().SQL())
	} else if t.way == byAttaching {
		// A replicated table ignores a part that it has seen before, even if its rows are gone. A UUID makes each part new.
		settings += ", assign_part_uuids = 1"
	}
	// A replica that is down still has the last staging table, so the new one needs another path.
	suffix := "_chroaring_staging_" + rand.Text()
	return t.hosts.Everywhere(ctx, head, func(node *cluster.Node) string {
		engine, clauses, joint := "MergeTree", node.Clauses(), " SETTINGS "
		if t.isStagingReplicated() {
			engine = t.hosts.Engine(node, suffix)
		}
		if t.definesItsDisk() {
			clauses = t.table.KeyClauses()
		}
		if strings.Contains(clauses, joint) {
			joint = ", "
		}
		return like + "\nENGINE = " + engine + clauses + joint + settings
	})
}
