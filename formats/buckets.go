package formats

// Java's Roaring64NavigableMap cuts members into buckets by their top 32 bits:
//
//	portable64  u64 count;                      (u32 key, roaring32) for each
//	legacy64    u8 signedLongs, u32 BE count;   (u32 BE key, roaring32) for each
//
// A signedLongs map puts keys from 2^31 first, and portable64 has no flag for it.
const (
	portableHeaderBytes = 8
	legacyHeaderBytes   = 5
	signBit             = 1 << 31
)

func resemblesPortable64(data []byte) bool {
	return len(data) >= portableHeaderBytes && le.Uint32(data[4:]) == 0 &&
		(hasCookie(data, portableHeaderBytes+keyBytes) || le.Uint32(data) == 0)
}

func resemblesLegacy64(data []byte) bool {
	// An empty one with Hadoop's padding is still under 8 bytes.
	return len(data) >= legacyHeaderBytes && data[0] <= 1 && (hasCookie(data, legacyHeaderBytes+keyBytes) || len(data) < 8)
}

func readPortable64(b *Bitmap, data []byte) int { return b.readPortable64At(data, 0) }

func (b *Bitmap) readPortable64At(data []byte, start int) int {
	if len(data)-start < portableHeaderBytes {
		return b.cutOff(data, start, portableHeaderBytes)
	}
	count := le.Uint64(data[start:])
	if count>>32 != 0 {
		return b.fail(start, "the bucket count %d is impossibly large", count)
	}
	start += portableHeaderBytes
	return b.readBuckets(data, start, count, littleBuckets, startsHigh(data[start:], littleBuckets))
}

func readLegacy64(b *Bitmap, data []byte) int {
	if len(data) < legacyHeaderBytes {
		return b.cutOff(data, 0, legacyHeaderBytes)
	}
	if data[0] > 1 {
		return b.fail(0, "the signedLongs flag must be 0 or 1, not %d", uint64(data[0]))
	}
	return b.readBuckets(data, legacyHeaderBytes, uint64(be.Uint32(data[1:])), bigBuckets, data[0] == 1)
}

func (l layout) key(record []byte) uint32 {
	if l == bigBuckets {
		return be.Uint32(record)
	}
	return le.Uint32(record)
}

// startsHigh reports whether the first key is 2^31 or more. If so, keys in
// either order ascend as signed numbers; if not, as unsigned ones.
func startsHigh(records []byte, l layout) bool {
	return len(records) >= keyBytes && l.key(records) >= signBit
}

// readBuckets validates count records at data[start:] and makes them the view.
func (b *Bitmap) readBuckets(data []byte, start int, count uint64, l layout, signedOrder bool) int {
	var flip uint32
	if signedOrder {
		flip = signBit
	}
	at, firstLow, previous, singletons, empty := start, start, int64(-1), uint64(0), 0
	for i := range count {
		if len(data)-at < keyBytes {
			return b.fail(at, "the blob ends after %d of the %d buckets that it declares", i, count)
		}
		key := l.key(data[at:])
		if int64(key^flip) <= previous {
			return b.failBucketOrder(at, key, uint32(previous)^flip)
		}
		previous = int64(key ^ flip)
		if at += keyBytes; isSingleton(data[at:]) {
			at += singletonBytes
			singletons++
		} else {
			end := b.checkRoaring32(data, at)
			if end == failed {
				return failed
			}
			if end-at == emptyRoaring32Bytes {
				empty++
			}
			at = end
		}
		if key&flip != 0 {
			firstLow = at
		}
	}
	v := &b.view
	v.layout, v.data, v.split = l, data[start:at], firstLow-start
	v.cardinality += singletons
	v.buckets, v.emptyBuckets = int(count)-empty, empty
	return at
}

func (b *Bitmap) failBucketOrder(at int, key, previous uint32) int {
	if key == previous {
		return b.fail(at, "bucket keys must be unique, but %d is repeated", uint64(key))
	}
	return b.fail(at, "bucket keys must ascend, but %d follows %d", uint64(key), uint64(previous))
}

func writePortable64(w *Writer, v *view, _ Element) {
	v.frame(littleBuckets)
	w.writeBuckets(le.AppendUint64(make([]byte, 0, portableHeaderBytes), uint64(v.buckets)), v, littleBuckets)
}

func writeLegacy64(w *Writer, v *view, _ Element) {
	v.frame(bigBuckets)
	w.writeBuckets(be.AppendUint32(make([]byte, 1, legacyHeaderBytes), uint32(v.buckets)), v, bigBuckets)
}
