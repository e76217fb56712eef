package target

import (
	"context"
	"fmt"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/compare"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
)

// versions returns, by partition ID, a text that changes when rows come or go on any shard, but not when parts merge.
func (t *Target) versions(ctx context.Context, changes []*Change) (map[string]string, error) {
	if err := t.Sync(ctx); err != nil {
		return nil, err
	}
	rows, err := t.hosts.Rows(ctx, t.hosts.Copies(), fmt.Sprintf(`SELECT partition_id, toString((min(min_block_number), max(max_block_number), max(data_version * (data_version > max_block_number)))) AS version
		FROM system.parts WHERE active AND rows > 0 AND %s AND partition_id IN (%s) GROUP BY partition_id`, t.table.Stored.Is("table"), chsql.QuoteAll(list.Map(changes, func(c *Change) string { return c.ID }))))
	versions := map[string]string{}
	for _, node := range t.hosts.Copies() {
		for _, row := range list.Filter(rows, func(row cluster.Row) bool { return row.Node == node }) {
			versions[row.Cells[0]] += fmt.Sprint(node.Shard, row.Cells[1])
		}
	}
	return versions, err
}

// keepOthers copies the rows that are not in scope into staging, since only a
// whole partition can be replaced at once.
func (t *Target) keepOthers(ctx context.Context, b *compare.Batch, changes []*Change) error {
	if len(changes) == 0 {
		return nil
	}
	versions, err := t.versions(ctx, changes)
	if err != nil {
		return err
	}
	staying := t.staying(b, changes)
	labels, err := t.session.Column(ctx, t.hosts.On(t.hosts.Copies(), "SELECT DISTINCT "+t.mapping.Label()+" AS __partition FROM "+t.table.Stored.SQL()+chsql.Where(staying)))
	if err != nil {
		return err
	}
	hasOthers := list.Set(labels)
	for _, change := range changes {
		// Others may come before a script runs.
		change.version, change.keeps = versions[change.ID], hasOthers[change.Label] || t.isDryRun()
	}
	if changes = list.Filter(changes, func(c *Change) bool { return c.keeps }); len(changes) == 0 {
		return nil
	}
	// A copy would bring back the rows that a mutation has yet to reach.
	unfinished := fmt.Sprintf("SELECT arrayJoin([%s]) AS __partition, '' FROM system.mutations WHERE NOT is_done AND %s",
		chsql.QuoteAll(list.Map(changes, func(c *Change) string { return c.Label })), t.table.Stored.Is("table"))
	if err := t.refuse(ctx, changes, unfinished, "a mutation of the target has not finished. Wait for it, and run the command again"); err != nil || len(pending(changes)) == 0 {
		return err
	}

	// With FINAL, the rows are the same before and after a merge, and their order no longer matters.
	from, staying := t.table.Stored.SQL(), t.staying(b, pending(changes))
	if t.table.MergesRows() {
		from += " FINAL"
	}
	columns := chsql.NameAll(chsql.Names(list.Filter(t.mapping.Columns, chsql.Column.IsStored)))
	// Each row stays on its shard, whatever the sharding key says.
	copying := list.Map(t.hosts.Readers, func(node *cluster.Node) string {
		return fmt.Sprintf("INSERT INTO %s (%s) %s", t.hosts.Into(t.staging(), fmt.Sprint(node.Shard)), columns,
			t.hosts.On([]*cluster.Node{node}, fmt.Sprintf("SELECT %s FROM %s WHERE %s", columns, from, staying)))
	})
	if err := t.session.Change(ctx, copying...); err != nil {
		return err
	} else if err := t.awaitStaging(ctx); err != nil {
		return err
	}
	members := chsql.Commas(list.Map(t.mapping.Bitmaps, func(p mapping.Pair) string { return "bitmapCardinality(" + p.State() + ")" }))
	sums := func(from string, sign int, condition string) string {
		return fmt.Sprintf("SELECT %s AS __partition, %d * toInt256(cityHash64(%s, %s)) AS __sum FROM %s%s", t.mapping.Label(), sign, t.mapping.Key(), members, from, chsql.Where(condition))
	}
	reason := writtenMeanwhile
	if len(t.hosts.Copies()) > len(t.hosts.Readers) {
		reason += ". If this stays, a shard's replicas differ in the rows that are to be kept, and you must choose which is right"
	}
	// New rows are all in places that are either replaced, or that the target has nothing in.
	copies := chsql.And(t.inPartitions(pending(changes)), "NOT ifNull("+chsql.And(t.comparer.Within(b, piecesOf(pending(changes), func(Step) bool { return true }))...)+", 0)")
	return t.refuse(ctx, changes, fmt.Sprintf("SELECT __partition, '' FROM (%s UNION ALL %s) GROUP BY __partition HAVING sum(__sum) != 0", sums(from, 1, staying), sums(t.staging().SQL(), -1, copies)), reason)
}

const writtenMeanwhile = "the partition was written to while its other rows were copied, so it was left as it was. Run the command again"
