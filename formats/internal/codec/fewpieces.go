package codec

import (
	"encoding/binary"

	"github.com/chroaring/chroaring/formats/internal/kernel"
	"github.com/chroaring/chroaring/formats/internal/output"
	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// WriteFewPieces is the short way to split loose values that share a bucket,
// whose pieces cost more in calls than in bytes. It writes
//
//	u8 count; (u64 range, varuint size, portable64) for each
func WriteFewPieces(w *output.Buffer, values []byte, bits uint) {
	const (
		sizeAt, headerBytes = 8, PortableHeaderBytes + roaring.KeyBytes
		blobAt              = sizeAt + 1 // unless the size takes two bytes
		mostForAValue       = blobAt + 1 + headerBytes + roaring.SingletonBytes
	)
	out, at := w.Reserve(1+mostForAValue*roaring.MaxLoose), 1
	for out[0] = 0; len(values) > 0; out[0]++ {
		var piece []byte
		piece, values = roaring.CutRange(values, bits)
		blob := out[at+blobAt:]
		le.PutUint64(out[at:], le.Uint64(piece)>>bits)
		le.PutUint64(blob, OnePortableBucket)
		le.PutUint32(blob[PortableHeaderBytes:], roaring.KeyOf(piece))
		size := headerBytes + roaring.SingletonBytes
		if len(piece) == roaring.ValueBytes {
			roaring.PutSingleton(blob[headerBytes:], le.Uint32(piece))
		} else if size = headerBytes + kernel.Pack(blob[headerBytes:], piece); size >= 0x80 {
			copy(blob[1:], blob[:size])
		}
		at += sizeAt + binary.PutUvarint(out[at+sizeAt:], uint64(size)) + size
	}
	w.Bytes = w.Bytes[:len(w.Bytes)+at]
}
