package migrate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/compare"
	"github.com/chroaring/chroaring/internal/migrate/target"
	"github.com/chroaring/chroaring/internal/report"
)

// Import loads a source into a table, and fills the outcome. It returns nil only
// if the target holds the source's rows. A dry run's changes go to script.
func Import(ctx context.Context, client *clickhouse.Client, options ImportOptions, outcome *report.Outcome, script, log io.Writer) error {
	j, err := open(ctx, client, options, outcome, log)
	if err != nil {
		return err
	}
	defer func() { outcome.Down = j.Hosts.Down() }()
	table := target.New(j.Comparer)
	if err := table.Accept(ctx, options.AllowNonAtomic, j.rejects); err != nil {
		return err
	}
	if options.DryRun {
		if err := j.openScript(ctx, script); err != nil {
			return err
		}
		log = Comments{script}
	}
	j.printNotes(log, options)
	if err := j.probeSplit(ctx, options.Mode, log); err != nil {
		return err
	}
	if j.isNew {
		if err := table.Create(ctx); err != nil {
			return err
		}
		j.isNew = options.DryRun
	}
	err = table.Alone(ctx, func(ctx context.Context) error {
		return j.eachBatch(ctx, log, func(ctx context.Context, b *compare.Batch) error { return j.load(ctx, b, table, options) })
	})
	if clickhouse.IsLost(err) || cluster.IsUnavailable(err) || errors.Is(err, context.Canceled) || errors.Is(err, target.ErrLockLost) {
		return fmt.Errorf("%w\nRun the same command again to finish the import", err)
	} else if err != nil {
		return err
	}
	return outcome.Err()
}

// load takes a surveyed batch through the rest: compare, decide, stage, publish and confirm.
func (j *job) load(ctx context.Context, b *compare.Batch, table *target.Target, options ImportOptions) (err error) {
	if err := table.Sync(ctx); err != nil {
		return err
	}
	if err := j.compareWithTarget(ctx, b, table, options.Mode); err != nil {
		return err
	}
	// Where the target cannot say which folder a row came from, a later --append needs to be told.
	var ledger *target.Ledger
	if options.Mode == Append || j.Mapping.MixesFolders() && !j.Mapping.RepeatsAreHarmless() {
		if ledger, err = table.ReadLedger(ctx); err != nil {
			return err
		}
	}
	rejects := policy{options.Rejects != "", options.MaxRejects, "set them aside with --rejects"}
	plans := list.Map(b.Partitions, func(p *compare.Partition) plan { return j.planFor(b, p, table, options.Mode, rejects, ledger) })
	accepted := func() []plan { return list.Filter(plans, func(p plan) bool { return p.Refusal == "" }) }
	changes := list.Filter(list.Map(accepted(), func(p plan) *target.Change { return p.Change }), func(c *target.Change) bool { return len(c.Steps) > 0 })

	if err := table.Stage(ctx, b, changes); err != nil {
		return err
	}
	if err := j.Mapping.Source.Unchanged(ctx, b.Folders); err != nil {
		return err
	}
	if err := table.SaveRejects(ctx, j.rejects, list.Map(accepted(), func(p plan) *compare.Partition { return p.Partition })); err != nil {
		return afterChange{err}
	}
	reached, err := table.Publish(ctx, b, changes, ledger)
	for _, p := range plans {
		if !slices.Contains(changes, p.Change) || slices.Contains(reached, p.Change) {
			j.report(p)
		}
	}
	if err == nil { // also for those that a cut run has loaded
		err = table.AwaitReplicas(ctx, list.Map(accepted(), func(p plan) *target.Change { return p.Change }))
	}
	if err != nil {
		return afterChange{err}
	}
	return nil
}
