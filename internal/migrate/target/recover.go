package target

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
)

// A mark is the staging table's comment while its partitions are published: these
// words, the highest block number that the target had until then, the time, and
// the IDs of the partitions that are replaced and not moved.
const markStart = "moving after block "

func (t *Target) mark(ctx context.Context, block uint64, replaced []string) (string, error) {
	mark := strings.Join(append([]string{fmt.Sprintf("%s%d %d", markStart, block, time.Now().UnixNano())}, replaced...), " ")
	if holder := t.markHolder(); holder != t.staging {
		return mark, t.session.Change(ctx, "CREATE TABLE "+holder.SQL()+" (unused UInt8) ENGINE = MergeTree ORDER BY tuple() COMMENT "+chsql.Quote(mark))
	}
	return mark, t.session.Change(ctx, "ALTER TABLE "+t.staging.SQL()+" MODIFY COMMENT "+chsql.Quote(mark))
}

// definesItsDisk is true for a table with disk(...) in its settings, whose arguments the server hides.
func (t *Target) definesItsDisk() bool { return strings.Contains(t.table.Clauses, "disk = disk(") }

// markHolder is another table where staging has a disk(...), since 25.8 cannot ALTER such a table.
func (t *Target) markHolder() chsql.TableName {
	if t.definesItsDisk() {
		return chsql.TableName{Database: t.staging.Database, Table: t.staging.Table + "_mark"}
	}
	return t.staging
}

// settle deals with the partitions that are still staged after publishing began.
// Most never left. But a server that crashes can keep only some of a partition's
// new parts, or bring back the parts that they replaced. If all arrived, the
// change is finished. Otherwise its parts, and any record of it, are dropped.
func (t *Target) settle(ctx context.Context) error {
	marks, err := t.session.Column(ctx, "SELECT comment FROM system.tables WHERE startsWith(comment, '"+markStart+"') AND "+t.markHolder().Is("name"))
	if err != nil || len(marks) == 0 {
		return err
	}
	fields := strings.Fields(strings.TrimPrefix(marks[0], markStart))
	replaced := list.Set(fields[min(2, len(fields)):])
	// A partition that has moved leaves empty parts behind for a while.
	parts := fmt.Sprintf(`SELECT partition_id, name, hash_of_all_files AS hash, table = %s AS staged, NOT staged AND max_block_number > %d AS new
		FROM system.parts WHERE active AND rows > 0 AND (%s OR %s)`, chsql.Quote(t.staging.Table), clickhouse.Number(fields[0]), t.staging.Is("table"), t.table.Is("table"))
	rows, err := t.session.Rows(ctx, `SELECT partition_id, toUInt64(hasAll(groupArrayIf(hash, new) AS arrived, groupArrayIf(hash, staged) AS sent)), toUInt64(hasAll(sent, arrived)),
		arrayStringConcat(arrayFilter((part, h) -> has(sent, h), groupArrayIf(name, new), arrived), ' '), arrayStringConcat(groupArrayIf(name, NOT new AND NOT staged), ' ')
		FROM (`+parts+") GROUP BY partition_id HAVING notEmpty(sent)")
	if err != nil {
		return err
	}
	var unfinished, doomed []string
	for _, row := range rows {
		id, allArrived, nothingElseArrived, ours, old := row[0], row[1] == "1", row[2] == "1", strings.Fields(row[3]), strings.Fields(row[4])
		if allArrived && replaced[id] {
			doomed = append(doomed, old...)
		} else if !allArrived && !nothingElseArrived {
			// Ours may have been merged since, so only the members can tell.
			missing, err := t.session.Rows(ctx, t.keyMissingFromTarget(id))
			if err != nil {
				return err
			}
			allArrived = len(missing) == 0
		}
		// Once a replaced partition's old parts are gone, the new ones are all that it has.
		if !allArrived && (!replaced[id] || len(old) > 0) {
			unfinished, doomed = append(unfinished, id), append(doomed, ours...)
		}
	}
	drops := list.Map(doomed, func(part string) string { return "ALTER TABLE " + t.table.SQL() + " DROP PART " + chsql.Quote(part) })
	if err := t.session.Change(ctx, drops...); err != nil || len(unfinished) == 0 {
		return err
	}
	labels, err := t.session.Column(ctx, fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE _partition_id IN (%s)", t.mapping.Label(), t.staging.SQL(), chsql.QuoteAll(unfinished)))
	if err != nil {
		return err
	}
	return t.forget(ctx, "mark = "+chsql.Quote(marks[0]), `splitByChar('\n', partition)[1] IN (`+chsql.QuoteAll(append(unfinished, labels...))+")")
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
		rows(t.staging, 0), rows(t.table.TableName, 1), strings.Join(lacking, " OR "))
}
