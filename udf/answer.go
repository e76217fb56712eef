package udf

import (
	"encoding/binary"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/udf/internal/rowbinary"
)

// answerer writes one row for each call, or else nothing.
type answerer struct {
	out    *formats.Writer
	bitmap *formats.Bitmap
	row    []byte // a report on its way out
}

// report answers roaringInspect for the bitmap.
func (a *answerer) report() error {
	format := a.bitmap.Format()
	if format == formats.Auto {
		return a.send(rowbinary.AppendString(a.row[:0], ""), "", 0, 0, 0)
	}
	stats := a.bitmap.Stats()
	return a.send(rowbinary.AppendString(a.row[:0], format.String()), "", a.bitmap.Cardinality(), stats.Min, stats.Max)
}

// reportRefusal answers roaringInspect with a row, not a failed query.
func (a *answerer) reportRefusal(refusal error) error {
	return a.send(rowbinary.AppendString(a.row[:0], ""), refusal.Error(), 0, 0, 0)
}

// digest answers roaringDigest for the bitmap.
func (a *answerer) digest(element formats.Element) error {
	sum, err := a.bitmap.Digest(element)
	if err != nil {
		return a.digestRefusal(err)
	}
	return a.send(a.row[:0], "", a.bitmap.Cardinality(), sum)
}

func (a *answerer) digestRefusal(refusal error) error {
	return a.send(a.row[:0], refusal.Error(), 0, 0)
}

func (a *answerer) text(value string) error { return a.send(a.row[:0], value) }

// send ends row with the numbers and then the text.
func (a *answerer) send(row []byte, text string, numbers ...uint64) error {
	for _, number := range numbers {
		row = binary.LittleEndian.AppendUint64(row, number)
	}
	a.row = rowbinary.AppendString(row, text)
	_, err := a.out.Write(a.row)
	return err
}
