package migrate

import (
	"context"
	"slices"

	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/compare"
	"github.com/chroaring/chroaring/internal/migrate/target"
	"github.com/chroaring/chroaring/internal/report"
)

// plan is the decision for one partition. Its change has steps only where something is to be done.
type plan struct {
	*target.Change
	action report.Action
}

// compareWithTarget learns what decide needs of each copy of the target.
func (j *job) compareWithTarget(ctx context.Context, b *compare.Batch, table *target.Target, mode Mode) error {
	if j.isNew {
		return nil
	}
	return j.OnEachReplica(b, j.Hosts.Copies(), func(c compare.Comparer, b *compare.Batch) error {
		if err := compareFor(ctx, c, b, mode); err != nil || !table.FeedsViews() || mode == Replace {
			return err
		}
		return c.Begun(ctx, b)
	})
}

// compareFor reads no more than the mode calls for.
func compareFor(ctx context.Context, c compare.Comparer, b *compare.Batch, mode Mode) error {
	reach := compare.Sure
	if mode == Replace {
		reach = compare.Possible
	}
	if err := c.ReadTarget(ctx, b, reach); err != nil {
		return err
	}
	// Replacing is cheaper than finding out that the rows have only merged.
	if c.Mapping.Merging.Unites && (mode != Replace || b.Scope.Gap != "") {
		if err := c.ByKey(ctx, b, b.Pieces()); err != nil {
			return err
		}
	}
	if mode != Append {
		return nil
	}
	if err := objectToOtherSplits(ctx, c, b); err != nil {
		return err
	}
	return c.Overlaps(ctx, b, list.Filter(b.Pieces(), func(p *compare.Piece) bool { return !p.Equal && p.Target.Rows > 0 }))
}

// gapOf says why a piece's rows in the target may be more than the command names, or is "".
func gapOf(b *compare.Batch, piece *compare.Piece) string {
	if b.Scope.Gap == "" && piece.Folder.LeftOut != "" {
		return "some may be from " + piece.Folder.LeftOut + ", which the path leaves out"
	}
	return b.Scope.Gap
}

// The action of a partition is the first of these that any of its pieces has.
var precedence = []report.Action{report.Failed, report.Replaced, report.Appended, report.Loaded, report.Skipped}

func (j *job) planFor(b *compare.Batch, partition *compare.Partition, table *target.Target, mode Mode, rejects policy, ledger *target.Ledger) plan {
	p := plan{&target.Change{Partition: partition, Refusal: rejects.objection(partition.Shares())}, report.Skipped}
	for _, piece := range partition.Pieces {
		step, shares := target.Step{Piece: piece}, piece.Shares
		if len(shares) == 0 && mode != Append {
			shares = []*compare.Share{{Folder: piece.Folder}}
		}
		if piece.Uneven != "" && mode != Replace && p.Refusal == "" {
			p.Refusal = piece.Uneven + ". Pass --replace to load both anew"
		}
		for _, share := range shares {
			f := facts{
				occupied: piece.Target.Rows > 0, equal: piece.Equal, emptied: piece.IsEmptied, begun: piece.IsBegun, misplaced: j.Misplaced(piece) != "",
				gap: gapOf(b, piece), cannotDrop: table.CannotDrop(), record: ledger.RecordOf(partition, piece, share), overlap: share.Overlap,
				harmless: j.Mapping.RepeatsAreHarmless(),
			}
			action, reason := decide(mode, f)
			step.Resumes = step.Resumes || table.FeedsViews() && mode != Replace && f.record != target.Foreign && (f.begun || f.overlap == compare.SomeRows)
			if action == report.Failed && p.Refusal == "" {
				if p.Refusal = reason; piece.Folder.Label != "" && !j.Mapping.MixesFolders() {
					p.Refusal += " (" + piece.Folder.Label + ")"
				}
			}
			if step.Drops = step.Drops || action == report.Replaced; action != report.Skipped && share.Rows > 0 {
				step.Adds = append(step.Adds, share)
			}
			p.action = precedence[min(slices.Index(precedence, p.action), slices.Index(precedence, action))]
		}
		if step.Drops || len(step.Adds) > 0 {
			piece.IsBegun = piece.IsBegun && step.Resumes
			p.Steps = append(p.Steps, step)
		}
	}
	return p
}

func (j *job) report(p plan) {
	entry := j.entry(p.Partition.Partition, p.Shares())
	if entry.Action = p.action; p.Refusal != "" {
		entry.Action, entry.Error = report.Failed, p.Refusal
	}
	if p.Refusal == "" && len(p.Steps) > 0 {
		entry.AlreadyOn = j.shardsLeftAlone(p)
	}
	j.progress.Add(entry)
}

// shardsLeftAlone returns the shards that already had all of their rows for a partition that has changed.
func (j *job) shardsLeftAlone(p plan) (shards []int) {
	shardOf := func(piece *compare.Piece) int { _, shard := j.Mapping.CutSlot(piece.Slot); return shard }
	changed := list.Set(list.Map(p.Steps, func(s target.Step) int { return shardOf(s.Piece) }))
	shards = list.Filter(list.Map(p.Pieces, shardOf), func(shard int) bool { return !changed[shard] })
	return slices.Compact(slices.Sorted(slices.Values(shards)))
}
