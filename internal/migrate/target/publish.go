package target

import (
	"context"
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/compare"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
)

// Publish makes the staged changes visible, and confirms them. With a ledger, it
// records what they add. It returns the changes that it has come to, whatever the
// error; those without a Refusal are in the target.
func (t *Target) Publish(ctx context.Context, b *compare.Batch, changes []*Change, ledger *Ledger) (reached []*Change, err error) {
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
	// Ctrl-C waits for the statement in hand, so that its partitions are whole, and for their confirmation.
	whole := context.WithoutCancel(ctx)
	var published []*Change
	for _, group := range t.together(changes) {
		if err = context.Cause(ctx); err != nil {
			break
		} else if err = t.publishGroup(whole, b, group, sent, ledger); err == nil {
			published = append(published, group...)
			continue
		}
		for _, change := range list.Filter(group, func(*Change) bool { return t.hosts.IsDistributed() }) {
			change.Refusal, reached = "publishing was cut short"+t.arrivals(whole, change, sent), append(reached, change)
		}
		break
	}
	if confirmErr := t.confirm(whole, b, pending(published), sent); confirmErr != nil {
		for _, change := range pending(published) {
			change.Refusal = "it was published, but could not be confirmed: " + confirmErr.Error() + t.arrivals(whole, change, sent)
		}
		if err == nil {
			err = confirmErr
		}
	}
	t.isSettled = err == nil
	return append(reached, published...), err
}

// announce leaves what a later run needs to settle the changes, should this one die.
func (t *Target) announce(ctx context.Context, b *compare.Batch, changes []*Change, ledger *Ledger) (sent parts, err error) {
	if fresh := piecesOf(changes, func(s Step) bool { return s.Target.Rows == 0 }); len(fresh) > 0 && t.isDryRun() {
		err = t.refuse(ctx, changes, "SELECT 1 FROM "+t.table.Stored.SQL()+chsql.Where(t.comparer.Within(b, fresh)...), "the target has rows there")
	}
	// Records of rows that are gone, or about to go, must not be taken for those of the new ones.
	if cleared := piecesOf(changes, func(s Step) bool { return s.Target.Rows == 0 || s.Drops }); len(cleared) > 0 && err == nil {
		err = t.forget(ctx, "partition IN ("+chsql.QuoteAll(list.Map(cleared, placeKey))+")")
	}
	if err == nil && ledger != nil {
		if err = t.createLedger(ctx); err == nil && t.isDryRun() {
			err = t.refuse(ctx, changes, t.recordedQuery(changes), "these rows were appended before; finish with chroaring import")
		}
	}
	mark := ""
	if err == nil && t.way != byInserting && !t.isDryRun() {
		sent, err = t.stagedParts(ctx)
	}
	if t.isSettled = t.isDryRun(); err == nil && t.way == byMoving && !t.isDryRun() {
		mark, err = t.mark(ctx, sent.lastBlock, list.Map(list.Filter(changes, (*Change).drops), func(c *Change) string { return c.ID }))
	}
	if err != nil || ledger == nil {
		return sent, err
	}
	// An unfinished move is undone along with its record. Any other change is recorded for sure only once it is made.
	moved := func(c *Change) bool { return t.way == byMoving && !c.drops() }
	if err := t.record(ctx, list.Filter(changes, moved), ledger, true, func(*Change, Step, *compare.Share) string { return mark }); err != nil {
		return sent, err
	}
	return sent, t.record(ctx, list.Filter(changes, func(c *Change) bool { return !moved(c) }), ledger, false, t.attachMark(sent))
}

// A queued statement costs a tenth of a second or more, whatever it does.
const mostInOneStatement = 50

// together returns the changes that share a statement, in which each is still made by itself.
// One that drops rows stands alone, so that it closely follows the check for other writers.
func (t *Target) together(changes []*Change) (groups [][]*Change) {
	standsAlone := func(c *Change) bool { return !t.hosts.IsDistributed() || t.way == byInserting || c.drops() }
	groups = slices.Collect(slices.Chunk(list.Filter(changes, func(c *Change) bool { return !standsAlone(c) }), mostInOneStatement))
	return slices.AppendSeq(groups, slices.Chunk(list.Filter(changes, standsAlone), 1))
}

func (t *Target) publishGroup(ctx context.Context, b *compare.Batch, group []*Change, sent parts, ledger *Ledger) error {
	first := group[0]
	if first.drops() && t.way != byInserting && !t.isDryRun() {
		versions, err := t.versions(ctx, group)
		if err != nil {
			return err
		} else if versions[first.ID] != first.version {
			first.Refusal = writtenMeanwhile
			return nil
		} else if _, isSafe := t.hosts.Fence(); !isSafe && first.keeps {
			first.Refusal = "a replica is down, and in a table with no partition key it could come back in time to drop the rows that --replace must keep. Run the command again once it is up"
			return nil
		}
	}
	if err := t.apply(ctx, b, group); err != nil {
		return fmt.Errorf("publishing partition %s: %w", first.Label, err)
	}
	if ledger == nil || t.way == byMoving && !first.drops() {
		return nil
	}
	// A queued statement does not wait for a shard that has gone down, and may yet fail there.
	if t.hosts.IsDistributed() && t.way == byAttaching && !t.isDryRun() {
		if err := t.Sync(ctx); err != nil {
			return err
		}
		doubtful, err := t.withoutTheirParts(ctx, t.hosts.Copies(), group, sent)
		if group = list.Filter(group, func(c *Change) bool { return !slices.Contains(doubtful, c) }); err != nil {
			return err
		}
	}
	return t.record(ctx, group, ledger, true, noMark)
}

// apply makes a group's changes, with one statement for all shards unless there are views.
func (t *Target) apply(ctx context.Context, b *compare.Batch, group []*Change) error {
	stored, staging, first := t.table.Stored, t.staging(), group[0]
	commands := func(verb, rest string) string {
		return chsql.Commas(list.Map(group, func(c *Change) string { return verb + " " + t.partitionOf(c) + rest }))
	}
	fence, _ := t.hosts.Fence()
	switch {
	case t.way == byInserting:
		return t.insert(ctx, b, first)
	case first.drops() && !first.adds() && !first.keeps && !t.hosts.Broadcasts(): // a Replicated database keeps a DROP to one host
		return t.hosts.Alter(ctx, stored, commands("DROP", ""))
	case first.drops():
		return t.hosts.Alter(ctx, stored, fence+commands("REPLACE", " FROM "+staging.SQL()))
	case t.way == byAttaching:
		return t.hosts.Alter(ctx, stored, fence+commands("ATTACH", " FROM "+staging.SQL()))
	}
	return t.hosts.Alter(ctx, staging, commands("MOVE", " TO TABLE "+stored.SQL()))
}

func (t *Target) insert(ctx context.Context, b *compare.Batch, change *Change) error {
	changes := []*Change{change}
	if dropped := piecesOf(changes, func(s Step) bool { return s.Drops }); len(dropped) > 0 {
		if err := t.hosts.Alter(ctx, t.table.Stored, "DELETE IN "+t.partitionOf(change)+chsql.Where(t.comparer.Within(b, dropped)...)); err != nil {
			return err
		}
	}
	into, columns := t.hosts.Into(t.table.Stored, t.mapping.Shard()), mapping.Names(t.mapping.Pairs())
	if t.table.HasViews { // a Distributed table's own views see only what goes through it
		into = t.table.SQL()
	}
	rows := t.hosts.On(t.hosts.Readers, "SELECT "+columns+" FROM "+t.staging().SQL()+chsql.Where(t.inPartitions(changes)))
	if resumed := piecesOf(changes, func(s Step) bool { return s.Resumes }); len(resumed) > 0 {
		rows = t.comparer.NotYetThere(b, resumed, t.staging().SQL(), t.inPartitions(changes))
	}
	return t.session.Change(ctx, fmt.Sprintf("INSERT INTO %s (%s) %s", into, columns, rows))
}

// partitionOf names a partition by its ID. A script, which has staged nothing yet, names it by its key.
func (t *Target) partitionOf(change *Change) string {
	switch {
	case change.partitionID() != "":
		return "PARTITION ID " + chsql.Quote(change.partitionID())
	case len(change.Values) == 0:
		return "PARTITION tuple()"
	}
	return "PARTITION tuple" + change.Label
}
