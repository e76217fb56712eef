package codec

import (
	"math/bits"

	"github.com/chroaring/chroaring/formats/internal/fault"
	"github.com/chroaring/chroaring/formats/internal/output"
	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// Art64 is from Java's Roaring64Bitmap: the single byte 0 if empty, and otherwise
//
//	start  1, u64 leaf count
//	tree   depth-first; each node is u8 type, u16 children, u8 prefix length,
//	       the prefix and a body. A leaf's body is its 48-bit BE key, u32 slot
//	       and u32 array. Other bodies list the next key byte of each child
//	table  u32 arrays; for each, FE, u32 slots, then the slots
//	slot   0 if vacant; else 1, u8 kind, u32 cardinality, a container body
//	end    u64 occupied slots, u32 last array, u32 last slot
var Art64 = Codec{
	Name: "art64", Read: readArt64, Write: writeArt64,
	Starts: []Start{
		{Bytes: "01 ?? ?? ?? ?? ?? ?? ?? ?? 00-04 ?? ?? 00-06 ??"},
		{Bytes: "00-01", AtMost: 1},
	},
	JavaClasses: []string{"org.roaringbitmap.longlong.Roaring64Bitmap"},
}

// The types of node. Java keeps a small node's key bytes in words, first byte
// highest, and writes the words little-endian.
const (
	artNode4   = iota // one u32 of key bytes
	artNode16         // two u64 of key bytes
	artNode48         // 32 u64, which give each key byte its child's number or FF
	artNode256        // a bit for each key byte
	artLeaf
)

const (
	artStartBytes = 9
	artNodeBytes  = 4
	artMaxPrefix  = 6
	artArrayMark  = 0xfe
	artSlotBytes  = 6
	artEndBytes   = 16
	artKeyBytes   = 6
)

var (
	artBodyBytes = [...]int{artNode4: 4, artNode16: 16, artNode48: 256, artNode256: 32, artLeaf: 14}
	artKinds     = [...]roaring.Kind{roaring.Runs, roaring.Bitset, roaring.Array}
	artKindCodes = [...]byte{roaring.Runs: 0, roaring.Bitset: 1, roaring.Array: 2}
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

func readArt64(r *roaring.Reader, data []byte) int {
	switch {
	case len(data) > 0 && data[0] == 0:
		return 1
	case len(data) > 0 && data[0] != 1:
		return r.Fail(0, "the first byte must be 0 or 1, not %d", uint64(data[0]))
	case len(data) < artStartBytes:
		return r.CutOff(data, 0, artStartBytes)
	}
	index := roaring.Scratch[artIndex](&r.View)
	at := index.readTree(r, data)
	if at != fault.Failed {
		at = index.readTable(r, data, at)
	}
	if at == fault.Failed || index.gatherLeaves(r, data) == fault.Failed {
		return fault.Failed
	}
	return at
}

func (index *artIndex) readTree(r *roaring.Reader, data []byte) int {
	declared := le.Uint64(data[1:])
	if declared == 0 || declared>>48 != 0 {
		return r.Fail(1, "the leaf count %d is impossible", declared)
	}
	index.leaves = index.leaves[:0]
	at := artStartBytes
	for unread := 1; unread > 0; unread-- {
		if len(data)-at < artNodeBytes {
			return r.CutOff(data, at, artNodeBytes)
		}
		nodeType, children, prefix := data[at], int(le.Uint16(data[at+1:])), int(data[at+3])
		if nodeType > artLeaf || prefix > artMaxPrefix || children > 256 || (nodeType == artLeaf) != (children == 0) {
			return r.Fail(at, "%08X does not start a tree node", uint64(be.Uint32(data[at:])))
		}
		size := artNodeBytes + prefix + artBodyBytes[nodeType]
		if len(data)-at < size {
			return r.CutOff(data, at, size)
		}
		if nodeType == artLeaf {
			index.leaves = append(index.leaves, at+artNodeBytes+prefix)
		}
		at, unread = at+size, unread+children
	}
	if found := uint64(len(index.leaves)); found != declared {
		return r.Fail(at, "the tree declares %d leaves but has %d", declared, found)
	}
	return at
}

func (index *artIndex) readTable(r *roaring.Reader, data []byte, at int) int {
	if len(data)-at < 4 {
		return r.CutOff(data, at, 4)
	}
	index.slots, index.arrays = index.slots[:0], append(index.arrays[:0], 0)
	index.members, index.onlyArrays = 0, true
	arrays := le.Uint32(data[at:])
	at += 4
	for range arrays {
		if len(data)-at < 5 {
			return r.CutOff(data, at, 5)
		}
		if data[at] != artArrayMark {
			return r.Fail(at, "an array of slots starts with FE, not %02X", uint64(data[at]))
		}
		slots := le.Uint32(data[at+1:])
		at += 5
		for range slots {
			if at = index.readSlot(r, data, at); at == fault.Failed {
				return fault.Failed
			}
		}
		index.arrays = append(index.arrays, len(index.slots))
	}
	if len(data)-at < artEndBytes {
		return r.CutOff(data, at, artEndBytes)
	}
	return at + artEndBytes
}

func (index *artIndex) readSlot(r *roaring.Reader, data []byte, at int) int {
	if at < len(data) && data[at] == 0 {
		index.slots = append(index.slots, 0)
		return at + 1
	}
	if len(data)-at < artSlotBytes {
		return r.CutOff(data, at, artSlotBytes)
	}
	if data[at] != 1 || int(data[at+1]) >= len(artKinds) {
		return r.Fail(at, "%04X does not start a slot", uint64(be.Uint16(data[at:])))
	}
	k, cardinality := artKinds[data[at+1]], le.Uint32(data[at+2:])
	if cardinality > 1<<16 || k == roaring.Array && cardinality > roaring.MaxArray {
		return r.Fail(at+2, "cardinality %d is too large for this kind of container", uint64(cardinality))
	}
	index.slots = append(index.slots, at)
	index.members, index.onlyArrays = index.members+uint64(cardinality), index.onlyArrays && k == roaring.Array
	return r.CheckBody(data, at+artSlotBytes, k, int(cardinality))
}

// gatherLeaves makes the leaves' containers the view: as buckets, or as
// loose values if they are arrays of few members.
func (index *artIndex) gatherLeaves(r *roaring.Reader, data []byte) int {
	few, values := index.onlyArrays && index.members <= roaring.MaxLoose, r.View.Few()[:0]
	if !few {
		r.Gathered.Reset(len(data))
	}
	previous := int64(-1)
	for _, leaf := range index.leaves {
		key := be.Uint64(data[leaf:]) >> 16
		if int64(key) <= previous {
			return r.Fail(leaf, "leaf keys must strictly ascend, but %d follows %d", key, uint64(previous))
		}
		previous = int64(key)
		slot, arrayNumber := uint64(le.Uint32(data[leaf+6:])), uint64(le.Uint32(data[leaf+10:]))
		at := index.take(arrayNumber, slot)
		if at == 0 {
			return r.Fail(leaf+6, "a leaf points to slot %d of array %d, which is missing, vacant or another leaf's", slot, arrayNumber)
		}
		k, cardinality, body := artKinds[data[at+1]], int(le.Uint32(data[at+2:])), data[at+artSlotBytes:]
		if body = body[:roaring.BodySize(k, cardinality, body)]; few {
			values = roaring.AppendArray(values, key, body)
		} else if cardinality > 0 { // xor and flip leave empty containers
			r.Gathered.Add(roaring.Container{Key: key, Kind: k, Cardinality: cardinality, Body: body})
		}
	}
	if few {
		r.View.SetLoose(values)
	} else {
		r.Gathered.Finish(&r.View)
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

// artHead is all that comes before the slots.
type artHead struct {
	keys  []uint64
	bytes []byte
}

// writeArt64 writes what Java does for a bitmap that was filled in ascending
// order, less the spare slots.
func writeArt64(w *output.Buffer, v *roaring.View, _ roaring.Element) {
	if v.Cardinality == 0 {
		w.Begin(0, []byte{0})
		return
	}
	head := roaring.Scratch[artHead](v)
	keys, slotBytes := head.keys[:0], 0
	for c := range v.Containers {
		keys = append(keys, c.Key)
		slotBytes += artSlotBytes + len(c.Body)
	}
	leaves := uint64(len(keys))
	out := appendArtNode(le.AppendUint64(append(head.bytes[:0], 1), leaves), keys, 0, 0)
	out = le.AppendUint32(append(le.AppendUint32(out, 1), artArrayMark), uint32(leaves))
	head.keys, head.bytes = keys, out

	w.Begin(len(out)+slotBytes+artEndBytes, nil)
	w.Span(out)
	for c := range v.Containers {
		w.Bytes = le.AppendUint32(append(w.Bytes, 1, artKindCodes[c.Kind]), uint32(c.Cardinality))
		w.Span(c.Body)
	}
	w.Bytes = le.AppendUint64(le.AppendUint64(w.Bytes, leaves), (leaves-1)<<32)
}

// appendArtNode appends the tree of ascending keys, which share their first
// depth bytes and have the slots from firstSlot on.
func appendArtNode(out []byte, keys []uint64, firstSlot, depth int) []byte {
	if len(keys) == 1 {
		// The key's two unused bytes end the node's header.
		return le.AppendUint64(be.AppendUint64(append(out, artLeaf, 0), keys[0]), uint64(firstSlot))
	}
	branch := bits.LeadingZeros64((keys[0]^keys[len(keys)-1])<<16) / 8
	children := 1
	for i := 1; i < len(keys); i++ {
		if artKeyByte(keys[i], branch) != artKeyByte(keys[i-1], branch) {
			children++
		}
	}
	nodeType := artNodeFor(children)
	out = append(out, nodeType, byte(children), byte(children>>8), byte(branch-depth))
	for ; depth < branch; depth++ {
		out = append(out, artKeyByte(keys[0], depth))
	}
	body := len(out)
	out = append(out, make([]byte, artBodyBytes[nodeType])...)
	if nodeType == artNode48 {
		for i := body; i < len(out); i += 8 {
			le.PutUint64(out[i:], roaring.AllOnes(64))
		}
	}
	for child := range children {
		keyByte, count := artKeyByte(keys[0], branch), 1
		for count < len(keys) && artKeyByte(keys[count], branch) == keyByte {
			count++
		}
		switch nodeType {
		case artNode4:
			out[body+(child^3)] = keyByte
		case artNode16:
			out[body+(child^7)] = keyByte
		case artNode48:
			out[body+int(keyByte^7)] = byte(child)
		default:
			out[body+int(keyByte>>3)] |= 1 << (keyByte & 7)
		}
		out = appendArtNode(out, keys[:count], firstSlot, branch+1)
		keys, firstSlot = keys[count:], firstSlot+count
	}
	return out
}

func artKeyByte(key uint64, depth int) byte { return byte(key >> (8 * (artKeyBytes - 1 - depth) & 63)) }

func artNodeFor(children int) byte {
	switch {
	case children <= 4:
		return artNode4
	case children <= 16:
		return artNode16
	case children <= 48:
		return artNode48
	default:
		return artNode256
	}
}
