package codec

import (
	"github.com/chroaring/chroaring/formats/internal/kernel"
	"github.com/chroaring/chroaring/formats/internal/output"
	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// Portable64 is the portable 64-bit format. It cuts members into buckets by
// their top 32 bits:
//
//	u64 count; (u32 key, roaring32) for each
//
// Java's signedLongs map puts keys from 2^31 first, and no flag says so.
var Portable64 = Codec{
	Name: "portable64", Read: readPortable64, Write: writePortable64,
	Starts: []Start{
		{Bytes: "?? ?? ?? ?? 00 00 00 00 ?? ?? ?? ?? 3A-3B 30"},
		{Bytes: "00 00 00 00 00 00 00 00", AtMost: 12}, // empty, with Hadoop's padding
	},
	JavaClasses: []string{navigableMap},
}

const navigableMap = "org.roaringbitmap.longlong.Roaring64NavigableMap"

// The header's size, and its value in a blob of one bucket.
const (
	PortableHeaderBytes = 8
	OnePortableBucket   = 1
)

func readPortable64(r *roaring.Reader, data []byte) int {
	return readPortable64At(r, data, 0, false)
}

func readPortable64At(r *roaring.Reader, data []byte, start int, swapped bool) int {
	if len(data)-start < PortableHeaderBytes {
		return r.CutOff(data, start, PortableHeaderBytes)
	}
	count := le.Uint64(data[start:])
	if count>>32 != 0 {
		return r.Fail(start, "the bucket count %d is impossibly large", count)
	}
	start += PortableHeaderBytes
	if swapped {
		return r.ReadSwappedBuckets(data, start, count)
	}
	return r.ReadBuckets(data, start, count, roaring.LittleBuckets, roaring.StartsHigh(data[start:], roaring.LittleBuckets))
}

func writePortable64(w *output.Buffer, v *roaring.View, _ roaring.Element) {
	if v.LooseInOneBucket() {
		const bucketAt = PortableHeaderBytes + roaring.KeyBytes
		out := w.Reserve(bucketAt + kernel.MaxPacked(v.Data))
		le.PutUint64(out, OnePortableBucket)
		le.PutUint32(out[PortableHeaderBytes:], roaring.KeyOf(v.Data))
		w.Commit(bucketAt + kernel.Pack(out[bucketAt:], v.Data))
		return
	}
	v.Frame(roaring.LittleBuckets)
	v.WriteBuckets(w, le.AppendUint64(make([]byte, 0, PortableHeaderBytes), uint64(v.Buckets)), roaring.LittleBuckets)
}
