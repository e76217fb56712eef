package target

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
)

var (
	required = clickhouse.Settings{
		// Staging keeps the source's rows one for one, so that they can be compared.
		"optimize_on_insert": "0", "insert_deduplicate": "0", "deduplicate_insert": "disable", "async_insert": "0",
		"distributed_foreground_insert": "1", "insert_distributed_sync": "1", "mutations_sync": "2",
		// We wait for the replicas that are up, however few.
		"insert_quorum": "0",
		// Otherwise a table function in a view would read blobs as the states that they are to become.
		"use_structure_from_insertion_table_in_table_functions": "0",
	}
	preferred = clickhouse.Settings{
		"max_partitions_per_insert_block": "0", "max_insert_threads": "4", "allow_suspicious_low_cardinality_types": "1",
		"insert_allow_materialized_columns": "1", "allow_suspicious_primary_key": "1", "allow_nondeterministic_mutations": "1",
		// These guard against a slip of the hand. What we drop has been named, and what we move has been verified.
		"max_table_size_to_drop": "0", "max_partition_size_to_drop": "0", "max_parts_to_move": "1000000000",
		"allow_replace_partition_from_empty_source": "1",
	}
)

// In others, a statement may do more than it says. Overlay and Memory are clickhouse local's.
var provedDatabases = []string{"Atomic", "Ordinary", "Replicated", "Overlay", "Memory"}

const riskOfViews = "%s feeds materialized views, which see only an INSERT, and that makes a partition visible block by block. " +
	"If the import is cut short, the same command adds the rest and repeats no row in the target, but the views may have missed the blocks that were in flight. " +
	"Views never see a deletion, so after --replace they hold both the old rows and the new. To go on, pass --allow-non-atomic"

// Accept stops an import that could not keep its promises, before it changes anything.
// The name of the table for rejects may be empty.
func (t *Target) Accept(ctx context.Context, allowNonAtomic bool, rejects chsql.TableName) error {
	table := t.table
	rows, err := t.session.Rows(ctx, "SELECT name, engine FROM system.databases WHERE name IN ("+chsql.QuoteAll([]string{table.Database, table.Stored.Database, rejects.Database})+")")
	if err != nil {
		return err
	}
	for _, row := range append(rows, []string{table.Stored.Database, table.DatabaseEngine}) {
		if row[1] != "" && !slices.Contains(provedDatabases, row[1]) {
			return fmt.Errorf("%s is a %s database, and import changes tables only in Atomic, Ordinary and Replicated ones", row[0], row[1])
		}
	}
	switch {
	case t.hosts.InReplicatedDatabase() && !slices.ContainsFunc(rows, func(row []string) bool { return row[0] == table.Stored.Database && row[1] == "Replicated" }):
		return fmt.Errorf("%s is in a Replicated database that the connected server does not have; connect to one of its hosts", table.Stored)
	case t.definesItsDisk() && (t.hosts.Broadcasts() || t.way == byAttaching):
		return fmt.Errorf("%s defines its disk itself, which the server will not let us repeat for staging; name the disk in the server's config", table.Stored)
	case table.HasViews && t.hosts.InsertsTwice():
		return fmt.Errorf("%s feeds materialized views, so its rows must go through it, and it would send each to several replicas of one table. Turn internal_replication on", table)
	case t.way == byInserting && !allowNonAtomic:
		return fmt.Errorf(riskOfViews, table)
	}
	t.session.Prefer(preferred)
	if table.MergesRows() {
		err = t.session.Require(clickhouse.FinalWithinPartitions)
	}
	if err := errors.Join(err, t.session.Require(required), t.hosts.RequireCopies(), t.hosts.PrepareChanges()); err != nil {
		return err
	}
	return errors.Join(t.refuseHiddenRows(ctx), t.acceptRejects(ctx, rejects))
}

// CannotDrop says why no row of the target can be dropped safely, or is "".
func (t *Target) CannotDrop() string {
	if !t.hosts.ReachesOthers {
		return ""
	}
	return fmt.Sprintf("%s is in a Replicated database, which would run the same ALTER on its other shards, and drop their rows too. "+
		"Import through a Distributed table over all of the database's shards", t.table.Stored)
}

// refuseHiddenRows stops if a row policy hides some of the target's rows, which could then be neither compared nor kept.
func (t *Target) refuseHiddenRows(ctx context.Context) error {
	if !t.table.Exists() {
		return nil
	}
	stored := t.table.Stored
	// A merge between the two counts also makes them differ, but not every time.
	for range 5 {
		hiding, err := t.hosts.Rows(ctx, t.hosts.Live(), fmt.Sprintf(`SELECT seen FROM (SELECT count() AS seen FROM %s SETTINGS apply_deleted_mask = 0) AS shown
			CROSS JOIN (SELECT total_rows FROM system.tables WHERE %s) AS stored WHERE seen < total_rows`, stored.SQL(), stored.Is("name")))
		if len(hiding) == 0 {
			return err
		}
	}
	return fmt.Errorf("a row policy hides some rows of %s from this user, so they could be lost or doubled; import as a user who sees all", stored)
}
