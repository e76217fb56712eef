// Package compare reads a source and a table by separate ways, and says where they differ.
package compare

import (
	"slices"

	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
	"github.com/chroaring/chroaring/internal/migrate/source"
)

// Fingerprint stands for some rows. Sum covers every imported column and each
// bitmap's members. It is a sum over rows, so their order does not matter but a repeat does.
type Fingerprint struct{ Rows, Members, Sum uint64 }

// Plus returns the fingerprint of both sets of rows together.
func (f Fingerprint) Plus(other Fingerprint) Fingerprint {
	return Fingerprint{f.Rows + other.Rows, f.Members + other.Members, f.Sum + other.Sum}
}

// Overlap is how many of the source's rows the target has.
type Overlap int

// The overlaps.
const (
	NoRows Overlap = iota
	SomeRows
	// AllMembers leaves open whether sums and the like have counted the rows.
	AllMembers
	AllRows
)

// Share is the rows that one of the source's folders has for one partition.
type Share struct {
	Folder *source.Folder
	// Fingerprint is of those that can be converted.
	Fingerprint
	Read        uint64 // the source's rows, good and bad, before any split
	Bytes       uint64
	Bad, BadSum uint64
	FirstBad    string
	Altered     string // a message about a value that the target cannot store
	Overlap     Overlap
}

// Piece is the two sides' rows in one place.
type Piece struct {
	mapping.Place
	Folder *source.Folder // one whose rows go there
	Shares []*Share
	Target Fingerprint
	// IsEmptied is true if the folder's files have no rows at all.
	IsEmptied bool
	// Equal is true if the target has just the source's rows, merged or not.
	Equal bool
	Keys  []string // a few that differ
	// IsBegun is true if the target has some of the source's rows, and no others. Only Begun finds that.
	IsBegun bool
	// Uneven says how the replicas of a shard differ from each other, or is "".
	Uneven string

	byNode map[*cluster.Node]Fingerprint // the parts of Target
}

// Source returns the fingerprint of the source's side.
func (p *Piece) Source() (sum Fingerprint) {
	for _, share := range p.Shares {
		sum = sum.Plus(share.Fingerprint)
	}
	return sum
}

// Partition is a partition of the target in which either side has rows in scope.
type Partition struct {
	mapping.Partition
	ID     string // "" unless the target has rows there
	Pieces []*Piece
}

// Shares returns the source's rows for the partition.
func (p *Partition) Shares() (shares []*Share) {
	for _, piece := range p.Pieces {
		shares = append(shares, piece.Shares...)
	}
	return shares
}

// Batch is folders that share their queries, and what those have found.
type Batch struct {
	Folders    []*source.Folder
	Scope      mapping.Scope
	Partitions []*Partition

	hasRows map[*source.Folder]bool // before --where
	byLabel map[string]*Partition
	byPlace map[mapping.Place]*Piece
}

// Pieces returns the pieces of all partitions.
func (b *Batch) Pieces() (pieces []*Piece) {
	for _, partition := range b.Partitions {
		pieces = append(pieces, partition.Pieces...)
	}
	return pieces
}

// Partition returns the partition that a piece is in.
func (b *Batch) Partition(piece *Piece) *Partition { return b.byLabel[piece.Partition] }

// piece finds a place's piece, or adds it.
func (b *Batch) piece(partition mapping.Partition, slot string, folder *source.Folder) *Piece {
	if b.byLabel[partition.Label] == nil {
		b.byLabel[partition.Label] = &Partition{Partition: partition}
		b.Partitions = append(b.Partitions, b.byLabel[partition.Label])
	}
	place := mapping.Place{Partition: partition.Label, Slot: slot}
	if b.byPlace[place] == nil {
		b.byPlace[place] = &Piece{Place: place, Folder: folder}
		b.byLabel[partition.Label].Pieces = append(b.byLabel[partition.Label].Pieces, b.byPlace[place])
	}
	return b.byPlace[place]
}

// Comparer runs the queries.
type Comparer struct {
	Session *clickhouse.Session
	Mapping *mapping.Mapping
	Hosts   *cluster.Hosts
	// Readers are the nodes whose copy of the target is read, one for each shard.
	Readers []*cluster.Node
	// OnRead is told how many more rows the server has read.
	OnRead func(rows uint64)
}

// Within is the condition for a table's rows that are in scope and in some pieces.
func (c Comparer) Within(b *Batch, pieces []*Piece) []string {
	partitions := slices.CompactFunc(list.Map(pieces, func(p *Piece) mapping.Partition { return b.Partition(p).Partition }),
		func(a, b mapping.Partition) bool { return a.Label == b.Label })
	return []string{c.Mapping.InPartitions(partitions), b.Scope.Condition, c.Mapping.InPlaces(list.Map(pieces, func(p *Piece) mapping.Place { return p.Place }))}
}

// FilesOf returns the files that some shares come from.
func FilesOf(shares []*Share) (files []*source.File) {
	for _, ofFolder := range list.GroupBy(shares, func(s *Share) *source.Folder { return s.Folder }) {
		files = append(files, ofFolder[0].Folder.Files...)
	}
	return files
}

// HasBadRows is true if any of the source's bitmaps cannot be converted.
func (b *Batch) HasBadRows() bool {
	return slices.ContainsFunc(b.Partitions, func(p *Partition) bool {
		return slices.ContainsFunc(p.Shares(), func(s *Share) bool { return s.Bad > 0 })
	})
}
