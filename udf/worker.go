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

	format  setting[formatChoice]
	element setting[formats.Element]
}

func newWorker(function Function, in rowbinary.Reader, out io.Writer, maxBlobSize uint64, version string) *worker {
	w := &worker{
		answerer: answerer{out: formats.NewWriter(out), bitmap: new(formats.Bitmap)},
		function: function, version: version, in: in,
		header: rowbinary.ResultHeader(function.Returns), columns: columnsOf(function, maxBlobSize),
	}
	w.format.parse, w.element.parse = function.job.parseFormat, formats.ParseElement
	w.out.LengthPrefix = function.job == toRoaring || function.job == fromSpark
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
	blob := w.columns[0].Value(in)
	if len(w.columns) > 1 {
		if w.function.job == fromSpark {
			return w.convertSpark(blob, &w.columns[1])
		}
		if err := w.format.update(w.columns[1].Value(in)); err != nil {
			return err
		}
		if w.format.value.Format == formats.ClickHouse {
			blob = rowbinary.BareState(blob)
		}
	}
	switch w.function.job {
	case fromRoaring:
		if err := w.decodeAs(blob, w.function.element); err != nil {
			return w.withAdvice(err, blob)
		}
		return w.bitmap.Encode(w.out, formats.ClickHouse, w.function.element)
	case toRoaring:
		if err := w.bitmap.Decode(blob, formats.ClickHouse); err != nil {
			return err
		}
		return w.bitmap.Encode(w.out, w.format.value.Format, w.columns[0].Element)
	case inspect:
		if refusal == nil {
			refusal = w.withAdvice(w.bitmap.Decode(blob, w.format.value.Format), blob)
		}
		return w.report(refusal)
	case digest:
		return w.serveDigest(blob, refusal)
	default:
		return w.text(w.version)
	}
}

// decodeAs lets a state that came with its type have another width than element.
func (w *worker) decodeAs(blob []byte, element formats.Element) error {
	if w.columns[0].Shape == rowbinary.State {
		element = w.columns[0].Element
	}
	return w.bitmap.DecodeAs(blob, w.format.value.Format, element)
}

// withAdvice says how to read a flagged state. Detection cannot take one,
// since a short one is also a Doris value.
func (w *worker) withAdvice(err error, blob []byte) error {
	if err == nil {
		return nil
	}
	refusal, aboutBlob := errors.AsType[*formats.Error](err)
	if bare := rowbinary.BareState(blob); aboutBlob && refusal.Hint == "" && len(bare) < len(blob) && w.bitmap.Decode(bare, formats.ClickHouse) == nil {
		refusal.Hint = "if it is the state of a Nullable column, or of groupBitmapOr or its like, name the format 'clickhouse'"
	}
	return err
}

func (w *worker) serveDigest(blob []byte, refusal error) error {
	if err := w.element.update(w.columns[2].Value(&w.in)); err != nil {
		return err
	}
	if refusal == nil {
		refusal = w.withAdvice(w.decodeAs(blob, w.element.value), blob)
	}
	if refusal == nil && w.format.value.strict {
		if suspicion := w.bitmap.SuspectKeys(); suspicion != "" {
			refusal = errors.New(SuspectPrefix + suspicion)
		}
	}
	return w.digest(w.element.value, refusal)
}

func (w *worker) convertSpark(bitmap []byte, buckets *rowbinary.Column) error {
	bucket, known := buckets.Int64(&w.in)
	if err := w.bitmap.DecodeSpark(bitmap, bucket); err != nil {
		return err
	}
	// Spark gives the group of NULL IDs a NULL bucket, and no bit.
	if !known && w.bitmap.Cardinality() > 0 {
		return buckets.Blame(errors.New("it is NULL or does not fit Int64, but the bitmap has members"))
	}
	return w.bitmap.Encode(w.out, formats.Portable64, formats.UInt64)
}
