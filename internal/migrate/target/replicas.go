package target

import (
	"context"

	"github.com/chroaring/chroaring/internal/list"
)

// Sync waits until the nodes have the rows that their other replicas have, so that they can be compared.
func (t *Target) Sync(ctx context.Context) error {
	if !t.table.Exists() {
		return nil
	}
	return t.hosts.Sync(ctx, t.table.Stored)
}

// isStagingReplicated is true where any replica may be the one that runs the ALTER. Each
// then has the staged parts, and takes them into the target without a copy.
func (t *Target) isStagingReplicated() bool { return t.table.IsReplicated() && t.hosts.Broadcasts() }

// awaitStaging waits until every replica that could publish has all that is staged.
func (t *Target) awaitStaging(ctx context.Context) error {
	if !t.isStagingReplicated() {
		return nil
	}
	return t.hosts.Sync(ctx, t.staging())
}

// AwaitReplicas waits until each live replica has what the target has in some partitions.
func (t *Target) AwaitReplicas(ctx context.Context, changes []*Change) error {
	if len(changes) == 0 || t.isDryRun() {
		return nil
	}
	return t.hosts.Spread(ctx, list.Map(changes, (*Change).partitionID))
}
