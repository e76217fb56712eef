package target

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
)

// The tables of one server share a ledger in each database. A replicated or
// Distributed target has one of its own, on the first shard's replicas, so that a
// rerun finds it from any node. Its older records stay in the common one.
const (
	commonLedger  = "_chroaring_appends"
	ledgerColumns = " (target String, partition String, rows String, mark String, at DateTime DEFAULT now())\nENGINE = "
	ledgerClauses = " ORDER BY (target, partition) COMMENT 'What chroaring import --append has added, so that a rerun adds nothing twice'"
)

const mutationPatience = 5 * time.Minute

func (t *Target) commonLedger() chsql.TableName {
	return chsql.TableName{Database: t.table.Database, Table: commonLedger}
}

func (t *Target) ledger() chsql.TableName {
	if t.hosts.IsShared() {
		return t.beside("appends", t.hosts.Identity())
	}
	return t.commonLedger()
}

// isOurs is the condition for the target's records in a common ledger. A table keeps its UUID when it is renamed.
func (t *Target) isOurs() string {
	if !t.table.HasUUID() {
		return "startsWith(target, " + chsql.Quote(t.table.String()+" ") + ")"
	}
	return "(endsWith(target, " + chsql.Quote(t.table.UUID) + ") OR target = " + chsql.Quote(t.table.String()+" ") + ")"
}

// openLedger finds the target's own ledger, and joins it if only other replicas have it.
func (t *Target) openLedger(ctx context.Context) (err error) {
	if !t.hosts.IsShared() {
		return nil
	}
	holders, err := t.holders(ctx, t.ledger())
	if t.hasLedger = holders == len(t.hosts.Live()); err != nil || t.isDryRun() {
		return err
	}
	exists := holders > 0
	if !exists {
		exists, err = t.hosts.HasReplicasElsewhere(ctx, t.ledger().Table)
	}
	if !exists {
		return err
	} else if err := t.createLedger(ctx); err != nil {
		return err
	}
	if err = t.hosts.Sync(ctx, t.ledger()); errors.Is(err, cluster.ErrOrphans) {
		t.lacksRecords, err = true, nil
	}
	return err
}

func (t *Target) createLedger(ctx context.Context) error {
	if !t.hosts.IsShared() {
		return t.create(ctx, t.ledger(), ledgerColumns+"MergeTree"+ledgerClauses)
	} else if t.hasLedger {
		return nil
	}
	t.hasLedger = !t.isDryRun()
	return t.hosts.Everywhere(ctx, "CREATE TABLE IF NOT EXISTS "+t.ledger().SQL(), func(node *cluster.Node) string {
		return ledgerColumns + t.hosts.Engine(node, t.ledger().Table) + ledgerClauses
	})
}

// ownRecords runs a query on the target's own ledger, if it has one.
func (t *Target) ownRecords(ctx context.Context, columns string, conditions ...string) ([][]string, error) {
	if !t.hasLedger {
		return nil, nil
	}
	// The replica that took a record has it at once, and the others a little later.
	first := list.Filter(t.hosts.Live(), func(n *cluster.Node) bool { return n.Shard == 1 })
	return t.session.Rows(ctx, "SELECT DISTINCT * FROM ("+t.hosts.On(first, "SELECT "+columns+" FROM "+t.ledger().SQL()+chsql.Where(conditions...))+")")
}

// ReadLedger also reads the common ledgers of other databases, since the table may have been moved from one.
func (t *Target) ReadLedger(ctx context.Context) (*Ledger, error) {
	databases, err := t.session.Column(ctx, "SELECT database FROM system.tables WHERE name = '"+commonLedger+"'")
	if err != nil {
		return nil, err
	}
	rows, err := t.ownRecords(ctx, "partition, rows")
	for _, database := range databases {
		from := chsql.TableName{Database: database, Table: commonLedger}
		more, err := t.session.Rows(ctx, "SELECT partition, rows FROM "+from.SQL()+" WHERE "+t.isOurs())
		if rows = append(rows, more...); err != nil && database == t.table.Database {
			return nil, err
		}
	}
	ledger := &Ledger{map[string][]string{}, t.lacksRecords}
	for _, row := range rows {
		ledger.records[row[0]] = append(ledger.records[row[0]], row[1])
	}
	return ledger, err
}

// entry is a row of the ledger.
type entry struct{ place, rows, mark string }

func (t *Target) write(ctx context.Context, entries []entry) error {
	if len(entries) == 0 {
		return nil
	}
	rows := list.Map(entries, func(e entry) string {
		return "(" + chsql.QuoteAll([]string{t.table.String() + " " + t.table.UUID, e.place, e.rows, e.mark}) + ")"
	})
	return t.session.Change(ctx, fmt.Sprintf("INSERT INTO %s (target, partition, rows, mark) SELECT r.1, r.2, r.3, r.4 FROM (SELECT arrayJoin([%s]) AS r)", t.hosts.Into(t.ledger(), "1"), chsql.Commas(rows)))
}

// forget deletes some of the target's records.
func (t *Target) forget(ctx context.Context, conditions ...string) error {
	found, err := t.session.Rows(ctx, "SELECT 1 FROM system.tables WHERE "+t.commonLedger().Is("name"))
	if err == nil && len(found) > 0 {
		err = t.deleteRows(ctx, t.commonLedger(), append(conditions, t.isOurs())...)
	}
	if err != nil || !t.hasLedger {
		return err
	}
	if found, err := t.ownRecords(ctx, "mark", conditions...); err != nil || len(found) == 0 && !t.lacksRecords && !t.isDryRun() {
		return err
	}
	// The server would wait for replicas that are down too.
	if err := t.hosts.Alter(ctx, t.ledger(), "DELETE"+chsql.Where(conditions...)+" SETTINGS mutations_sync = 0"); err != nil || t.isDryRun() {
		return err
	}
	for deadline := time.Now().Add(mutationPatience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if found, err := t.ownRecords(ctx, "mark", conditions...); len(found) == 0 {
			return err
		}
	}
	return fmt.Errorf("%w: a mutation of %s does not finish", cluster.ErrUnavailable, t.ledger())
}
