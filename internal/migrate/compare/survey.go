package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
	"github.com/chroaring/chroaring/internal/migrate/source"
)

var number = clickhouse.Number

// Survey validates and sums the source's rows in some folders, and accounts for each of their files.
func (c Comparer) Survey(ctx context.Context, folders []*source.Folder) (*Batch, error) {
	m, files := c.Mapping, source.FilesOf(folders)
	b := &Batch{Folders: folders, Scope: m.Scope(folders, false), byLabel: map[string]*Partition{}, byPlace: map[mapping.Place]*Piece{}, hasRows: map[*source.Folder]bool{}}
	for _, folder := range folders {
		if fault := m.Placed(folder).Fault; fault != "" {
			return nil, &source.FileError{Folder: folder, Reason: fault}
		}
	}
	if err := source.Readable(files); err != nil || len(m.Source.Parts(files)) == 0 {
		return b, err
	}
	read, err := c.sumRows(ctx, b, files)
	if err != nil {
		return nil, m.Source.Blame(ctx, files, err)
	}
	if query := m.RowQuery(files); query != "" {
		rows, err := c.Session.Rows(ctx, query)
		if err != nil {
			return nil, err
		}
		read = map[string]uint64{}
		for _, row := range rows {
			read[row[0]] = number(row[1])
		}
		b.Scope = m.Scope(folders, slices.ContainsFunc(rows, func(row []string) bool { return row[2] != "0" }))
	}
	for _, file := range files {
		b.hasRows[file.Folder] = b.hasRows[file.Folder] || read[file.Path] > 0
	}
	return b, source.Account(files, read)
}

// sumRows fills the batch with the source's shares, and returns the rows of each file.
func (c Comparer) sumRows(ctx context.Context, b *Batch, files []*source.File) (map[string]uint64, error) {
	m := c.Mapping
	bytes := list.Map(m.Bitmaps, func(p mapping.Pair) string { return "length(" + p.Name() + ")" })
	where := fmt.Sprintf("', in the row (' || %s || ')' || if(__file = '', '', ' of ' || __file)", m.KeyText())
	bad := fmt.Sprintf("if(__bad = 0, '', __errors[__bad] || ', in the column ' || [%s][__bad] || %s)",
		chsql.QuoteAll(list.Map(m.Bitmaps, func(p mapping.Pair) string { return p.To.Name })), where)
	rows, err := c.Session.Watch(ctx, fmt.Sprintf(`SELECT CAST(__file, 'String') AS __path, any(__folder), countIf(__bad = 0), sumIf(__members, __bad = 0), sumIf(__hash, __bad = 0),
		toUInt64(sum(arraySum([%s]))), countIf(__bad > 0), sumIf(bitXor(__hash, cityHash64(__errors)), __bad > 0), CAST(anyIf(%s, __bad > 0), 'String'), anyIf(%s AS __objection, __objection != ''), %s AS __shard, %s, %s
		FROM %s GROUP BY __file, __p, __shard ORDER BY __p, __path, __shard`, chsql.Commas(bytes), bad, m.Objection(), m.SlotEnd(), m.CountWholes(), m.PartitionCells(), c.sourceHashes(files, m.PlaceColumns())), c.OnRead)
	read, folders := map[string]uint64{}, map[uint64]*source.Folder{}
	for _, folder := range b.Folders {
		folders[uint64(folder.Number)] = folder
	}
	for _, row := range rows {
		folder := folders[number(row[1])]
		piece := b.piece(mapping.ReadPartition(row[12:]), m.Placed(folder).Slot+row[10], folder)
		at := slices.IndexFunc(piece.Shares, func(s *Share) bool { return s.Folder == folder })
		if at < 0 {
			at, piece.Shares = len(piece.Shares), append(piece.Shares, &Share{Folder: folder})
		}
		s := piece.Shares[at]
		s.Fingerprint = s.Plus(Fingerprint{number(row[2]), number(row[3]), number(row[4])})
		s.Bytes, s.Bad, s.BadSum, s.FirstBad = s.Bytes+number(row[5]), s.Bad+number(row[6]), s.BadSum+number(row[7]), cmp.Or(s.FirstBad, row[8])
		if s.Altered == "" && row[9] != "" {
			if s.Altered = row[9]; row[0] != "" {
				s.Altered += ". The value is in " + row[0]
			}
		}
		s.Read, read[row[0]] = s.Read+number(row[11]), read[row[0]]+number(row[11])
	}
	return read, err
}

// Stored is a table's rows in one place.
type Stored struct {
	Fingerprint
	Partition mapping.Partition
	IDs       []string // of the partition; one, unless two keys are written alike
	ByNode    map[*cluster.Node]Fingerprint
}

// FingerprintQuery is the query behind Fingerprints. Its first columns are __rows, __sum, __slot and __partition.
func (c Comparer) FingerprintQuery(from string, conditions ...string) string {
	partition, slot := c.Mapping.PlaceText()
	return fmt.Sprintf("SELECT count() AS __rows, sum(__hash) AS __sum, %s AS __slot, %s AS __partition, sum(__members) AS __memberSum, __id, %s\nFROM %s GROUP BY __p, __s, __id",
		slot, partition, c.Mapping.PartitionCells(), c.storedHashes(from, conditions, c.Mapping.PlaceColumns()))
}

// Fingerprints reads a table's rows back from the Readers, and sums them by place.
func (c Comparer) Fingerprints(ctx context.Context, from string, conditions ...string) (map[mapping.Place]Stored, error) {
	rows, err := c.Hosts.Watch(ctx, c.Readers, c.FingerprintQuery(from, conditions...), c.OnRead)
	found := map[mapping.Place]Stored{}
	for _, answer := range rows {
		row := answer.Cells
		place, sum := mapping.Place{Partition: row[3], Slot: row[2]}, Fingerprint{number(row[0]), number(row[4]), number(row[1])}
		byNode := found[place].ByNode
		if byNode == nil {
			byNode = map[*cluster.Node]Fingerprint{}
		}
		byNode[answer.Node] = byNode[answer.Node].Plus(sum)
		found[place] = Stored{found[place].Plus(sum), mapping.ReadPartition(row[6:]), append(found[place].IDs, row[5]), byNode}
	}
	return found, err
}

// Reach is how far beyond the source's own partitions to look for the target's rows.
type Reach int

const (
	// Sure looks for those that the source's folders are known to name.
	Sure Reach = iota
	// Possible also looks for those that they may name, if the target's columns cannot tell.
	Possible
	// Everywhere also does so for a source that has no folders.
	Everywhere
)

// ReadTarget adds the target's side to a batch.
func (c Comparer) ReadTarget(ctx context.Context, b *Batch, reach Reach) error {
	m := c.Mapping
	conditions := []string{b.Scope.Condition}
	hasFolders := len(m.Source.FolderNames) > 0
	if !hasFolders && reach < Everywhere || hasFolders && b.Scope.IsWide && (reach == Sure || m.FoldersDecidePartition()) {
		partitions := list.Map(b.Partitions, func(p *Partition) mapping.Partition { return p.Partition })
		for _, folder := range b.Folders {
			if partition := m.Placed(folder).Partition; partition.Label != "" && folder.Label != "" {
				partitions = append(partitions, partition)
			}
		}
		if len(partitions) == 0 {
			return nil
		}
		conditions = append(conditions, m.InPartitions(partitions))
	}
	stored, err := c.Fingerprints(ctx, c.Target(), conditions...)
	if err != nil {
		return err
	}
	bySlot := map[string]*source.Folder{}
	for _, folder := range b.Folders {
		if slot := m.Placed(folder).Slot; !b.hasRows[bySlot[slot]] {
			bySlot[slot] = folder
		}
	}
	for place, rows := range stored {
		slot, _ := m.CutSlot(place.Slot)
		folder := bySlot[slot]
		if folder == nil {
			return fmt.Errorf("the target has rows in partition %s that match a folder of the source but are spelt in another way", place.Partition)
		}
		piece := b.piece(rows.Partition, place.Slot, folder)
		piece.Target, piece.byNode, piece.IsEmptied, b.Partition(piece).ID = rows.Fingerprint, rows.ByNode, !b.hasRows[folder], rows.IDs[0]
	}
	for _, partition := range b.Partitions {
		slices.SortFunc(partition.Pieces, func(x, y *Piece) int { return cmp.Compare(x.Slot, y.Slot) })
		for _, piece := range partition.Pieces {
			piece.Equal = piece.Target == piece.Source()
		}
	}
	slices.SortFunc(b.Partitions, func(x, y *Partition) int { return cmp.Compare(x.Label, y.Label) })
	return nil
}
