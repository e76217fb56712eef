package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
)

// From returns a comparer that reads other replicas.
func (c Comparer) From(readers []*cluster.Node) Comparer {
	c.Readers = readers
	return c
}

// OnEachReplica has read compare a surveyed batch with the copies on some nodes.
// Replicas merge at their own pace, so they are held against the source and not
// against each other. Where their findings differ, the piece is Uneven.
func (c Comparer) OnEachReplica(b *Batch, nodes []*cluster.Node, read func(Comparer, *Batch) error) error {
	lanes := cluster.Lanes(nodes)
	c, lanes = c.From(lanes[0]), lanes[1:]
	copies := list.Map(lanes, func([]*cluster.Node) *Batch { return b.clone() })
	if err := read(c, b); err != nil {
		return err
	}
	for i, other := range copies {
		if err := read(c.From(lanes[i]), other); err != nil {
			return err
		}
		for _, theirs := range other.Pieces() {
			partition := other.Partition(theirs)
			b.Partition(b.piece(partition.Partition, theirs.Slot, theirs.Folder)).ID = cmp.Or(b.byLabel[partition.Label].ID, partition.ID)
		}
		for _, ours := range b.Pieces() {
			if theirs := cmp.Or(other.byPlace[ours.Place], new(Piece)); ours.Uneven == "" && ours.finding() != theirs.finding() {
				ours.Uneven = unevenness(ours, theirs, c.Readers, lanes[i])
				if ours.Equal {
					ours.Keys = theirs.Keys
				}
				if ours.Equal = false; ours.Target.Rows == 0 {
					ours.Target, ours.IsEmptied = theirs.Target, theirs.IsEmptied
				}
			}
		}
	}
	return nil
}

func (p *Piece) finding() string {
	return fmt.Sprint(p.Target.Rows > 0, p.Target.Rows > 0 && p.Equal, list.Map(p.Shares, func(s *Share) Overlap { return s.Overlap }))
}

func unevenness(ours, theirs *Piece, ourNodes, theirNodes []*cluster.Node) string {
	at := max(0, slices.IndexFunc(ourNodes, func(n *cluster.Node) bool { return ours.byNode[n] != theirs.byNode[theirNodes[n.Shard-1]] }))
	describe := func(p *Piece, node *cluster.Node) string {
		return fmt.Sprintf("%s has %d rows with %d members", node.Name, p.byNode[node].Rows, p.byNode[node].Members)
	}
	return fmt.Sprintf("the replicas of shard %d differ: %s, and %s", at+1, describe(ours, ourNodes[at]), describe(theirs, theirNodes[at]))
}

// clone copies the source's side of a batch.
func (b *Batch) clone() *Batch {
	other := &Batch{Folders: b.Folders, Scope: b.Scope, hasRows: b.hasRows, byLabel: map[string]*Partition{}, byPlace: map[mapping.Place]*Piece{}}
	for _, piece := range b.Pieces() {
		other.piece(b.Partition(piece).Partition, piece.Slot, piece.Folder).Shares = list.Map(piece.Shares, func(s *Share) *Share { return new(*s) })
	}
	return other
}

// Misplaced says which of a piece's rows are not on the shard that the sharding key gives them, or is "".
func (c Comparer) Misplaced(p *Piece) string {
	for _, node := range slices.SortedFunc(maps.Keys(p.byNode), func(a, b *cluster.Node) int { return a.Shard - b.Shard }) {
		if rows := p.byNode[node].Rows; rows > 0 && c.Mapping.Misplaces(p.Place, node.Shard) {
			_, shard := c.Mapping.CutSlot(p.Slot)
			return fmt.Sprintf("shard %d has %s that the sharding key puts on shard %d", node.Shard, english.Plural(int(rows), "row", ""), shard)
		}
	}
	return ""
}
