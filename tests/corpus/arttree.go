package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// ReadWritten is Read for what chroaring writes. It also takes art64, and wants
// of it what Java needs in order to search the tree and to add to it.
func ReadWritten(blob []byte, format string, width int) (buckets []Bucket, err error) {
	if format != "art64" {
		return Read(blob, format, width)
	}
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("malformed: %v", r)
		}
	}()
	if bytes.Equal(blob, []byte{0}) {
		return nil, nil
	}
	tree := artTree{rest: blob}
	leaves := le.Uint64(tree.next(9)[1:])
	tree.walk(nil)
	want(uint64(len(tree.keys)) == leaves, "the leaf count")
	want(bytes.Equal(tree.next(9), le.AppendUint32([]byte{1, 0, 0, 0, 0xfe}, uint32(leaves))), "the table's header")
	for _, key := range tree.keys {
		if len(buckets) == 0 || buckets[len(buckets)-1].Key != uint32(key>>16) {
			buckets = append(buckets, Bucket{uint32(key >> 16), roaring.New()})
		}
		buckets[len(buckets)-1].Lows.Or(tree.slot(uint16(key)))
	}
	want(bytes.Equal(tree.rest, le.AppendUint64(le.AppendUint64(nil, leaves), (leaves-1)<<32)), "the end")
	return buckets, nil
}

func want(right bool, part string) {
	if !right {
		panic(errors.New(part + " is wrong"))
	}
}

type artTree struct {
	rest []byte
	keys []uint64
}

func (t *artTree) next(size int) []byte {
	part := t.rest[:size:size]
	t.rest = t.rest[size:]
	return part
}

// walk reads the node that a search reaches by the key bytes in path.
func (t *artTree) walk(path []byte) {
	header := t.next(4)
	nodeType, children := header[0], int(le.Uint16(header[1:]))
	path = slices.Concat(path, t.next(int(header[3])))
	if nodeType == 4 {
		key := t.next(6)
		want(bytes.HasPrefix(key, path), "the path to a leaf")
		want(le.Uint64(t.next(8)) == uint64(len(t.keys)), "a leaf's slot")
		t.keys = append(t.keys, be.Uint64(slices.Concat([]byte{0, 0}, key)))
		return
	}
	want(children > []int{1, 4, 16, 48}[nodeType] && children <= []int{4, 16, 48, 256}[nodeType], "a node's type")
	body := slices.Clone(t.next([]int{4, 16, 256, 32}[nodeType]))
	if nodeType != 3 {
		for word := range slices.Chunk(body, 8) {
			slices.Reverse(word)
		}
	}
	var keyBytes []byte
	if nodeType < 2 {
		keyBytes = body[:children]
	}
	for k := range 256 {
		if nodeType == 2 && body[k] != 0xff || nodeType == 3 && body[k/8]>>(k%8)&1 != 0 {
			want(nodeType == 3 || int(body[k]) == len(keyBytes), "a child's number")
			keyBytes = append(keyBytes, byte(k))
		}
	}
	want(len(keyBytes) == children, "a child count")
	for i, keyByte := range keyBytes {
		want(i == 0 || keyBytes[i-1] < keyByte, "the order of children")
		t.walk(append(path, keyByte))
	}
}

// slot frames the next container as a roaring32, for the library to read.
func (t *artTree) slot(key uint16) *roaring.Bitmap {
	header := t.next(6)
	kind, cardinality := header[1], le.Uint32(header[2:])
	want(header[0] == 1 && (kind == 0 || kind == 1 == (cardinality > 4096)), "a slot's kind")
	entry := le.AppendUint16(le.AppendUint16(nil, key), uint16(cardinality-1))
	var roaring32 []byte
	if kind == 0 {
		roaring32 = slices.Concat(Hex("3b300000 01"), entry, t.next(2+4*int(le.Uint16(t.rest))))
	} else {
		roaring32 = slices.Concat(Hex("3a300000 01000000"), entry, Hex("10000000"), t.next(min(8192, 2*int(cardinality))))
	}
	lows := must(Read(roaring32, "roaring32", 0))[0].Lows
	want(lows.GetCardinality() == uint64(cardinality), "a slot's cardinality")
	return lows
}
