package formats

// art64, from Java's Roaring64Bitmap, is the single byte 0 if empty. Otherwise:
//
//	start  1, u64 leaf count
//	tree   depth-first; each node is u8 type, u16 children, u8 prefix length,
//	       the prefix and a body. A leaf's body is its 48-bit BE key, u32 slot
//	       and u32 array; other bodies only speed up searching
//	table  u32 arrays; for each, FE, u32 slots, then the slots
//	slot   0 if vacant; else 1, u8 kind, u32 cardinality, a container body
//	end    u64 occupied slots, u32 last array, u32 last slot
const (
	artStartBytes = 9
	artNodeBytes  = 4
	artLeaf       = 4
	artMaxPrefix  = 6
	artArrayMark  = 0xfe
	artSlotBytes  = 6
	artEndBytes   = 16
)

var (
	artBodyBytes = [...]int{4, 16, 256, 32, artLeaf: 14}
	artKinds     = [...]kind{runs, bitset, array}
)

// artIndex joins leaves, in key order, to slots, in order of creation.
type artIndex struct {
	leaves []int // where each leaf's body is
	slots  []int // where each slot is; 0 if vacant or already taken
	arrays []int // each array's first slot, then the number of slots

	// Of all slots, though a leaf may not point to each.
	members    uint64
	onlyArrays bool
}

func resemblesArt64(data []byte) bool {
	return len(data) == 1 || len(data) > artStartBytes+artNodeBytes && data[0] == 1 && data[9] <= artLeaf && data[12] <= artMaxPrefix
}

func readArt64(b *Bitmap, data []byte) int {
	switch {
	case len(data) > 0 && data[0] == 0:
		return 1
	case len(data) > 0 && data[0] != 1:
		return b.fail(0, "the first byte must be 0 or 1, not %d", uint64(data[0]))
	case len(data) < artStartBytes:
		return b.cutOff(data, 0, artStartBytes)
	}
	at := b.readArtTree(data)
	if at != failed {
		at = b.readArtTable(data, at)
	}
	if at == failed || b.gatherArtLeaves(data) == failed {
		return failed
	}
	return at
}

func (b *Bitmap) readArtTree(data []byte) int {
	declared := le.Uint64(data[1:])
	if declared == 0 || declared>>48 != 0 {
		return b.fail(1, "the leaf count %d is impossible", declared)
	}
	b.art.leaves = b.art.leaves[:0]
	at := artStartBytes
	for unread := 1; unread > 0; unread-- {
		if len(data)-at < artNodeBytes {
			return b.cutOff(data, at, artNodeBytes)
		}
		nodeType, children, prefix := data[at], int(le.Uint16(data[at+1:])), int(data[at+3])
		if nodeType > artLeaf || prefix > artMaxPrefix || children > 256 || (nodeType == artLeaf) != (children == 0) {
			return b.fail(at, "%08X does not start a tree node", uint64(be.Uint32(data[at:])))
		}
		size := artNodeBytes + prefix + artBodyBytes[nodeType]
		if len(data)-at < size {
			return b.cutOff(data, at, size)
		}
		if nodeType == artLeaf {
			b.art.leaves = append(b.art.leaves, at+artNodeBytes+prefix)
		}
		at, unread = at+size, unread+children
	}
	if found := uint64(len(b.art.leaves)); found != declared {
		return b.fail(at, "the tree declares %d leaves but has %d", declared, found)
	}
	return at
}

func (b *Bitmap) readArtTable(data []byte, at int) int {
	if len(data)-at < 4 {
		return b.cutOff(data, at, 4)
	}
	index := &b.art
	index.slots, index.arrays = index.slots[:0], append(index.arrays[:0], 0)
	index.members, index.onlyArrays = 0, true
	arrays := le.Uint32(data[at:])
	at += 4
	for range arrays {
		if len(data)-at < 5 {
			return b.cutOff(data, at, 5)
		}
		if data[at] != artArrayMark {
			return b.fail(at, "an array of slots starts with FE, not %02X", uint64(data[at]))
		}
		slots := le.Uint32(data[at+1:])
		at += 5
		for range slots {
			if at = b.readArtSlot(data, at); at == failed {
				return failed
			}
		}
		index.arrays = append(index.arrays, len(index.slots))
	}
	if len(data)-at < artEndBytes {
		return b.cutOff(data, at, artEndBytes)
	}
	return at + artEndBytes
}

func (b *Bitmap) readArtSlot(data []byte, at int) int {
	if at < len(data) && data[at] == 0 {
		b.art.slots = append(b.art.slots, 0)
		return at + 1
	}
	if len(data)-at < artSlotBytes {
		return b.cutOff(data, at, artSlotBytes)
	}
	if data[at] != 1 || int(data[at+1]) >= len(artKinds) {
		return b.fail(at, "%04X does not start a slot", uint64(be.Uint16(data[at:])))
	}
	k, cardinality := artKinds[data[at+1]], le.Uint32(data[at+2:])
	if cardinality > 1<<16 || k == array && cardinality > maxArray {
		return b.fail(at+2, "cardinality %d is too large for this kind of container", uint64(cardinality))
	}
	b.art.slots = append(b.art.slots, at)
	b.art.members, b.art.onlyArrays = b.art.members+uint64(cardinality), b.art.onlyArrays && k == array
	return b.checkBody(data, at+artSlotBytes, k, int(cardinality))
}

// gatherArtLeaves makes the leaves' containers the view: as buckets, or as
// loose values if they are arrays of few members.
func (b *Bitmap) gatherArtLeaves(data []byte) int {
	index := &b.art
	few, values := index.onlyArrays && index.members <= maxSmallState, b.view.few[:0]
	if !few {
		b.gathered.reset(len(data))
	}
	previous := int64(-1)
	for _, leaf := range index.leaves {
		key := be.Uint64(data[leaf:]) >> 16
		if int64(key) <= previous {
			return b.fail(leaf, "leaf keys must strictly ascend, but %d follows %d", key, uint64(previous))
		}
		previous = int64(key)
		slot, arrayNumber := uint64(le.Uint32(data[leaf+6:])), uint64(le.Uint32(data[leaf+10:]))
		at := index.take(arrayNumber, slot)
		if at == 0 {
			return b.fail(leaf+6, "a leaf points to slot %d of array %d, which is missing, vacant or another leaf's", slot, arrayNumber)
		}
		k, cardinality, body := artKinds[data[at+1]], int(le.Uint32(data[at+2:])), data[at+artSlotBytes:]
		if body = body[:bodySize(k, cardinality, body)]; few {
			values = appendArray(values, key, body)
		} else if cardinality > 0 { // xor and flip leave empty containers
			b.gathered.add(container{key, k, cardinality, body})
		}
	}
	if few {
		b.view.setLoose(values)
	} else {
		b.gathered.finish(&b.view)
	}
	return 0
}

// take returns where a slot is, once, and after that 0.
func (index *artIndex) take(arrayNumber, slot uint64) (at int) {
	if arrayNumber+1 >= uint64(len(index.arrays)) {
		return 0
	}
	if slots := index.slots[index.arrays[arrayNumber]:index.arrays[arrayNumber+1]]; slot < uint64(len(slots)) {
		at, slots[slot] = slots[slot], 0
	}
	return at
}
