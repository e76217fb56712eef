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
		// Otherwise a table function in a view would read blobs as the states that they are to become.
		"use_structure_from_insertion_table_in_table_functions": "0",
	}
	preferred = clickhouse.Settings{
		"max_partitions_per_insert_block": "0", "max_insert_threads": "4", "allow_suspicious_low_cardinality_types": "1",
		"insert_allow_materialized_columns": "1", "allow_suspicious_primary_key": "1", "allow_nondeterministic_mutations": "1",
		// These guard against a slip of the hand. What we drop has been named, and what we move has been verified.
		"max_table_size_to_drop": "0", "max_partition_size_to_drop": "0", "max_parts_to_move": "1000000000",
	}
)

// In others, a statement may do more than it says. Overlay and Memory are clickhouse local's.
var provedDatabases = []string{"Atomic", "Ordinary", "Overlay", "Memory"}

// Accept stops an import that could not keep its promises, before it changes anything.
// The name of the table for rejects may be empty.
func (t *Target) Accept(ctx context.Context, allowNonAtomic bool, rejects chsql.TableName) error {
	table := t.table
	rows, err := t.session.Rows(ctx, "SELECT name, engine FROM system.databases WHERE name IN ("+chsql.QuoteAll([]string{table.Database, rejects.Database})+")")
	if err != nil {
		return err
	}
	for _, row := range append(rows, []string{table.Stored.Database, table.DatabaseEngine}) {
		if row[1] != "" && !slices.Contains(provedDatabases, row[1]) {
			return fmt.Errorf("%s is a %s database, and import changes tables only in Atomic and Ordinary ones. "+
				"In a Replicated database each ALTER runs on every shard, so publishing a partition could empty another shard's", row[0], row[1])
		}
	}
	if risk := riskOf(table); risk != "" && !allowNonAtomic {
		return fmt.Errorf("%s %s. To go on, pass --allow-non-atomic", table, risk)
	}
	t.session.Prefer(preferred)
	if table.MergesRows() {
		err = t.session.Require(clickhouse.FinalWithinPartitions)
	}
	return errors.Join(err, t.session.Require(required), t.refuseHiddenRows(ctx), t.acceptRejects(ctx, rejects))
}

func riskOf(t *clickhouse.Table) string {
	switch {
	case t.Cluster != "":
		return "is Distributed, so its shards take a partition's rows bit by bit. If the import is cut short, part of a partition stays visible, " +
			"and a rerun needs --replace. You can instead import into each shard's own table"
	case t.HasViews:
		return "feeds materialized views, which see only an INSERT, and that makes a partition visible bit by bit. If the import is cut short, " +
			"a rerun needs --replace, and the views get those rows twice"
	case t.IsReplicated():
		return "is replicated. A partition appears whole on this replica, but part by part on the others, and only this replica keeps the lock " +
			"and the record of appends"
	}
	return ""
}

// refuseHiddenRows stops if a row policy hides some of the target's rows, which could then be neither compared nor kept.
func (t *Target) refuseHiddenRows(ctx context.Context) error {
	if t.table.UUID == "" || t.table.Cluster != "" {
		return nil
	}
	// A merge between the two counts also makes them differ, but not every time.
	for range 5 {
		hidden, err := t.session.Column(ctx, fmt.Sprintf("SELECT ifNull(count() < (SELECT total_rows FROM system.tables WHERE %s), 0) FROM %s SETTINGS apply_deleted_mask = 0", t.table.Is("name"), t.table.SQL()))
		if err != nil || hidden[0] == "0" {
			return err
		}
	}
	return fmt.Errorf("a row policy hides some rows of %s from this user, so they could be lost or doubled; import as a user who sees all", t.table)
}

// Create makes the table that the mapping was designed for.
func (t *Target) Create(ctx context.Context) error {
	definition := "(" + chsql.Structure(t.mapping.Columns) + ")\nENGINE = " + t.table.Engine + t.table.Clauses
	if err := t.create(ctx, t.table.TableName, definition); err != nil || t.isDryRun() {
		return err
	}
	created, err := t.session.LookUp(ctx, t.table.TableName)
	if err != nil {
		return err
	} else if created == nil {
		return fmt.Errorf("%s was dropped as soon as it was made", t.table)
	}
	*t.table = *created
	return nil
}
