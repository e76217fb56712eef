package migrate

import (
	"context"
	"io"

	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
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
	j.printNotes(log, ImportOptions{})
	if err := j.addAbsentFolders(ctx); err != nil {
		return err
	}
	rejects := policy{options.MaxRejects != nil, options.MaxRejects, "leave them out of the comparison with --max-rejects"}
	err = j.eachBatch(ctx, log, func(ctx context.Context, b *compare.Batch) error {
		if err := j.ReadTarget(ctx, b, compare.Everywhere); err != nil {
			return err
		} else if err := j.ByKey(ctx, b, b.Pieces()); err != nil {
			return err
		} else if err := j.FirstKeys(ctx, b); err != nil {
			return err
		} else if err := j.Mapping.Source.Unchanged(ctx, b.Folders); err != nil {
			return err
		}
		for _, partition := range b.Partitions {
			objection := rejects.objection(partition.Shares())
			for _, piece := range partition.Pieces {
				j.progress.Add(j.verdict(b, piece, objection))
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
	query := j.Mapping.SlotQuery()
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

// verdict names a piece by its folder, where that says more than its partition does.
func (j *job) verdict(b *compare.Batch, piece *compare.Piece, objection string) report.Partition {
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
	switch entry.Keys = piece.Keys; {
	case objection != "":
		entry.Action, entry.Error, entry.Keys = report.Failed, objection, nil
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
