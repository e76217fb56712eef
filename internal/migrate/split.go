package migrate

import (
	"context"
	"fmt"
	"io"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/compare"
)

// This file keeps a table to one --split-bits. With two, a range means two
// things, and a query that works range by range gives wrong counts.

const otherSplit = "has rows that were split by another --split-bits, or not at all"

// probeSplit looks at a few of the target's rows, in scope or not. --replace goes on, as that is how a table is split anew.
func (j *job) probeSplit(ctx context.Context, mode Mode, log io.Writer) error {
	if !j.Mapping.IsSplit() || j.isNew {
		return nil
	}
	misplaced, err := j.Session.Column(ctx, j.Hosts.On(j.Readers, j.Mapping.ProbeQuery()))
	if err != nil || len(misplaced) == 0 {
		return err
	} else if mode != Replace {
		return fmt.Errorf("%s %s. Pass the number that they had, or load all of the table again with --replace", j.Mapping.Target, otherSplit)
	}
	fmt.Fprintf(log, "Warning: %s %s. Replace them all before you query it range by range\n", j.Mapping.Target, otherSplit)
	return nil
}

// objectToOtherSplits looks at every row that --append would add to, since it could not tell a rerun by them.
func objectToOtherSplits(ctx context.Context, c compare.Comparer, b *compare.Batch) error {
	pieces := list.Filter(b.Pieces(), func(p *compare.Piece) bool { return !p.Equal && p.Target.Rows > 0 })
	if !c.Mapping.IsSplit() || len(pieces) == 0 {
		return nil
	}
	labels, err := c.Session.Column(ctx, c.Hosts.On(c.Readers, fmt.Sprintf("SELECT %s AS __partition FROM %s%s GROUP BY __partition HAVING max(%s)",
		c.Mapping.Label(), c.Target(), chsql.Where(c.Within(b, pieces)...), c.Mapping.InOtherRange())))
	isMixed := list.Set(labels)
	for _, piece := range list.Filter(pieces, func(p *compare.Piece) bool { return isMixed[p.Partition] }) {
		for _, share := range piece.Shares {
			share.Altered = "the target " + otherSplit + ". Pass the number that they had, or --replace"
		}
	}
	return err
}
