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

// report answers roaringInspect. A refused blob gets a row, not a failed query.
func (a *answerer) report(refusal error) error {
	if refusal != nil || a.bitmap.Format() == formats.Auto {
		return a.sendNumbers(rowbinary.AppendString(a.row[:0], ""), refusal, 0, 0, 0)
	}
	stats := a.bitmap.Stats()
	return a.sendNumbers(rowbinary.AppendString(a.row[:0], a.bitmap.Format().String()), nil, a.bitmap.Cardinality(), stats.Min, stats.Max)
}

// digest answers roaringDigest, and treats a refusal as report does.
func (a *answerer) digest(element formats.Element, refusal error) error {
	var sum uint64
	if refusal == nil {
		sum, refusal = a.bitmap.Digest(element)
	}
	if refusal != nil {
		return a.sendNumbers(a.row[:0], refusal, 0, 0)
	}
	return a.sendNumbers(a.row[:0], nil, a.bitmap.Cardinality(), sum)
}

func (a *answerer) text(value string) error { return a.send(rowbinary.AppendString(a.row[:0], value)) }

// sendNumbers ends row with the numbers and the error's text.
func (a *answerer) sendNumbers(row []byte, refusal error, numbers ...uint64) error {
	for _, number := range numbers {
		row = binary.LittleEndian.AppendUint64(row, number)
	}
	if refusal == nil {
		return a.send(rowbinary.AppendString(row, ""))
	}
	return a.send(rowbinary.AppendString(row, refusal.Error()))
}

func (a *answerer) send(row []byte) error {
	a.row = row
	_, err := a.out.Write(row)
	return err
}
