package formats

import (
	"encoding/binary"
	"fmt"

	"github.com/chroaring/chroaring/formats/internal/codec"
	"github.com/chroaring/chroaring/formats/internal/output"
	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// MaxSplitBits leaves every member in range 0.
const MaxSplitBits = 64

// MaxPieces is the most pieces that a blob may be split into, unless it has more
// bytes than this: then it may have a piece for each. Only a split by fewer
// than 16 bits can give more, and would turn a few bytes of runs into gigabytes.
const MaxPieces = 1 << 16

// Piece is the members for which member >> bits is Range, as a portable64 blob.
type Piece struct {
	Range uint64
	Blob  []byte
}

// Split cuts the bitmap by member >> bits, where members count as unsigned and
// bits is from 0 to 64. The pieces ascend, none is empty, and they hold the
// members unchanged. From 16 bits on, containers keep their bytes.
// More pieces than [MaxPieces] allows are an [*Error].
func (b *Bitmap) Split(bits int) ([]Piece, error) {
	count, err := b.countPieces(bits)
	if err != nil {
		return nil, err
	}
	pieces := make([]Piece, 0, count)
	b.splitter.Each(&b.reader.View, uint(bits), func(number uint64, piece *roaring.View) {
		var blob output.Buffer
		codecs[Portable64].Write(&blob, piece, roaring.UInt64)
		pieces = append(pieces, Piece{number, blob.Bytes})
	})
	return pieces, nil
}

// EncodeSplit is [Bitmap.Split] with no allocation. It writes the pieces as an
// Array(Tuple(UInt64, String)) in ClickHouse's RowBinary, or after an error nothing:
//
//	varuint count; (u64 range, varuint size, portable64) for each
func (b *Bitmap) EncodeSplit(w *Writer, bits int) error {
	if v := &b.reader.View; v.LooseInOneBucket() && uint(bits) <= MaxSplitBits {
		codec.WriteFewPieces(&w.buffer, v.Data, uint(bits))
		return w.buffer.Err()
	}
	count, err := b.countPieces(bits)
	if err != nil {
		return err
	}
	out, write := &w.buffer, codecs[Portable64].Write
	out.LengthPrefix = true
	out.Reserve(binary.MaxVarintLen64) // flushes a full buffer, even if no piece follows
	out.Bytes = binary.AppendUvarint(out.Bytes, uint64(count))
	b.splitter.Each(&b.reader.View, uint(bits), func(number uint64, piece *roaring.View) {
		out.Bytes = binary.LittleEndian.AppendUint64(out.Bytes, number)
		write(out, piece, roaring.UInt64)
	})
	return out.Err()
}

func (b *Bitmap) countPieces(bits int) (int, error) {
	if bits < 0 || bits > MaxSplitBits {
		return 0, fmt.Errorf("%w number of bits %d: use 0 to %d", ErrUnsupported, bits, MaxSplitBits)
	}
	limit := max(MaxPieces, len(b.blob))
	count := b.splitter.Count(&b.reader.View, uint(bits), limit)
	if count > limit {
		err := b.refusal(ErrUnsupported, fmt.Sprintf("a split by %d bits gives more than %d pieces", bits, limit))
		err.Hint = "use more bits: from 16 on there is no limit"
		return 0, err
	}
	return count, nil
}
