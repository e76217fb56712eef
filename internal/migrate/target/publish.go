package target

import (
	"context"
	"fmt"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/compare"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
)

// Publish makes the staged changes visible, and confirms them. With a ledger, it
// records what they add. It returns the changes that it has come to, whatever the
// error; those without a Refusal are in the target.
func (t *Target) Publish(ctx context.Context, b *compare.Batch, changes []*Change, ledger Ledger) (reached []*Change, err error) {
	swaps := list.Filter(pending(changes), func(c *Change) bool { return c.drops() && t.way != byInserting })
	if err := t.keepOthers(ctx, b, swaps); err != nil {
		return nil, err
	}
	reached = list.Filter(changes, func(c *Change) bool { return c.Refusal != "" })
	if changes = pending(changes); len(changes) == 0 {
		return reached, nil
	}
	sent, err := t.announce(ctx, b, changes, ledger)
	if err != nil {
		return reached, err
	}
	// Ctrl-C waits for the partition in hand, so that it is whole, and for its confirmation.
	whole := context.WithoutCancel(ctx)
	var published []*Change
	for _, change := range changes {
		if err = context.Cause(ctx); err == nil {
			err = t.publishOne(whole, b, change, ledger)
		}
		if err != nil {
			break
		}
		published = append(published, change)
	}
	if confirmErr := t.confirm(whole, b, pending(published), sent); confirmErr != nil {
		for _, change := range pending(published) {
			change.Refusal = "it was published, but could not be confirmed: " + confirmErr.Error()
		}
		if err == nil {
			err = confirmErr
		}
	}
	t.isSettled = err == nil
	return append(reached, published...), err
}

// announce leaves what a later run needs to settle the changes, should this one die.
func (t *Target) announce(ctx context.Context, b *compare.Batch, changes []*Change, ledger Ledger) (sent parts, err error) {
	// Records of rows that are gone must not be taken for those of the new ones.
	if fresh := piecesOf(changes, func(s Step) bool { return s.Target.Rows == 0 }); len(fresh) > 0 {
		if t.isDryRun() {
			err = t.refuse(ctx, changes, "SELECT 1 FROM "+t.table.SQL()+chsql.Where(t.comparer.Within(b, fresh)...), "the target has rows there")
		}
		if err == nil {
			err = t.forget(ctx, "partition IN ("+chsql.QuoteAll(list.Map(fresh, placeKey))+")")
		}
	}
	if err == nil && ledger != nil {
		if err = t.create(ctx, t.ledger(), ledgerDefinition); err == nil && t.isDryRun() {
			err = t.refuse(ctx, changes, t.recordedQuery(changes), "these rows were appended before; finish with chroaring import")
		}
	}
	mark := ""
	if err == nil && t.way != byInserting && !t.isDryRun() {
		sent, err = t.stagedParts(ctx)
	}
	if err == nil && t.way == byMoving && !t.isDryRun() {
		t.isSettled = false
		mark, err = t.mark(ctx, sent.lastBlock, list.Map(list.Filter(changes, (*Change).drops), func(c *Change) string { return c.ID }))
	}
	if err != nil || ledger == nil {
		return sent, err
	}
	// An unfinished move is undone along with its record. Any other change is recorded for sure only once it is made.
	moved := func(c *Change) bool { return t.way == byMoving && !c.drops() }
	if err := t.record(ctx, list.Filter(changes, moved), ledger, mark, true); err != nil {
		return sent, err
	}
	return sent, t.record(ctx, list.Filter(changes, func(c *Change) bool { return !moved(c) }), ledger, "", false)
}

func (t *Target) publishOne(ctx context.Context, b *compare.Batch, change *Change, ledger Ledger) error {
	if change.drops() && t.way != byInserting && !t.isDryRun() {
		versions, err := t.versions(ctx, []*Change{change})
		if err != nil {
			return err
		} else if versions[change.ID] != change.version {
			change.Refusal = writtenMeanwhile
			return nil
		}
	}
	if err := t.session.Change(ctx, t.statements(b, change)...); err != nil {
		return fmt.Errorf("publishing partition %s: %w", change.Label, err)
	}
	if dropped := piecesOf([]*Change{change}, func(s Step) bool { return s.Drops }); len(dropped) > 0 {
		if err := t.forget(ctx, "partition IN ("+chsql.QuoteAll(list.Map(dropped, placeKey))+")"); err != nil {
			return err
		}
	}
	if ledger == nil || t.way == byMoving && !change.drops() {
		return nil
	}
	return t.record(ctx, []*Change{change}, ledger, "", true)
}

func (t *Target) statements(b *compare.Batch, change *Change) (statements []string) {
	table, staging, partition := t.table.SQL(), t.staging.SQL(), t.partitionOf(change)
	switch {
	case t.way == byInserting:
	case change.drops() && !change.adds() && !change.keeps:
		return []string{fmt.Sprintf("ALTER TABLE %s DROP %s", table, partition)}
	case change.drops():
		return []string{fmt.Sprintf("ALTER TABLE %s REPLACE %s FROM %s", table, partition, staging)}
	case t.way == byAttaching:
		return []string{fmt.Sprintf("ALTER TABLE %s ATTACH %s FROM %s", table, partition, staging)}
	default:
		return []string{fmt.Sprintf("ALTER TABLE %s MOVE %s TO TABLE %s", staging, partition, table)}
	}
	if change.drops() {
		stored := t.table.Stored.SQL()
		if t.table.Cluster != "" {
			stored += " ON CLUSTER " + chsql.Quote(t.table.Cluster)
		}
		dropped := piecesOf([]*Change{change}, func(s Step) bool { return s.Drops })
		statements = append(statements, fmt.Sprintf("ALTER TABLE %s DELETE IN %s%s", stored, partition, chsql.Where(t.comparer.Within(b, dropped)...)))
	}
	columns := mapping.Names(t.mapping.Pairs())
	return append(statements, fmt.Sprintf("INSERT INTO %s (%s) SELECT %[2]s FROM %s%s", table, columns, staging, chsql.Where(t.inPartitions([]*Change{change}))))
}

// partitionOf names a partition by its ID. A script, which has staged nothing yet, names it by its key.
func (t *Target) partitionOf(change *Change) string {
	switch {
	case change.stagedID != "":
		return "PARTITION ID " + chsql.Quote(change.stagedID)
	case change.ID != "":
		return "PARTITION ID " + chsql.Quote(change.ID)
	case len(change.Values) == 0:
		return "PARTITION tuple()"
	}
	return "PARTITION tuple" + change.Label
}
