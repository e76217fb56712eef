package target

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/compare"
)

// marker gives the mark of a share's record, by which a later run can tell whether its rows arrived.
type marker func(*Change, Step, *compare.Share) string

func noMark(*Change, Step, *compare.Share) string { return "" }

// record writes what some changes add, or with sure false that they are about to.
func (t *Target) record(ctx context.Context, changes []*Change, ledger *Ledger, sure bool, mark marker) error {
	var entries []entry
	for _, change := range changes {
		for _, step := range change.Steps {
			place := placeKey(step.Piece)
			if step.Target.Rows > 0 && !step.Drops && len(ledger.records[place]) == 0 {
				entries = append(entries, entry{place, unknownRows, mark(change, step, nil)})
			}
			for _, share := range step.Adds {
				rows := unknownRows
				if sure {
					rows = rowsKey(share.Fingerprint)
				}
				entries = append(entries, entry{place, rows + " " + share.Folder.Label, mark(change, step, share)})
			}
		}
	}
	return t.write(ctx, entries)
}

// The mark of rows that are about to be attached has this word, their shard, the
// partition's ID and highest block number there, the hash of one of their parts,
// and their count and sum. All of a shard's parts are attached at once.
const attachStart = "attaching "

func (t *Target) attachMark(sent parts) marker {
	return func(change *Change, step Step, share *compare.Share) string {
		_, shard := t.mapping.CutSlot(step.Slot)
		at := spot{t.hosts.Readers[shard-1], change.stagedID}
		if t.way != byAttaching || change.drops() || share == nil || len(sent.hashes[at]) == 0 {
			return ""
		}
		block := "none"
		if last, hadParts := sent.lastIn[at]; hadParts {
			block = fmt.Sprint(last)
		}
		return fmt.Sprint(attachStart, shard, " ", at.id, " ", block, " ", sent.hashes[at][0], " ", rowsKey(share.Fingerprint))
	}
}

// settleRecords looks into the rows that a killed run was about to attach. If
// the target has their part, they arrived. If it has no new part, they did not.
// Otherwise the record stays unsure, and only the content can tell.
func (t *Target) settleRecords(ctx context.Context) error {
	const sureText = "arrayStringConcat(arraySlice(splitByChar(' ', mark), 6), ' ') || substring(rows, 4)"
	open, err := t.ownRecords(ctx, "partition, mark, "+sureText+" AS sure", "startsWith(mark, '"+attachStart+"')", "(partition, sure) NOT IN (SELECT partition, rows FROM "+t.ledger().SQL()+")")
	if err != nil || len(open) == 0 || t.isDryRun() {
		return err
	} else if err := t.Sync(ctx); err != nil {
		return err
	}
	var arrived []entry
	var undone []string
	for _, row := range open {
		fields := strings.Fields(row[1])
		shard := int(clickhouse.Number(fields[1]))
		if shard > len(t.hosts.Readers) {
			continue
		}
		at, lastIn := spot{t.hosts.Readers[shard-1], fields[2]}, map[spot]uint64{}
		if fields[3] != "none" {
			lastIn[at] = clickhouse.Number(fields[3])
		}
		now, err := t.partsSince(ctx, []*cluster.Node{at.node}, []string{at.id}, lastIn)
		switch {
		case err != nil:
			return err
		case slices.Contains(now.hashes[at], fields[4]):
			arrived = append(arrived, entry{row[0], row[2], ""})
		case len(now.hashes[at]) == 0:
			undone = append(undone, row[1])
		}
	}
	if err := t.write(ctx, arrived); err != nil || len(undone) == 0 {
		return err
	}
	return t.forget(ctx, "mark IN ("+chsql.QuoteAll(undone)+")")
}

// recordedQuery is for a script to stop if it has been run before.
func (t *Target) recordedQuery(changes []*Change) string {
	var records []string
	for _, change := range changes {
		for _, step := range list.Filter(change.Steps, func(s Step) bool { return s.Target.Rows > 0 }) {
			records = append(records, list.Map(step.Adds, func(s *compare.Share) string {
				return placeKey(step.Piece) + rowsKey(s.Fingerprint) + " " + s.Folder.Label
			})...)
		}
	}
	conditions := []string{"partition || rows IN (" + chsql.QuoteAll(append(records, "")) + ")"}
	if !t.hosts.IsShared() {
		conditions = append(conditions, t.isOurs())
	}
	return "SELECT 1 FROM " + t.ledger().SQL() + chsql.Where(conditions...)
}
