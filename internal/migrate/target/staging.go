package target

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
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
	if err := t.dropStaging(ctx); err != nil {
		return err
	}
	err := work(ctx)
	if errors.Is(context.Cause(ctx), ErrLockLost) || !t.hasStaged {
		return err // the staging table may be another run's by now
	}
	cleanUp, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	if dropErr := t.dropStaging(cleanUp); dropErr != nil && err == nil {
		return fmt.Errorf("%s is left for the next run to clear: %w", t.staging, dropErr)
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
	if holder := t.markHolder(); holder != t.staging {
		if err := t.session.Change(ctx, "DROP TABLE IF EXISTS "+holder.SQL()+" SYNC"); err != nil {
			return err
		}
	}
	return t.session.Change(ctx, "DROP TABLE IF EXISTS "+t.staging.SQL()+" SYNC")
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
	create, clauses, settings := "CREATE TABLE "+t.staging.SQL()+" AS "+t.table.SQL(), t.table.Clauses, neverMerge
	switch ownDisk := t.definesItsDisk(); {
	case t.table.Cluster != "" || t.way == byInserting && ownDisk: // its disks and TTLs need not apply here
		clauses = t.table.KeyClauses()
	case ownDisk && t.way == byAttaching:
		return fmt.Errorf("%s is replicated and defines its disk itself, which the server will not let us repeat for staging; name the disk in the server's config", t.table)
	case ownDisk: // the server hides the arguments of disk(...), but copies them along with the engine
		return t.session.Change(ctx, create, "SYSTEM STOP MERGES "+t.staging.SQL())
	case t.way == byAttaching:
		// A replicated table ignores a part that it has seen before, even if its rows are gone. A UUID makes each part new.
		settings += ", assign_part_uuids = 1"
	}
	joint := " SETTINGS "
	if strings.Contains(clauses, joint) {
		joint = ", "
	}
	return t.session.Change(ctx, create+"\nENGINE = MergeTree"+clauses+joint+settings)
}
