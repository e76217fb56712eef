package target

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
)

// spot is a partition on one node.
type spot struct {
	node *cluster.Node
	id   string
}

// parts is the state of both tables just before publishing.
type parts struct {
	hashes    map[spot][]string        // of the staged parts' files
	lastBlock map[*cluster.Node]uint64 // the target's highest block number
	lastIn    map[spot]uint64          // the same in each partition, as a replicated table counts in each
}

func (t *Target) stagedParts(ctx context.Context) (parts, error) {
	rows, err := t.hosts.Rows(ctx, t.hosts.Copies(), fmt.Sprintf(`SELECT partition_id, hash_of_all_files, toUInt64(0) AS block FROM system.parts WHERE active AND rows > 0 AND %s
		UNION ALL SELECT partition_id, '', toUInt64(max(max_block_number)) FROM system.parts WHERE level < 999999999 AND %s GROUP BY partition_id`, t.staging().Is("table"), t.table.Stored.Is("table")))
	sent := parts{map[spot][]string{}, map[*cluster.Node]uint64{}, map[spot]uint64{}}
	for _, row := range rows {
		if at, block := (spot{row.Node, row.Cells[0]}), clickhouse.Number(row.Cells[2]); row.Cells[1] == "" {
			sent.lastIn[at], sent.lastBlock[at.node] = block, max(sent.lastBlock[at.node], block)
		} else {
			sent.hashes[at] = append(sent.hashes[at], row.Cells[1])
		}
	}
	return sent, err
}

// newParts is what some nodes have in some partitions, beside what they had.
type newParts struct {
	hashes            map[spot][]string
	hasOld, hasActive map[spot]bool
}

func (t *Target) partsSince(ctx context.Context, nodes []*cluster.Node, ids []string, lastIn map[spot]uint64) (newParts, error) {
	// A part that has been merged into another is listed for some minutes more.
	rows, err := t.hosts.Rows(ctx, nodes, fmt.Sprintf(`SELECT partition_id, hash_of_all_files, toUInt64(min_block_number) AS first, toUInt64(max_block_number) AS last, toUInt64(active) AS is_active
		FROM system.parts WHERE rows > 0 AND %s AND partition_id IN (%s)`, t.table.Stored.Is("table"), chsql.QuoteAll(ids)))
	now := newParts{map[spot][]string{}, map[spot]bool{}, map[spot]bool{}}
	for _, row := range rows {
		at, isActive := spot{row.Node, row.Cells[0]}, row.Cells[4] == "1"
		last, hadParts := lastIn[at]
		if !hadParts || clickhouse.Number(row.Cells[3]) > last {
			now.hashes[at] = append(now.hashes[at], row.Cells[1])
		}
		now.hasOld[at] = now.hasOld[at] || isActive && hadParts && clickhouse.Number(row.Cells[2]) <= last
		now.hasActive[at] = now.hasActive[at] || isActive
	}
	return now, err
}

// withoutTheirParts returns the changes for which one of some nodes lacks a staged part, or still has a replaced one.
func (t *Target) withoutTheirParts(ctx context.Context, nodes []*cluster.Node, changes []*Change, sent parts) ([]*Change, error) {
	now, err := t.partsSince(ctx, nodes, list.Map(changes, (*Change).partitionID), sent.lastIn)
	return list.Filter(changes, func(c *Change) bool {
		return slices.ContainsFunc(nodes, func(node *cluster.Node) bool {
			at, arrived := spot{node, c.partitionID()}, map[string]int{}
			for _, hash := range now.hashes[at] {
				arrived[hash]++
			}
			lacksPart := slices.ContainsFunc(sent.hashes[at], func(hash string) bool {
				arrived[hash]--
				return arrived[hash] < 0
			})
			return lacksPart || c.drops() && now.hasOld[at] || len(sent.hashes[at]) > 0 && !now.hasActive[at]
		})
	}), err
}

// arrivals says which shards have a change that was not seen through.
func (t *Target) arrivals(ctx context.Context, change *Change, sent parts) (text string) {
	if !t.hosts.IsDistributed() || sent.hashes == nil {
		return ""
	}
	states := []string{"The new rows are on", "The new rows are not yet on", "No answer came from"}
	shards := make([][]string, len(states))
	asking := *t
	asking.hosts = t.hosts.Lenient()
	for _, nodes := range cluster.ByShard(t.hosts.Copies()) {
		lacking, err := asking.withoutTheirParts(ctx, nodes, []*Change{change}, sent)
		state := len(lacking)
		if answers, _ := asking.hosts.Rows(ctx, nodes, "SELECT 1 AS up"); err != nil || len(answers) < len(nodes) {
			state = 2
		}
		shards[state] = append(shards[state], fmt.Sprint(nodes[0].Shard))
	}
	for state, numbers := range shards {
		if len(numbers) > 0 {
			text += fmt.Sprintf(". %s %s %s", states[state], english.PluralWord(len(numbers), "shard", ""), english.WordSeries(numbers, "and"))
		}
	}
	return text
}

// awaitRemoval waits a little for replaced parts to leave the disk. Up to 25.8, a
// crash before then brings them back, and with them a second copy of the rows that were kept.
func (t *Target) awaitRemoval(ctx context.Context, changes []*Change, sent parts) error {
	if len(changes) == 0 {
		return nil
	}
	// A part whose time of removal lies ahead is covered by a newer one, and cannot come back.
	query := fmt.Sprintf("SELECT 1 FROM system.parts WHERE rows > 0 AND toUInt32(remove_time) = 0 AND _state != 'Active' AND max_block_number <= %d AND %s AND partition_id IN (%s) LIMIT 1",
		slices.Max(append(slices.Collect(maps.Values(sent.lastBlock)), 0)), t.table.Stored.Is("table"), chsql.QuoteAll(list.Map(changes, func(c *Change) string { return c.ID })))
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if left, err := t.hosts.Rows(ctx, t.hosts.Copies(), query); len(left) == 0 {
			return err
		}
	}
	return nil
}
