package target

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
)

// A mark is the staging table's comment while its partitions are published: these
// words, the highest block number that the target had until then on each node, the
// time, and the IDs of the partitions that are replaced and not moved.
const markStart = "moving after block "

func (t *Target) mark(ctx context.Context, lastBlock map[*cluster.Node]uint64, replaced []string) (string, error) {
	blocks := list.Map(t.hosts.Nodes, func(node *cluster.Node) string { return fmt.Sprint(lastBlock[node]) })
	mark := strings.Join(append([]string{fmt.Sprintf("%s%s %d", markStart, strings.Join(blocks, ","), time.Now().UnixNano())}, replaced...), " ")
	if holder := t.markHolder(); holder != t.staging() {
		return mark, t.session.Change(ctx, "CREATE TABLE "+holder.SQL()+" (unused UInt8) ENGINE = MergeTree ORDER BY tuple() COMMENT "+chsql.Quote(mark))
	}
	return mark, t.hosts.Alter(ctx, t.staging(), "MODIFY COMMENT "+chsql.Quote(mark))
}

// definesItsDisk is true for a table with disk(...) in its settings, whose arguments the server hides.
func (t *Target) definesItsDisk() bool { return strings.Contains(t.table.Clauses, "disk = disk(") }

// markHolder is another table where staging has a disk(...), since 25.8 cannot ALTER such a table.
func (t *Target) markHolder() chsql.TableName {
	holder := t.staging()
	if t.definesItsDisk() {
		holder.Table += "_mark"
	}
	return holder
}

// settle deals with the partitions that are still staged after publishing began.
func (t *Target) settle(ctx context.Context) error {
	if holders, err := t.holders(ctx, t.markHolder()); holders == 0 {
		return err
	} else if err := t.hosts.Drain(ctx, t.staging()); err != nil {
		return err
	} else if t.table.IsReplicated() { // a replica that lost its keeper during the ALTER takes the parts from staging later
		return t.Sync(ctx)
	}
	marks, err := t.hosts.Rows(ctx, t.hosts.Nodes, "SELECT comment FROM system.tables WHERE startsWith(comment, '"+markStart+"') AND "+t.markHolder().Is("name"))
	if err != nil || len(marks) == 0 {
		return err
	}
	mark := marks[0].Cells[0]
	fields := strings.Fields(strings.TrimPrefix(mark, markStart))
	blocks, replaced := strings.Split(fields[0], ","), list.Set(fields[min(2, len(fields)):])
	if len(blocks) != len(t.hosts.Nodes) {
		return fmt.Errorf("the cluster has changed since an import into %s was cut short. Drop %s on every node, and import with --replace", t.table, t.staging())
	}
	left := map[spot]outcome{}
	for _, row := range marks {
		if err := t.settleNode(ctx, row.Node, clickhouse.Number(blocks[row.Node.Number-1]), replaced, left); err != nil {
			return err
		}
	}
	if len(marks) == len(t.hosts.Nodes) {
		if err := t.evenOut(ctx, replaced, left); err != nil {
			return err
		}
	}
	return t.forgetUndone(ctx, mark, left)
}

// outcome is what has become of a partition that a node still has in staging.
type outcome int

const (
	undone outcome = iota + 1
	arrivedToo
)

// settleNode leaves each partition on a node as it was, or whole. Most never left
// staging. But a server that crashes can keep only some of a partition's new parts,
// or bring back the parts that they replaced. If all arrived, the change is
// finished. Otherwise its parts are dropped.
func (t *Target) settleNode(ctx context.Context, node *cluster.Node, lastBlock uint64, replaced map[string]bool, left map[spot]outcome) error {
	nodes := []*cluster.Node{node}
	// A partition that has moved leaves empty parts behind for a while.
	parts := fmt.Sprintf(`SELECT partition_id, name, hash_of_all_files AS hash, table = %s AS staged, NOT staged AND max_block_number > %d AS new
		FROM system.parts WHERE active AND rows > 0 AND (%s OR %s)`, chsql.Quote(t.staging().Table), lastBlock, t.staging().Is("table"), t.table.Stored.Is("table"))
	rows, err := t.hosts.Rows(ctx, nodes, `SELECT partition_id, toUInt64(hasAll(groupArrayIf(hash, new) AS arrived, groupArrayIf(hash, staged) AS sent)) AS has_all, toUInt64(hasAll(sent, arrived)) AS has_no_more,
		arrayStringConcat(arrayFilter((part, h) -> has(sent, h), groupArrayIf(name, new), arrived), ' ') AS ours, arrayStringConcat(groupArrayIf(name, NOT new AND NOT staged), ' ') AS old
		FROM (`+parts+") GROUP BY partition_id HAVING notEmpty(sent)")
	if err != nil {
		return err
	}
	for _, answer := range rows {
		row, doomed := answer.Cells, []string(nil)
		id, allArrived, nothingElseArrived, ours, old := row[0], row[1] == "1", row[2] == "1", strings.Fields(row[3]), strings.Fields(row[4])
		if allArrived && replaced[id] {
			doomed = old
		} else if !allArrived && !nothingElseArrived {
			// Ours may have been merged since, so only the members can tell.
			missing, err := t.hosts.Rows(ctx, nodes, t.keyMissingFromTarget(id))
			if err != nil {
				return err
			}
			allArrived = len(missing) == 0
		}
		// Once a replaced partition's old parts are gone, the new ones are all that it has.
		if left[spot{node, id}] = arrivedToo; !allArrived && (!replaced[id] || len(old) > 0) {
			left[spot{node, id}], doomed = undone, ours
		}
		if err := t.dropParts(ctx, spot{node, id}, doomed); err != nil {
			return err
		}
	}
	return nil
}

func (t *Target) dropParts(ctx context.Context, at spot, names []string) error {
	if !t.hosts.Broadcasts() || len(names) == 0 {
		return t.session.Change(ctx, list.Map(names, func(name string) string { return "ALTER TABLE " + t.table.SQL() + " DROP PART " + chsql.Quote(name) })...)
	}
	// Other nodes get the statement too, and have other parts of the same names.
	return t.hosts.Alter(ctx, t.table.Stored, fmt.Sprintf("DELETE IN PARTITION ID %s WHERE %s AND _part IN (%s)", chsql.Quote(at.id), at.node.Condition(), chsql.QuoteAll(names)))
}

// evenOut finishes moving each partition that only some of a shard's copies have taken.
func (t *Target) evenOut(ctx context.Context, replaced map[string]bool, left map[spot]outcome) error {
	for at := range left {
		some := func(nodes []*cluster.Node, state outcome) bool {
			return slices.ContainsFunc(nodes, func(node *cluster.Node) bool { return left[spot{node, at.id}] == state })
		}
		if replaced[at.id] || !some(t.hosts.Shards()[at.node.Shard-1], 0) || some(t.hosts.Nodes, arrivedToo) {
			continue
		}
		if err := t.hosts.Alter(ctx, t.staging(), "MOVE PARTITION ID "+chsql.Quote(at.id)+" TO TABLE "+t.table.Stored.SQL()); err != nil {
			return err
		}
		for _, node := range t.hosts.Nodes {
			delete(left, spot{node, at.id})
		}
	}
	return nil
}

// forgetUndone deletes the records that were written ahead of moves that did not happen.
func (t *Target) forgetUndone(ctx context.Context, mark string, left map[spot]outcome) error {
	var keys []string
	for _, node := range t.hosts.Nodes {
		var ids []string
		for at, state := range left {
			if at.node == node && state == undone {
				ids = append(ids, at.id)
			}
		}
		if len(ids) == 0 {
			continue
		}
		places, err := t.session.Column(ctx, t.hosts.On([]*cluster.Node{node}, fmt.Sprintf(`SELECT DISTINCT %s || '\n' || %s AS __place FROM %s WHERE _partition_id IN (%s)`,
			t.mapping.Label(), t.mapping.Slot(), t.staging().SQL(), chsql.QuoteAll(ids))))
		if err != nil {
			return err
		}
		keys = slices.Concat(keys, ids, places)
	}
	if len(keys) == 0 {
		return nil
	}
	return t.forget(ctx, "mark = "+chsql.Quote(mark), "partition IN ("+chsql.QuoteAll(keys)+")")
}

// keyMissingFromTarget is a query for a staged key of which the target lacks a member.
func (t *Target) keyMissingFromTarget(partitionID string) string {
	rows := func(in chsql.TableName, arrived int) string {
		return fmt.Sprintf("SELECT %s AS __key, %s, %d AS __arrived FROM %s WHERE _partition_id = %s",
			t.mapping.Key(), mapping.Names(t.mapping.Bitmaps), arrived, in.SQL(), chsql.Quote(partitionID))
	}
	lacking := list.Map(t.mapping.Bitmaps, func(p mapping.Pair) string {
		return fmt.Sprintf("groupBitmapOr(%s) > groupBitmapOrIf(%[1]s, __arrived = 1)", p.State())
	})
	return fmt.Sprintf("SELECT __key FROM (%s UNION ALL %s) GROUP BY __key HAVING max(__arrived) = 0 OR %s LIMIT 1",
		rows(t.staging(), 0), rows(t.table.Stored, 1), strings.Join(lacking, " OR "))
}
