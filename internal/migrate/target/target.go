// Package target changes the target table. It stages a partition's rows aside,
// checks them, makes them visible whole, and confirms that they are there.
package target

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/compare"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
)

// ErrLockLost ends an import that can no longer be sure to be the only one.
var ErrLockLost = errors.New("the import lost its lock")

// Target is a table to import into.
type Target struct {
	comparer compare.Comparer
	session  *clickhouse.Session
	mapping  *mapping.Mapping
	hosts    *cluster.Hosts
	table    *clickhouse.Table
	way      way

	hasStaged    bool
	hasLedger    bool // one of the target's own
	lacksRecords bool // that a replica which is down has in that ledger
	isSettled    bool // no partition is on its way from staging to the target
}

// way is how staged rows get into a table.
type way int

const (
	// byMoving leaves no doubt after a crash about what has arrived.
	byMoving way = iota
	// byAttaching is for replicated tables, which parts cannot be moved into.
	byAttaching
	// byInserting is the only way that materialized views see.
	byInserting
)

// New returns the target of a comparer's mapping.
func New(comparer compare.Comparer) *Target {
	t := &Target{comparer: comparer, session: comparer.Session, mapping: comparer.Mapping, hosts: comparer.Hosts, table: comparer.Mapping.Target}
	if t.hosts.HasViews() {
		t.way = byInserting
	} else if t.table.IsReplicated() {
		t.way = byAttaching
	}
	return t
}

// FeedsViews is true if rows get into the target by an INSERT, which can be cut short.
func (t *Target) FeedsViews() bool { return t.way == byInserting }

// beside names a table of ours in the stored table's database. The name is the
// same in each run, so that a rerun finds what a killed one left.
func (t *Target) beside(purpose, owner string) chsql.TableName {
	return chsql.TableName{Database: t.table.Stored.Database, Table: fmt.Sprintf("_chroaring_%s_%.6x", purpose, sha256.Sum256([]byte(owner)))}
}

// owner tells the target from other tables, and from other shards' tables of the same name if they see its statements.
func (t *Target) owner() string {
	if t.hosts.ReachesOthers && !t.hosts.IsDistributed() {
		return t.table.SQL() + t.hosts.Shard()
	}
	return t.table.SQL()
}

func (t *Target) staging() chsql.TableName { return t.beside("staging", t.owner()) }

// Step is what happens in one piece.
type Step struct {
	*compare.Piece
	// Adds are the shares to load.
	Adds []*compare.Share
	// Drops is true if the target's rows in scope go.
	Drops bool
	// Resumes is true if a cut INSERT may have left some of the rows there, which are then not sent again.
	Resumes bool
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

func (c *Change) partitionID() string { return cmp.Or(c.stagedID, c.ID) }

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

// refuse runs a query on each node for the labels of partitions that must not change, each
// with a detail for the reason. A script cannot skip those, so it stops there.
func (t *Target) refuse(ctx context.Context, changes []*Change, query, reason string) error {
	if query = t.hosts.On(t.hosts.Copies(), query); len(changes) == 0 {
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

// holders counts the live nodes that have a table.
func (t *Target) holders(ctx context.Context, table chsql.TableName) (int, error) {
	found, err := t.hosts.Rows(ctx, t.hosts.Live(), "SELECT name FROM system.tables WHERE "+table.Is("name"))
	return len(found), err
}
