package migrate

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/compare"
	"github.com/chroaring/chroaring/internal/report"
)

// Verify compares a source with a table, and fills the outcome. It writes
// nothing, and returns nil only if they are equal.
func Verify(ctx context.Context, client *clickhouse.Client, options Options, outcome *report.Outcome, log io.Writer) error {
	j, err := open(ctx, client, ImportOptions{Options: options}, outcome, log)
	if err != nil {
		return err
	}
	defer func() { outcome.Down = j.Hosts.Down() }()
	if err := j.Hosts.RequireCopies(); err != nil {
		return err
	}
	j.printNotes(log, ImportOptions{})
	if err := j.addAbsentFolders(ctx); err != nil {
		return err
	}
	rejects := policy{options.MaxRejects != nil, options.MaxRejects, "leave them out of the comparison with --max-rejects"}
	err = j.eachBatch(ctx, log, func(ctx context.Context, b *compare.Batch) error {
		behind, err := j.Hosts.Behind(ctx)
		if err != nil {
			return err
		}
		err = j.OnEachReplica(b, j.Hosts.Live(), func(c compare.Comparer, b *compare.Batch) error {
			if err := c.ReadTarget(ctx, b, compare.Everywhere); err != nil {
				return err
			} else if err := c.ByKey(ctx, b, b.Pieces()); err != nil {
				return err
			}
			return c.FirstKeys(ctx, b)
		})
		if err != nil {
			return err
		} else if err := j.Mapping.Source.Unchanged(ctx, b.Folders); err != nil {
			return err
		}
		for _, partition := range b.Partitions {
			objection := rejects.objection(partition.Shares())
			for _, pieces := range list.GroupBy(partition.Pieces, func(p *compare.Piece) string { slot, _ := j.Mapping.CutSlot(p.Slot); return slot }) {
				j.progress.Add(j.verdict(b, pieces, objection, behind))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return outcome.Err()
}

// addAbsentFolders brings in the days that only the target has, if the path and --where could match them.
func (j *job) addAbsentFolders(ctx context.Context) error {
	query := j.Mapping.SlotQuery(func(query string) string { return j.Hosts.On(j.Readers, query) })
	if query == "" {
		return nil
	}
	slots, err := j.Session.Rows(ctx, query)
	if err != nil {
		return err
	}
	if err := j.Mapping.Source.AddAbsent(ctx, j.Mapping.Unplaced(slots)); err != nil {
		return err
	}
	return j.placeFolders(ctx)
}

// onAllShards sums the pieces of one folder, and says what is amiss on which shard.
func (j *job) onAllShards(pieces []*compare.Piece) (sum *compare.Piece, faults []string) {
	sum = &compare.Piece{Place: pieces[0].Place, Folder: pieces[0].Folder, Equal: true}
	for _, p := range pieces {
		sum.Shares, sum.Keys, sum.Target, sum.Equal = append(sum.Shares, p.Shares...), append(sum.Keys, p.Keys...), sum.Target.Plus(p.Target), sum.Equal && p.Equal
		if _, shard := j.Mapping.CutSlot(p.Slot); p.Target.Rows == 0 && !p.Equal && slices.ContainsFunc(pieces, func(p *compare.Piece) bool { return p.Equal }) {
			faults = append(faults, fmt.Sprintf("shard %d has none of its rows", shard))
		}
		faults = append(faults, p.Uneven, j.Misplaced(p))
	}
	return sum, list.Filter(faults, func(fault string) bool { return fault != "" })
}

// verdict names some pieces by their folder, where that says more than their partition does.
func (j *job) verdict(b *compare.Batch, pieces []*compare.Piece, objection string, behind []cluster.Task) report.Partition {
	piece, faults := j.onAllShards(pieces)
	if at := slices.IndexFunc(behind, func(t cluster.Task) bool { return t.Partition == "" || t.Partition == b.Partition(piece).ID }); at >= 0 {
		faults = append(faults, behind[at].Replica+" has yet to take rows that the others have, or to drop some")
	}
	entry := j.entry(b.Partition(piece).Partition, piece.Shares)
	if piece.Folder.Label != "" && !j.Mapping.MixesFolders() {
		entry.Label += " " + piece.Folder.Label
		for i, name := range j.Mapping.Source.FolderNames {
			if _, has := entry.Values[name]; !has {
				entry.Values[name] = piece.Folder.Values[i]
			}
		}
	}
	inSource, inTarget := piece.Source(), piece.Target
	counts := list.Map([]compare.Fingerprint{inSource, inTarget}, func(f compare.Fingerprint) string {
		return report.Count(f.Rows) + " rows with " + report.Count(f.Members) + " members"
	})
	switch entry.Keys = piece.Keys[:min(len(piece.Keys), compare.KeysShown)]; {
	case objection != "":
		entry.Action, entry.Error, entry.Keys = report.Failed, objection, nil
	case len(faults) > 0:
		entry.Action, entry.Error = report.Different, strings.Join(faults, "; ")
	case piece.Equal:
		entry.Action = report.Equal
	case inTarget.Rows == 0:
		entry.Action, entry.Error = report.Missing, "the source has "+counts[0]+", and the target none"
	case inSource.Rows == 0:
		entry.Action, entry.Error = report.Extra, "the target has "+counts[1]+", and the source none"
	default:
		entry.Action, entry.Error = report.Different, "the source has "+counts[0]+", and the target "+counts[1]
	}
	if (entry.Action == report.Different || entry.Action == report.Extra) && b.Scope.Gap != "" {
		entry.Error += ". Some of those may be outside the comparison, but " + b.Scope.Gap
	}
	return entry
}
