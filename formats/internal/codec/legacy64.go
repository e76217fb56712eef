package codec

import (
	"github.com/chroaring/chroaring/formats/internal/kernel"
	"github.com/chroaring/chroaring/formats/internal/output"
	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// Legacy64 is what Java's Roaring64NavigableMap writes by default:
//
//	u8 signedLongs, u32 BE count; (u32 BE key, roaring32) for each
//
// With signedLongs, keys from 2^31 come first.
var Legacy64 = Codec{
	Name: "legacy64", Read: readLegacy64, Write: writeLegacy64,
	Starts: []Start{
		{Bytes: "00-01 ?? ?? ?? ?? ?? ?? ?? ?? 3A-3B 30"},
		{Bytes: "00-01 ?? ?? ?? ??", AtMost: 7}, // empty, with Hadoop's padding
	},
	JavaClasses: []string{navigableMap},
}

// The header's size, and its value in a blob of one bucket as a little-endian number.
const (
	LegacyHeaderBytes = 5
	OneLegacyBucket   = 1 << 32
	LegacyCountBits   = 1<<(8*LegacyHeaderBytes) - 2 // all but the signedLongs flag
)

func readLegacy64(r *roaring.Reader, data []byte) int {
	if len(data) < LegacyHeaderBytes {
		return r.CutOff(data, 0, LegacyHeaderBytes)
	}
	if data[0] > 1 {
		return r.Fail(0, "the signedLongs flag must be 0 or 1, not %d", uint64(data[0]))
	}
	return r.ReadBuckets(data, LegacyHeaderBytes, uint64(be.Uint32(data[1:])), roaring.BigBuckets, data[0] == 1)
}

func writeLegacy64(w *output.Buffer, v *roaring.View, _ roaring.Element) {
	if v.LooseInOneBucket() {
		const bucketAt = LegacyHeaderBytes + roaring.KeyBytes
		out := w.Reserve(bucketAt + kernel.MaxPacked(v.Data))
		le.PutUint64(out, OneLegacyBucket)
		be.PutUint32(out[LegacyHeaderBytes:], roaring.KeyOf(v.Data))
		w.Commit(bucketAt + kernel.Pack(out[bucketAt:], v.Data))
		return
	}
	v.Frame(roaring.BigBuckets)
	v.WriteBuckets(w, be.AppendUint32(make([]byte, 1, LegacyHeaderBytes), uint32(v.Buckets)), roaring.BigBuckets)
}
