package target

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/compare"
)

// The ledger records what was added among other rows, where content alone cannot
// tell a rerun from new rows that look like old ones.
//
//	           target          partition             rows
//	version 1  name and UUID   the partition's ID    count and sum, of all that one command added
//	version 2  name and UUID   its label and a slot  count and sum, and the folder that they came from
//
// A count and sum of "? ?" stand for rows that may be there, but that we cannot vouch for.
const (
	ledgerTable      = "_chroaring_appends"
	ledgerDefinition = `(target String, partition String, rows String, mark String, at DateTime DEFAULT now())
ENGINE = MergeTree ORDER BY (target, partition) COMMENT 'What chroaring import --append has added, so that a rerun adds nothing twice'`
	unknownRows = "? ?"
	noUUID      = "00000000-0000-0000-0000-000000000000"
)

func placeKey(p *compare.Piece) string { return p.Partition + "\n" + p.Slot }

func rowsKey(f compare.Fingerprint) string { return fmt.Sprintf("%d %d", f.Rows, f.Sum) }

func (t *Target) ledger() chsql.TableName {
	return chsql.TableName{Database: t.table.Database, Table: ledgerTable}
}

// isOurs is the condition for the target's records. A table keeps its UUID when it is renamed.
func (t *Target) isOurs() string {
	if t.table.UUID == "" || t.table.UUID == noUUID {
		return "startsWith(target, " + chsql.Quote(t.table.String()+" ") + ")"
	}
	return "(endsWith(target, " + chsql.Quote(t.table.UUID) + ") OR target = " + chsql.Quote(t.table.String()+" ") + ")"
}

// Record is what the ledger says of a share.
type Record int

const (
	// Unrecorded rows may or may not have been added before.
	Unrecorded Record = iota
	// Recorded rows were added, just as they are now.
	Recorded
	// Foreign means that all the target has there came from other folders.
	Foreign
)

// Ledger is the target's records, by their partition column.
type Ledger map[string][]string

// ReadLedger also reads the ledgers of other databases, since the table may have been moved from one.
func (t *Target) ReadLedger(ctx context.Context) (Ledger, error) {
	databases, err := t.session.Column(ctx, "SELECT database FROM system.tables WHERE name = '"+ledgerTable+"'")
	ledger := Ledger{}
	for _, database := range databases {
		from := chsql.TableName{Database: database, Table: ledgerTable}
		rows, err := t.session.Rows(ctx, "SELECT partition, rows FROM "+from.SQL()+" WHERE "+t.isOurs())
		if err != nil && database == t.table.Database {
			return nil, err
		}
		for _, row := range rows {
			ledger[row[0]] = append(ledger[row[0]], row[1])
		}
	}
	return ledger, err
}

// RecordOf looks a share up.
func (l Ledger) RecordOf(partition *compare.Partition, piece *compare.Piece, share *compare.Share) Record {
	var whole compare.Fingerprint
	for _, s := range partition.Shares() {
		whole = whole.Plus(s.Fingerprint)
	}
	old, records := l[partition.ID], l[placeKey(piece)]
	label := share.Folder.Label
	if slices.Contains(old, rowsKey(whole)) || slices.Contains(old, rowsKey(share.Fingerprint)) || slices.Contains(records, rowsKey(share.Fingerprint)+" "+label) {
		return Recorded
	}
	names := func(label string) []string {
		return list.Map(hive.Folders(label+"/"), func(f hive.Folder) string { return f.Name })
	}
	mayBeTheSame := func(record string) bool {
		from := strings.SplitN(record+" ", " ", 3)[2]
		return from == label+" " || !slices.Equal(names(from), names(label))
	}
	if len(old) > 0 || len(records) == 0 || slices.ContainsFunc(records, mayBeTheSame) {
		return Unrecorded
	}
	return Foreign
}

// record writes what some changes add, or with sure false that they are about to.
func (t *Target) record(ctx context.Context, changes []*Change, ledger Ledger, mark string, sure bool) error {
	var rows []string
	for _, change := range changes {
		for _, step := range change.Steps {
			write := func(what string) {
				rows = append(rows, "("+chsql.QuoteAll([]string{t.table.String() + " " + t.table.UUID, placeKey(step.Piece), what, mark})+")")
			}
			if step.Target.Rows > 0 && !step.Drops && len(ledger[placeKey(step.Piece)]) == 0 {
				write(unknownRows)
			}
			for _, share := range step.Adds {
				if sure {
					write(rowsKey(share.Fingerprint) + " " + share.Folder.Label)
				} else {
					write(unknownRows + " " + share.Folder.Label)
				}
			}
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return t.session.Change(ctx, fmt.Sprintf("INSERT INTO %s (target, partition, rows, mark) SELECT r.1, r.2, r.3, r.4 FROM (SELECT arrayJoin([%s]) AS r)", t.ledger().SQL(), chsql.Commas(rows)))
}

// recordedQuery is for a script to stop if it has been run before.
func (t *Target) recordedQuery(changes []*Change) string {
	var records []string
	for _, change := range changes {
		for _, step := range list.Filter(change.Steps, func(s Step) bool { return s.Target.Rows > 0 }) {
			records = append(records, list.Map(step.Adds, func(s *compare.Share) string {
				return placeKey(step.Piece) + rowsKey(s.Fingerprint) + " " + s.Folder.Label
			})...)
		}
	}
	return fmt.Sprintf("SELECT 1 FROM %s WHERE %s AND partition || rows IN (%s)", t.ledger().SQL(), t.isOurs(), chsql.QuoteAll(append(records, "")))
}

// forget deletes some of the target's records.
func (t *Target) forget(ctx context.Context, conditions ...string) error {
	if found, err := t.session.Rows(ctx, "SELECT 1 FROM system.tables WHERE "+t.ledger().Is("name")); len(found) == 0 {
		return err
	}
	return t.deleteRows(ctx, t.ledger(), append(conditions, t.isOurs())...)
}
