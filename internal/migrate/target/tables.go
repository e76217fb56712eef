package target

import (
	"context"
	"fmt"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
)

// Create makes the table that the mapping was designed for.
func (t *Target) Create(ctx context.Context) (err error) {
	table := t.table
	definition := "(" + chsql.Structure(t.mapping.Columns) + ")\nENGINE = " + table.Engine + table.Clauses
	if t.hosts.IsDistributed() {
		err = t.createOnCluster(ctx, definition)
	} else {
		err = t.create(ctx, table.TableName, definition)
	}
	if err != nil || t.isDryRun() {
		return err
	}
	created, err := t.session.LookUp(ctx, table.TableName)
	if err != nil {
		return err
	} else if created == nil {
		return fmt.Errorf("%s was dropped as soon as it was made", table)
	}
	*table = *created
	return t.hosts.Inspect(ctx)
}

func (t *Target) createOnCluster(ctx context.Context, definition string) error {
	table := t.table
	everywhere := func(head, tail string) error {
		return t.hosts.Everywhere(ctx, head, func(*cluster.Node) string { return tail })
	}
	// Asking first spares users who have them the privilege to make them.
	found, err := t.hosts.Rows(ctx, t.hosts.Live(), "SELECT name FROM system.databases WHERE name = "+chsql.Quote(table.Database))
	if err == nil && len(found) < len(t.hosts.Live()) && !t.hosts.InReplicatedDatabase() {
		err = everywhere("CREATE DATABASE IF NOT EXISTS "+chsql.Name(table.Database), "")
	}
	if err != nil {
		return err
	}
	if err := everywhere("CREATE TABLE IF NOT EXISTS "+table.Stored.SQL(), " "+definition); err != nil {
		return err
	}
	engine := fmt.Sprintf("Distributed(%s, %s)", chsql.QuoteAll([]string{table.Cluster, table.Database, table.Stored.Table}), table.ShardingKey)
	return everywhere("CREATE TABLE IF NOT EXISTS "+table.SQL(), " AS "+table.Stored.SQL()+"\nENGINE = "+engine)
}

// create makes a table on the connected node if it is missing, and its database.
func (t *Target) create(ctx context.Context, name chsql.TableName, definition string) error {
	found, err := t.session.Rows(ctx, fmt.Sprintf("SELECT ifNull((SELECT count() FROM system.databases WHERE name = %s), 0) + count() FROM system.tables WHERE %s", chsql.Quote(name.Database), name.Is("name")))
	if err != nil || found[0][0] == "2" {
		return err
	} else if found[0][0] == "0" {
		if err := t.session.Change(ctx, "CREATE DATABASE IF NOT EXISTS "+chsql.Name(name.Database)); err != nil {
			return err
		}
	}
	return t.session.Change(ctx, "CREATE TABLE IF NOT EXISTS "+name.SQL()+" "+definition)
}

// deleteRows deletes from a table on the connected node. It starts a mutation only if there is something to delete.
func (t *Target) deleteRows(ctx context.Context, from chsql.TableName, conditions ...string) error {
	if !t.isDryRun() {
		if found, err := t.session.Rows(ctx, "SELECT 1 FROM "+from.SQL()+chsql.Where(conditions...)+" LIMIT 1"); len(found) == 0 {
			return err
		}
	}
	return t.session.Change(ctx, "ALTER TABLE "+from.SQL()+" DELETE"+chsql.Where(conditions...))
}
