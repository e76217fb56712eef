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
	in, columns := &w.in, w.columns
	in.StartRow()
	for i := range columns {
		if err := columns[i].Read(in); err != nil {
			return w.serveUnreadRow(i, err)
		}
	}
	if len(columns) > 1 {
		switch w.function.job {
		case fromSpark:
			return w.convertSpark(&columns[0], &columns[1])
		case split:
			return w.serveSplit(&columns[0], &columns[1])
		}
		if err := w.format.update(columns[1].Value(in)); err != nil {
			return err
		}
	}
	blob := columns[0].Value(in)
	if w.format.value.Format == formats.ClickHouse {
		blob = rowbinary.BareState(blob)
	}
	switch w.function.job {
	case fromRoaring:
		if err := w.bitmap.DecodeAs(blob, w.format.value.Format, w.expected(w.function.element)); err != nil {
			return w.withAdvice(err)
		}
		return w.bitmap.Encode(w.out, formats.ClickHouse, w.function.element)
	case toRoaring:
		if err := w.bitmap.Decode(blob, formats.ClickHouse); err != nil {
			return err
		}
		return w.bitmap.Encode(w.out, w.format.value.Format, w.columns[0].Element)
	case inspect:
		if err := w.bitmap.Decode(blob, w.format.value.Format); err != nil {
			return w.reportRefusal(w.withAdvice(err))
		}
		return w.report()
	case digest:
		return w.serveDigest(blob)
	default:
		return w.text(w.version)
	}
}

// serveUnreadRow takes over when an argument could not be read. The query goes
// on only if that is a blob over the limit, and the function reports errors.
func (w *worker) serveUnreadRow(failed int, cause error) error {
	tooLarge, isTooLarge := errors.AsType[rowbinary.TooLargeError](cause)
	if isTooLarge && failed > 0 {
		cause = fmt.Errorf("a name of %d bytes is too long; are the arguments in the right order?", tooLarge.Size)
	}
	if !isTooLarge || failed > 0 || !w.function.job.reportsErrors() {
		return w.columns[failed].Blame(cause)
	}
	if err := w.in.Discard(tooLarge.Size); err != nil {
		return w.columns[0].Blame(err)
	}
	for i := 1; i < len(w.columns); i++ {
		if err := w.columns[i].Read(&w.in); err != nil {
			return w.serveUnreadRow(i, err)
		}
	}
	if w.function.job == inspect {
		return w.reportRefusal(cause)
	}
	return w.digestRefusal(cause)
}

// expected returns the type whose width a small state must have. One that came
// with its type has that.
func (w *worker) expected(element formats.Element) formats.Element {
	if blob := &w.columns[0]; blob.Shape == rowbinary.State {
		return blob.Element
	}
	return element
}

// withAdvice says how to read a flagged state. Detection cannot take one,
// since a short one is also a Doris value.
func (w *worker) withAdvice(err error) error {
	blob := w.columns[0].Value(&w.in)
	refusal, aboutBlob := errors.AsType[*formats.Error](err)
	if bare := rowbinary.BareState(blob); aboutBlob && refusal.Hint == "" && len(bare) < len(blob) && w.bitmap.Decode(bare, formats.ClickHouse) == nil {
		refusal.Hint = "if it is the state of a Nullable column, or of groupBitmapOr or its like, name the format 'clickhouse'"
	}
	return err
}

func (w *worker) serveDigest(blob []byte) error {
	if err := w.element.update(w.columns[2].Value(&w.in)); err != nil {
		return err
	}
	if err := w.bitmap.DecodeAs(blob, w.format.value.Format, w.expected(w.element.value)); err != nil {
		if refusal, aboutBlob := errors.AsType[*formats.Error](err); aboutBlob && refusal.Swapped && (w.format.value.strict || w.format.value.Format == formats.Auto) {
			return w.digestRefusal(errors.New(SuspectPrefix + err.Error()))
		}
		return w.digestRefusal(w.withAdvice(err))
	}
	if w.format.value.strict {
		if suspicion := w.bitmap.SuspectKeys(); suspicion != "" {
			return w.digestRefusal(errors.New(SuspectPrefix + suspicion))
		}
	}
	return w.digest(w.element.value)
}

func (w *worker) convertSpark(bitmaps, buckets *rowbinary.Column) error {
	bucket, known := buckets.Int64(&w.in)
	if err := w.bitmap.DecodeSpark(bitmaps.Value(&w.in), bucket); err != nil {
		return err
	}
	// Spark gives the group of NULL IDs a NULL bucket, and no bit.
	if !known && w.bitmap.Cardinality() > 0 {
		return buckets.Blame(errors.New("it is NULL or does not fit Int64, but the bitmap has members"))
	}
	return w.bitmap.Encode(w.out, formats.Portable64, formats.UInt64)
}

func (w *worker) serveSplit(blobs, widths *rowbinary.Column) error {
	blob := blobs.Value(&w.in)
	bits, known := widths.Int64(&w.in)
	// During DDL the server calls with each argument's default, which may be NULL.
	if isDefault := len(blob) == 0 && len(widths.Value(&w.in)) == 0; !known && !isDefault {
		return widths.Blame(fmt.Errorf("it is NULL or does not fit Int64; use 0 to %d", formats.MaxSplitBits))
	}
	if err := w.bitmap.DecodeAs(blob, formats.Auto, w.expected(formats.UInt64)); err != nil {
		return err
	}
	return w.bitmap.EncodeSplit(w.out, int(bits))
}
