package export

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// partition is the rows of one file, as the table has them.
type partition struct {
	folders   []hive.Folder // a value is empty for NULL
	condition string
	content   fingerprint
	fault     string // of one of its rows
}

// path returns the partition's folders, with a slash after each.
func (p partition) path() string { return hive.PartitionPath(p.folders) }

// survey reads the source once, to find its partitions and what each must hold.
// Without folders there is one, even if it has no rows.
func survey(ctx context.Context, session *clickhouse.Session, source source, l *layout) ([]partition, error) {
	rows, err := session.Rows(ctx, surveySQL(source, l))
	if err != nil {
		return nil, fmt.Errorf("cannot read the source, so nothing was written: %w", err)
	}
	return list.Map(rows, func(row []string) partition {
		p := partition{content: parseFingerprint(row), fault: strings.ToValidUTF8(row[fingerprintCells], "\uFFFD")}
		for i, value := range row[fingerprintCells+1:] {
			p.folders = append(p.folders, hive.Folder{Name: l.folders[i].Name, Value: value})
			p.condition = chsql.And(p.condition, l.folders[i].is(value))
		}
		return p
	}), nil
}

func surveySQL(source source, l *layout) string {
	perRow, sums := fingerprintSQL(list.Map(l.sides, sideColumn.original), list.Map(l.bitmaps, bitmapColumn.stateDigest))
	complaints := slices.Clone(l.complaints)
	for i, c := range l.bitmaps {
		subject := fmt.Sprintf("%s cannot be written as %v: ", chsql.Name(c.Name), c.format)
		complaints = append(complaints, fmt.Sprintf("if(%[1]s.3 = '', '', %[2]s || %[1]s.3)", digestAlias(i), chsql.Quote(subject)))
	}
	perRow, sums = perRow+", "+exact.FirstComplaint(complaints...)+" AS __fault", sums+", max(__fault)"

	var keys []string
	for i, c := range l.folders {
		keys = append(keys, fmt.Sprint("__folder", i))
		perRow, sums = perRow+", "+c.text()+" AS "+keys[i], sums+", "+keys[i]
	}
	sql := fmt.Sprintf("SELECT %s FROM (SELECT %s FROM %s)", sums, perRow, source.rows(""))
	if len(keys) > 0 {
		sql += fmt.Sprintf(" GROUP BY %[1]s ORDER BY %[1]s", chsql.Commas(keys))
	}
	return sql
}
