// Package target changes the target table. It stages a partition's rows aside,
// checks them, makes them visible whole, and confirms that they are there.
package target

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/compare"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
)

// Target is a table to import into.
type Target struct {
	comparer compare.Comparer
	session  *clickhouse.Session
	mapping  *mapping.Mapping
	table    *clickhouse.Table
	staging  chsql.TableName
	way      way

	hasStaged bool
	isSettled bool // no partition is on its way from staging to the target
}

// way is how staged rows get into a table.
type way int

const (
	// byMoving leaves no doubt after a crash about what has arrived.
	byMoving way = iota
	// byAttaching is for replicated tables, which parts cannot be moved into.
	byAttaching
	// byInserting is the only way that shards and materialized views see.
	byInserting
)

func wayOf(t *clickhouse.Table) way {
	switch {
	case t.Cluster != "" || t.HasViews:
		return byInserting
	case t.IsReplicated():
		return byAttaching
	}
	return byMoving
}

// New returns the target of a comparer's mapping.
func New(comparer compare.Comparer) *Target {
	table := comparer.Mapping.Target
	// The name is the same in each run, so that a rerun finds what a killed one left.
	staging := chsql.TableName{Database: table.Database, Table: fmt.Sprintf("_chroaring_staging_%.6x", sha256.Sum256([]byte(table.SQL())))}
	return &Target{comparer: comparer, session: comparer.Session, mapping: comparer.Mapping, table: table, staging: staging, way: wayOf(table)}
}

// Step is what happens in one piece.
type Step struct {
	*compare.Piece
	// Adds are the shares to load.
	Adds []*compare.Share
	// Drops is true if the target's rows in scope go.
	Drops bool
}

func (s Step) added() (sum compare.Fingerprint) {
	for _, share := range s.Adds {
		sum = sum.Plus(share.Fingerprint)
	}
	return sum
}

// Change is what happens to one partition, all at once.
type Change struct {
	*compare.Partition
	Steps []Step
	// Refusal says why it must not be made, or could not be confirmed.
	Refusal string

	stagedID string
	keeps    bool   // some of the partition's old rows are copied into staging
	version  string // of the partition's parts, when those were read
}

func (c *Change) drops() bool {
	return slices.ContainsFunc(c.Steps, func(s Step) bool { return s.Drops })
}

func (c *Change) adds() bool {
	return slices.ContainsFunc(c.Steps, func(s Step) bool { return s.added().Rows > 0 })
}

func pending(changes []*Change) []*Change {
	return list.Filter(changes, func(c *Change) bool { return c.Refusal == "" })
}

func piecesOf(changes []*Change, wanted func(Step) bool) (pieces []*compare.Piece) {
	for _, change := range changes {
		pieces = append(pieces, list.Map(list.Filter(change.Steps, wanted), func(s Step) *compare.Piece { return s.Piece })...)
	}
	return pieces
}

func (t *Target) inPartitions(changes []*Change) string {
	return t.mapping.InPartitions(list.Map(changes, func(c *Change) mapping.Partition { return c.Partition.Partition }))
}

// staying is the condition for the rows that some changes leave in their partitions.
func (t *Target) staying(b *compare.Batch, changes []*Change) string {
	dropped := piecesOf(changes, func(s Step) bool { return s.Drops })
	if len(dropped) == 0 {
		return t.inPartitions(changes)
	}
	return chsql.And(t.inPartitions(changes), "NOT ifNull("+chsql.And(t.comparer.Within(b, dropped)...)+", 0)")
}

func (t *Target) isDryRun() bool { return t.session.Script != nil }

// refuse runs a query for the labels of partitions that must not change, each
// with a detail for the reason. A script cannot skip those, so it stops there.
func (t *Target) refuse(ctx context.Context, changes []*Change, query, reason string) error {
	if len(changes) == 0 {
		return nil
	} else if t.isDryRun() {
		return t.session.Change(ctx, fmt.Sprintf("SELECT throwIf(count() > 0, %s) FROM (%s)", chsql.Quote(reason), query))
	}
	rows, err := t.session.Rows(ctx, query)
	details := map[string]string{}
	for _, row := range rows {
		details[row[0]] = reason + row[1]
	}
	for _, change := range pending(changes) {
		change.Refusal = details[change.Label]
	}
	return err
}

// create makes a table if it is missing, and its database.
func (t *Target) create(ctx context.Context, name chsql.TableName, definition string) error {
	// Asking first spares users who have them the privilege to make them.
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

// deleteRows starts a mutation only if there is something to delete.
func (t *Target) deleteRows(ctx context.Context, from chsql.TableName, conditions ...string) error {
	if !t.isDryRun() {
		if found, err := t.session.Rows(ctx, "SELECT 1 FROM "+from.SQL()+chsql.Where(conditions...)+" LIMIT 1"); len(found) == 0 {
			return err
		}
	}
	return t.session.Change(ctx, "ALTER TABLE "+from.SQL()+" DELETE"+chsql.Where(conditions...))
}
