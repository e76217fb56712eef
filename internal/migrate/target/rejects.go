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

const rejectsDefinition = `(target String, partition String, load String, file String, key String, column String, blob String, reason String, at DateTime DEFAULT now())
ENGINE = MergeTree ORDER BY (target, partition)`

var rejectsColumns = []string{"target", "partition", "load", "file", "key", "column", "blob", "reason"}

// acceptRejects refuses a table that is there for another purpose.
func (t *Target) acceptRejects(ctx context.Context, name chsql.TableName) error {
	if name.Table == "" {
		return nil
	}
	columns, err := t.session.Column(ctx, "SELECT name FROM system.columns WHERE "+name.Is("table"))
	for _, wanted := range rejectsColumns {
		if len(columns) > 0 && !slices.Contains(columns, wanted) {
			return fmt.Errorf("--rejects: %s has no column %s; name a table that does not exist yet, and import will make it", name, chsql.Name(wanted))
		}
	}
	return err
}

// SaveRejects writes the partitions' bad rows to a table. Its load column names
// the content of a folder's rows in a partition, so a rerun replaces its own rows only.
func (t *Target) SaveRejects(ctx context.Context, into chsql.TableName, partitions []*compare.Partition) error {
	var shares []*compare.Share
	var keys, loads []string
	var count uint64
	for _, partition := range partitions {
		for _, ofFolder := range list.GroupBy(partition.Shares(), func(s *compare.Share) int { return s.Folder.Number }) {
			var sum, bad, badSum uint64
			for _, s := range ofFolder {
				sum, bad, badSum = sum+s.Sum, bad+s.Bad, badSum+s.BadSum
			}
			if folder := ofFolder[0].Folder; bad > 0 {
				shares, keys, count = append(shares, ofFolder...), append(keys, fmt.Sprint(partition.Label, folder.Number)), count+bad
				loads = append(loads, fmt.Sprintf("%s/%s/%d/%d", partition.Label, folder.Label, sum, badSum))
			}
		}
	}
	if len(shares) == 0 {
		return nil
	}
	ours := []string{"target = " + chsql.Quote(t.table.String()), "load IN (" + chsql.QuoteAll(loads) + ")"}
	if err := t.create(ctx, into, rejectsDefinition); err != nil {
		return err
	} else if err := t.deleteRows(ctx, into, ours...); err != nil {
		return err
	}
	m := t.mapping
	err := t.session.Change(ctx, fmt.Sprintf(`INSERT INTO %s
%sSELECT %s, %s, transform(%[4]s || toString(__folder), [%s], [%s], '') AS __load, __file, %s, [%s][__bad], [%s][__bad], __errors[__bad]
FROM %s
WHERE __bad > 0 AND __load != ''`,
		into.SQL()+" ("+chsql.NameAll(rejectsColumns)+")", m.WithDefaults(), chsql.Quote(t.table.String()), m.Label(), chsql.QuoteAll(keys), chsql.QuoteAll(loads), m.RowText(),
		chsql.QuoteAll(list.Map(m.Bitmaps, func(p mapping.Pair) string { return p.To.Name })), mapping.Names(m.Bitmaps), m.Digested(compare.FilesOf(shares))))
	if err != nil || t.isDryRun() {
		return err
	}
	saved, err := t.session.Column(ctx, "SELECT count() FROM "+into.SQL()+chsql.Where(ours...))
	if err == nil && saved[0] != fmt.Sprint(count) {
		err = fmt.Errorf("%d rows were rejected, but %s took %s. It must keep every row, as a plain MergeTree does", count, into, saved[0])
	}
	return err
}
