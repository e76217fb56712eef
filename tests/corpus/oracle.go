package corpus

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// This file writes and reads blobs with roaring/v2 and none of our codec, so
// that each can be held against the other.

var (
	le = binary.LittleEndian
	be = binary.BigEndian
)

// Bucket is the members that share their top 32 bits.
type Bucket struct {
	Key  uint32
	Lows *roaring.Bitmap
}

// Buckets groups ascending members. With runs, it uses run containers where
// they are smaller.
func Buckets(members []uint64, runs bool) []Bucket {
	var buckets []Bucket
	for _, member := range members {
		if key := uint32(member >> 32); len(buckets) == 0 || buckets[len(buckets)-1].Key != key {
			buckets = append(buckets, Bucket{key, roaring.New()})
		}
		buckets[len(buckets)-1].Lows.Add(uint32(member))
	}
	for _, bucket := range buckets {
		if runs {
			bucket.Lows.RunOptimize()
		}
	}
	return buckets
}

// Portable64 serializes buckets in the order given.
func Portable64(buckets []Bucket) []byte {
	return appendBuckets(le.AppendUint64(nil, uint64(len(buckets))), buckets, le)
}

// Legacy64 serializes buckets in the order given, with the signedLongs flag off.
func Legacy64(buckets []Bucket) []byte {
	return appendBuckets(be.AppendUint32([]byte{0}, uint32(len(buckets))), buckets, be)
}

// LookSwapped reports whether members are all what swapping makes of IDs between
// -2^48 and 2^48, and one of them could not be such an ID as it is.
func LookSwapped(members []uint64) bool {
	telling := false
	for _, member := range members {
		key := fmt.Sprintf("%08X", member>>32)
		if key[4:] != "0000" && key[4:] != "FFFF" {
			return false
		}
		telling = telling || key != "00000000" && key != "FFFFFFFF" && key != "0000FFFF"
	}
	return telling
}

// SwappedState serializes buckets as a large UInt64 state with big-endian keys.
func SwappedState(buckets []Bucket) []byte {
	payload := appendBuckets(le.AppendUint64(nil, uint64(len(buckets))), buckets, be)
	return append(binary.AppendUvarint([]byte{1}, uint64(len(payload))), payload...)
}

// SwappedDoris serializes buckets under type code 4, with big-endian keys.
func SwappedDoris(buckets []Bucket) []byte {
	return appendBuckets(binary.AppendUvarint([]byte{4}, uint64(len(buckets))), buckets, be)
}

// CRoaring serializes 32-bit members in the shorter of CRoaring's two forms.
func CRoaring(lows *roaring.Bitmap) []byte {
	if count := lows.GetCardinality(); 4+4*count <= lows.GetSerializedSizeInBytes() {
		return must(binary.Append(le.AppendUint32([]byte{1}, uint32(count)), le, lows.ToArray()))
	}
	return append([]byte{2}, must(lows.ToBytes())...)
}

func appendBuckets(blob []byte, buckets []Bucket, order binary.AppendByteOrder) []byte {
	for _, bucket := range buckets {
		blob = append(order.AppendUint32(blob, bucket.Key), must(bucket.Lows.ToBytes())...)
	}
	return blob
}

// Art64 serializes ascending members as a lopsided tree. Our reader takes it;
// Java could not search it.
func Art64(members []uint64) []byte {
	if len(members) == 0 {
		return []byte{0}
	}
	var tree, slots []byte
	count := 0
	for ; len(members) > 0; count++ {
		key, lows := members[0]>>16, roaring.New()
		for ; len(members) > 0 && members[0]>>16 == key; members = members[1:] {
			lows.Add(uint32(uint16(members[0])))
		}
		if len(members) > 0 {
			tree = append(tree, 0, 2, 0, 0, 0, 0, 0, 0)
		}
		tree = be.AppendUint64(append(tree, 4, 0), key)
		tree = le.AppendUint64(tree, uint64(count))
		kind := byte(2)
		if lows.GetCardinality() > 4096 {
			kind = 1
		}
		slots = le.AppendUint32(append(slots, 1, kind), uint32(lows.GetCardinality()))
		slots = append(slots, must(lows.ToBytes())[16:]...)
	}
	table := le.AppendUint32([]byte{1, 0, 0, 0, 0xfe}, uint32(count))
	end := le.AppendUint64(le.AppendUint64(nil, uint64(count)), uint64(count-1)<<32)
	return slices.Concat(le.AppendUint64([]byte{1}, uint64(count)), tree, table, slots, end)
}

// Read decodes and validates an unwrapped blob with roaring/v2. The members
// come back as buckets, since a short blob can hold billions. For a small
// ClickHouse state, width is the bytes in a value; for a large one, 8 means
// portable64 inside.
func Read(blob []byte, format string, width int) (buckets []Bucket, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("malformed: %v", r)
		}
	}()
	switch format {
	case "portable64":
		return readBuckets(blob[8:], le.Uint64(blob), le)
	case "legacy64":
		return readBuckets(blob[5:], uint64(be.Uint32(blob[1:])), be)
	case "roaring32":
		return readBuckets(append(make([]byte, 4), blob...), 1, le)
	case "clickhouse":
		return readState(blob, width, le)
	case "clickhouse-swapped":
		return readState(blob, width, be)
	case "doris", "starrocks":
		return readDoris(blob, le)
	case "doris-swapped":
		return readDoris(blob, be)
	case "croaring":
		if blob[0] == 1 {
			return readValues(blob[5:][:4*int(le.Uint32(blob[1:]))], 4), nil
		}
		return Read(blob[1:], "roaring32", 0)
	default:
		return nil, errors.ErrUnsupported
	}
}

func readState(blob []byte, width int, keys binary.ByteOrder) ([]Bucket, error) {
	number, used := binary.Uvarint(blob[1:])
	rest := blob[1+used:]
	switch {
	case blob[0] == 0 && len(rest) == int(number)*width:
		return readValues(rest, width), nil
	case blob[0] != 1 || uint64(len(rest)) != number:
		return nil, errors.New("wrong state size")
	case width == 8:
		return readBuckets(rest[8:], le.Uint64(rest), keys)
	default:
		return Read(rest, "roaring32", 0)
	}
}

func readDoris(blob []byte, keys binary.ByteOrder) ([]Bucket, error) {
	switch blob[0] {
	case 0:
		return nil, nil
	case 1:
		return readValues(blob[1:5], 4), nil
	case 2:
		return Read(blob[1:], "roaring32", 0)
	case 3:
		return readValues(blob[1:9], 8), nil
	case 4:
		count, used := binary.Uvarint(blob[1:])
		return readBuckets(blob[1+used:], count, keys)
	case 5:
		return readValues(blob[2:][:8*int(blob[1])], 8), nil
	case 10:
		return readValues(blob[5:][:8*int(le.Uint32(blob[1:]))], 8), nil
	default:
		return nil, errors.ErrUnsupported
	}
}

func readValues(data []byte, width int) []Bucket {
	var members []uint64
	for value := range slices.Chunk(data, width) {
		members = append(members, le.Uint64(slices.Concat(value, make([]byte, 8))))
	}
	slices.Sort(members)
	return Buckets(members, false)
}

func readBuckets(data []byte, count uint64, order binary.ByteOrder) ([]Bucket, error) {
	var buckets []Bucket
	for range count {
		bucket := Bucket{order.Uint32(data), roaring.New()}
		size, err := bucket.Lows.ReadFrom(bytes.NewReader(data[4:]))
		if err != nil {
			return nil, err
		}
		if err := bucket.Lows.Validate(); err != nil {
			return nil, err
		}
		if data = data[4+size:]; !bucket.Lows.IsEmpty() {
			buckets = append(buckets, bucket)
		}
	}
	if len(bytes.Trim(data, "\x00")) > 0 {
		return nil, errors.New("bytes are left over")
	}
	slices.SortStableFunc(buckets, func(a, b Bucket) int { return int(a.Key) - int(b.Key) })
	return buckets, nil
}

// Members lists the members of buckets.
func Members(buckets []Bucket) []uint64 {
	members := []uint64{}
	for _, bucket := range buckets {
		for _, low := range bucket.Lows.ToArray() {
			members = append(members, uint64(bucket.Key)<<32|uint64(low))
		}
	}
	return members
}
