package target

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/compare"
)

// parts is the state of both tables just before publishing.
type parts struct {
	hashes    map[string][]string // of the staged parts' files, by partition ID
	lastBlock uint64              // the target's highest block number
	lastIn    map[string]uint64   // the same by partition ID, as a replicated table counts in each
}

func (t *Target) stagedParts(ctx context.Context) (parts, error) {
	rows, err := t.session.Rows(ctx, fmt.Sprintf(`SELECT partition_id, hash_of_all_files, toUInt64(0) FROM system.parts WHERE active AND rows > 0 AND %s
		UNION ALL SELECT partition_id, '', toUInt64(max(max_block_number)) FROM system.parts WHERE level < 999999999 AND %s GROUP BY partition_id`, t.staging.Is("table"), t.table.Is("table")))
	sent := parts{hashes: map[string][]string{}, lastIn: map[string]uint64{}}
	for _, row := range rows {
		if block := clickhouse.Number(row[2]); row[1] == "" {
			sent.lastIn[row[0]], sent.lastBlock = block, max(sent.lastBlock, block)
		} else {
			sent.hashes[row[0]] = append(sent.hashes[row[0]], row[1])
		}
	}
	return sent, err
}

// confirm checks the target itself, whichever way the rows went. It is enough that
// the target has the very parts that were verified. Otherwise its rows are read back.
func (t *Target) confirm(ctx context.Context, b *compare.Batch, changes []*Change, sent parts) error {
	if len(changes) == 0 || t.isDryRun() {
		return nil
	}
	doubtful := changes
	if t.way != byInserting {
		var err error
		if doubtful, err = t.withoutTheirParts(ctx, changes, sent); err != nil {
			return err
		}
	}
	if len(doubtful) > 0 {
		if err := t.readBack(ctx, b, doubtful); err != nil {
			return err
		}
	}
	return t.awaitRemoval(ctx, list.Filter(changes, func(c *Change) bool { return c.keeps && t.way == byMoving }), sent)
}

// withoutTheirParts returns the changes for which the target lacks a staged part, or still has a replaced one.
func (t *Target) withoutTheirParts(ctx context.Context, changes []*Change, sent parts) ([]*Change, error) {
	// A part that has been merged into another is listed for some minutes more.
	rows, err := t.session.Rows(ctx, fmt.Sprintf("SELECT partition_id, hash_of_all_files, toUInt64(min_block_number), toUInt64(active) FROM system.parts WHERE rows > 0 AND %s AND partition_id IN (%s)",
		t.table.Is("table"), chsql.QuoteAll(list.Map(changes, func(c *Change) string { return cmp.Or(c.stagedID, c.ID) }))))
	arrived, hasOld, hasActive := map[[2]string]int{}, map[string]bool{}, map[string]bool{}
	for _, row := range rows {
		id, isActive := row[0], row[3] == "1"
		last, hadParts := sent.lastIn[id]
		if hasActive[id] = hasActive[id] || isActive; !hadParts || clickhouse.Number(row[2]) > last {
			arrived[[2]string{id, row[1]}]++
		} else if isActive {
			hasOld[id] = true
		}
	}
	return list.Filter(changes, func(c *Change) bool {
		id := cmp.Or(c.stagedID, c.ID)
		lacksPart := slices.ContainsFunc(sent.hashes[id], func(hash string) bool {
			arrived[[2]string{id, hash}]--
			return arrived[[2]string{id, hash}] < 0
		})
		return lacksPart || c.drops() && hasOld[id] || c.adds() && !hasActive[id]
	}), err
}

// readBack compares the target's rows in scope with those that it should now have.
func (t *Target) readBack(ctx context.Context, b *compare.Batch, changes []*Change) error {
	pieces := piecesOf(changes, func(Step) bool { return true })
	now, err := t.comparer.Fingerprints(ctx, t.comparer.Target(), t.comparer.Within(b, pieces)...)
	if err != nil {
		return err
	}
	var alone, mixed []*compare.Piece
	for _, change := range changes {
		for _, step := range change.Steps {
			isMixed, expected := step.Target.Rows > 0 && !step.Drops, step.added()
			if isMixed {
				expected = expected.Plus(step.Target)
			}
			step.Target, step.Keys = now[step.Place].Fingerprint, nil
			switch step.Equal = step.Target == expected; {
			case step.Equal || !t.mapping.Merging.Unites:
			case isMixed:
				mixed = append(mixed, step.Piece)
			default:
				alone = append(alone, step.Piece)
			}
		}
	}
	// Rows may have merged by now.
	if err := t.comparer.ByKey(ctx, b, alone); err != nil {
		return err
	} else if err := t.comparer.Overlaps(ctx, b, mixed); err != nil {
		return err
	}
	for _, piece := range mixed {
		piece.Equal = !slices.ContainsFunc(piece.Shares, func(s *compare.Share) bool { return s.Rows > 0 && s.Overlap < compare.AllMembers })
	}
	for _, change := range changes {
		if slices.ContainsFunc(change.Steps, func(s Step) bool { return !s.Equal }) {
			change.Refusal = "verification failed after publishing: the target differs from the source. Was it written to meanwhile? Run again with --replace"
		}
	}
	return nil
}

// awaitRemoval waits a little for replaced parts to leave the disk. Up to 25.8, a
// crash before then brings them back, and with them a second copy of the rows that were kept.
func (t *Target) awaitRemoval(ctx context.Context, changes []*Change, sent parts) error {
	if len(changes) == 0 {
		return nil
	}
	// A part whose time of removal lies ahead is covered by a newer one, and cannot come back.
	query := fmt.Sprintf("SELECT 1 FROM system.parts WHERE rows > 0 AND toUInt32(remove_time) = 0 AND _state != 'Active' AND max_block_number <= %d AND %s AND partition_id IN (%s) LIMIT 1",
		sent.lastBlock, t.table.Is("table"), chsql.QuoteAll(list.Map(changes, func(c *Change) string { return c.ID })))
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if left, err := t.session.Rows(ctx, query); len(left) == 0 {
			return err
		}
	}
	return nil
}
