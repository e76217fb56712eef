package target

import (
	"context"
	"slices"

	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/compare"
)

// confirm checks the target itself, whichever way the rows went. It is enough that
// the target has the very parts that were verified. Otherwise its rows are read back.
func (t *Target) confirm(ctx context.Context, b *compare.Batch, changes []*Change, sent parts) error {
	if len(changes) == 0 || t.isDryRun() {
		return nil
	}
	doubtful, err := changes, t.Sync(ctx)
	if err == nil && t.way != byInserting {
		doubtful, err = t.withoutTheirParts(ctx, t.hosts.Copies(), changes, sent)
	}
	for _, lane := range cluster.Lanes(t.hosts.Copies()) {
		if err == nil && len(doubtful) > 0 {
			err = t.readBack(ctx, t.comparer.From(lane), b, doubtful)
		}
	}
	if err != nil {
		return err
	}
	return t.awaitRemoval(ctx, list.Filter(changes, func(c *Change) bool { return c.keeps && t.way == byMoving }), sent)
}

// readBack compares the target's rows in scope with those that it should now have.
func (t *Target) readBack(ctx context.Context, comparer compare.Comparer, b *compare.Batch, changes []*Change) error {
	pieces := piecesOf(changes, func(Step) bool { return true })
	now, err := comparer.Fingerprints(ctx, comparer.Target(), comparer.Within(b, pieces)...)
	if err != nil {
		return err
	}
	var alone, mixed []*compare.Piece
	for _, change := range changes {
		for _, step := range change.Steps {
			before := step.Target
			defer func() { step.Target = before }() // for the next replica
			isMixed, expected := before.Rows > 0 && !step.Drops && !step.IsBegun, step.added()
			if isMixed {
				expected = expected.Plus(before)
			}
			step.Target, step.Keys = now[step.Place].Fingerprint, nil
			switch step.Equal = step.Target == expected; {
			case step.Equal || !t.mapping.Merging.Unites:
			case isMixed:
				mixed = append(mixed, step.Piece)
			default:
				alone = append(alone, step.Piece)
			}
		}
	}
	// Rows may have merged by now.
	if err := comparer.ByKey(ctx, b, alone); err != nil {
		return err
	} else if err := comparer.Overlaps(ctx, b, mixed); err != nil {
		return err
	}
	for _, piece := range mixed {
		piece.Equal = !slices.ContainsFunc(piece.Shares, func(s *compare.Share) bool { return s.Rows > 0 && s.Overlap < compare.AllMembers })
	}
	for _, change := range changes {
		if slices.ContainsFunc(change.Steps, func(s Step) bool { return !s.Equal }) {
			change.Refusal = "verification failed after publishing: the target differs from the source. Was it written to meanwhile? Run again with --replace"
		}
	}
	return nil
}
