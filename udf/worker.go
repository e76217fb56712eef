package udf

import (
	"errors"
	"fmt"
	"io"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/udf/internal/rowbinary"
)

// worker speaks ClickHouse's side of an executable_pool function with
// send_chunk_header, in RowBinaryWithNamesAndTypes. Each chunk is
//
//	in:   the row count in decimal, \n, a header of names and types, the rows
//	out:  a header, then exactly one row for each that came in
type worker struct {
	answerer
	function Function
	version  string
	in       rowbinary.Reader
	header   []byte
	columns  []rowbinary.Column

	format  setting[formats.Format]
	element setting[formats.Element]
}

func newWorker(function Function, in rowbinary.Reader, out io.Writer, maxBlobSize uint64, version string) *worker {
	w := &worker{
		answerer: answerer{out: formats.NewWriter(out), bitmap: new(formats.Bitmap)},
		function: function, version: version, in: in,
		header: rowbinary.ResultHeader(function.Returns), columns: columnsOf(function, maxBlobSize),
	}
	w.format.parse, w.element.parse = formats.ParseFormat, formats.ParseElement
	if function.job == toRoaring {
		w.out.LengthPrefix = true
		w.format.parse = func(name string) (formats.Format, error) {
			return formats.ParseFormatAmong(name, formats.Format.Exportable)
		}
	}
	return w
}

func (w *worker) dropBuffers() { w.bitmap = new(formats.Bitmap) }

func (w *worker) serveChunk() error {
	rows, err := w.in.ReadRowCount()
	// The server reads nothing for an empty chunk, so a header would be left
	// for the next query. It needs one before an error, or it reports only
	// that the header is missing.
	if rows > 0 || err != nil {
		_, _ = w.out.Write(w.header) // Flush returns any error
	}
	if err == nil {
		err = w.in.ReadHeader(w.columns)
	}
	for ; rows > 0 && err == nil; rows-- {
		err = w.serveRow()
	}
	return err
}

func (w *worker) serveRow() error {
	in := &w.in
	in.StartRow()
	var refusal error
	for i := range w.columns {
		if err := w.columns[i].Read(in); err != nil {
			if tooLarge, ok := errors.AsType[rowbinary.TooLargeError](err); ok && i > 0 {
				err = fmt.Errorf("a name of %d bytes is too long; are the arguments in the right order?", tooLarge.Size)
			} else if ok && w.function.job.reportsErrors() {
				refusal, err = err, in.Discard(tooLarge.Size)
			}
			if err != nil {
				return w.columns[i].Blame(err)
			}
		}
	}
	if len(w.columns) > 1 {
		if err := w.format.update(w.columns[1].Value(in)); err != nil {
			return err
		}
	}
	blob := w.columns[0].Value(in)
	switch w.function.job {
	case fromRoaring:
		return w.convert(blob, w.format.value, formats.ClickHouse, w.function.element)
	case toRoaring:
		return w.convert(blob, formats.ClickHouse, w.format.value, w.columns[0].Element)
	case inspect:
		if refusal == nil {
			refusal = w.bitmap.Decode(blob, w.format.value)
		}
		return w.report(refusal)
	case digest:
		if err := w.element.update(w.columns[2].Value(in)); err != nil {
			return err
		}
		if refusal == nil {
			refusal = w.bitmap.Decode(blob, w.format.value)
		}
		return w.digest(w.element.value, refusal)
	default:
		return w.text(w.version)
	}
}

func (w *worker) convert(blob []byte, from, to formats.Format, element formats.Element) error {
	if err := w.bitmap.Decode(blob, from); err != nil {
		return err
	}
	return w.bitmap.Encode(w.out, to, element)
}
