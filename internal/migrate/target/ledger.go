package target

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/compare"
)

// The ledger records what was added among other rows, where content alone cannot
// tell a rerun from new rows that look like old ones.
//
//	           target          partition             rows
//	version 1  name and UUID   the partition's ID    count and sum, of all that one command added
//	version 2  name and UUID   its label and a slot  count and sum, and the folder that they came from
//
// A count and sum of "? ?" stand for rows that may be there, but that we cannot vouch for.
const unknownRows = "? ?"

func placeKey(p *compare.Piece) string { return p.Partition + "\n" + p.Slot }

func rowsKey(f compare.Fingerprint) string { return fmt.Sprintf("%d %d", f.Rows, f.Sum) }

// Record is what the ledger says of a share.
type Record int

const (
	// Unrecorded rows may or may not have been added before.
	Unrecorded Record = iota
	// Recorded rows were added, just as they are now.
	Recorded
	// Foreign means that all the target has there came from other folders.
	Foreign
)

// Ledger is the target's records.
type Ledger struct {
	records   map[string][]string // by their partition column
	isPartial bool                // a replica that is down may have more
}

// RecordOf looks a share up.
func (l *Ledger) RecordOf(partition *compare.Partition, piece *compare.Piece, share *compare.Share) Record {
	if l == nil {
		return Unrecorded
	}
	var whole compare.Fingerprint
	for _, s := range partition.Shares() {
		whole = whole.Plus(s.Fingerprint)
	}
	old, records := l.records[partition.ID], l.records[placeKey(piece)]
	label := share.Folder.Label
	if slices.Contains(old, rowsKey(whole)) || slices.Contains(old, rowsKey(share.Fingerprint)) || slices.Contains(records, rowsKey(share.Fingerprint)+" "+label) {
		return Recorded
	}
	names := func(label string) []string {
		return list.Map(hive.Folders(label+"/"), func(f hive.Folder) string { return f.Name })
	}
	mayBeTheSame := func(record string) bool {
		from := strings.SplitN(record+" ", " ", 3)[2]
		return from == label+" " || !slices.Equal(names(from), names(label))
	}
	if l.isPartial || len(old) > 0 || len(records) == 0 || slices.ContainsFunc(records, mayBeTheSame) {
		return Unrecorded
	}
	return Foreign
}
