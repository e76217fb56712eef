package udf

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/pages"
)

// DefaultMaxBlobSize allows for the hex of the largest array that Java can hold.
const DefaultMaxBlobSize = 4 << 30

// Options configure a worker. The zero value works.
type Options struct {
	MaxBlobSize uint64 // defaults to DefaultMaxBlobSize
	Version     string // what chroaringVersion returns

	// LendPages speeds up output to a pipe whose reader copies from it, as
	// ClickHouse does. One that passes the pages on with splice gets wrong bytes.
	LendPages bool
}

// worker speaks ClickHouse's side of an executable_pool function with
// send_chunk_header, in RowBinaryWithNamesAndTypes. Each chunk is
//
//	in:   the row count in decimal, \n, a header of names and types, the rows
//	out:  a header, then exactly one row for each that came in
type worker struct {
	function Function
	version  string
	in       input
	out      *formats.Writer
	lender   lender // behind out, with LendPages
	header   []byte
	columns  []column

	bitmap  *formats.Bitmap
	format  setting[formats.Format]
	element setting[formats.Element]
	row     []byte // a report on its way out
}

// Serve answers chunks for the named function until in ends. If it returns an
// error, what it wrote ends on a row boundary.
func Serve(name string, in io.Reader, out io.Writer, options Options) error {
	functions := Functions()
	index := slices.IndexFunc(functions, func(f Function) bool { return f.Name == name })
	if index < 0 {
		return fmt.Errorf("chroaring %s has no function %q; run chroaring install again", options.Version, name)
	}
	w := newWorker(functions[index], in, out, options)
	defer w.close()
	idle := newIdleWatch(w, in, out)
	defer idle.stop()
	for {
		w.in.row = w.in.at
		if err := w.in.need(1); errors.Is(err, errCutOff) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		idle.wake()
		if err := cmp.Or(w.serveChunk(), w.flush()); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		idle.rest()
	}
}

func newWorker(function Function, in io.Reader, out io.Writer, options Options) *worker {
	w := &worker{function: function, version: options.Version, in: input{source: in}, bitmap: new(formats.Bitmap)}
	if pipe, ok := out.(*os.File); ok && options.LendPages {
		w.lender.pipe, out = pipe, &w.lender
	}
	w.out = formats.NewWriter(out)
	w.header = appendString(appendString([]byte{1}, "result"), function.Returns)
	for range function.Arguments {
		w.columns = append(w.columns, column{limit: maxText, admit: admitText})
	}
	w.columns[0].limit, w.columns[0].admit = cmp.Or(options.MaxBlobSize, DefaultMaxBlobSize), admitBlob
	w.format.parse, w.element.parse = formats.ParseFormat, formats.ParseElement
	if function.job == toRoaring {
		w.columns[0].admit, w.out.LengthPrefix = admitBitmap, true
		w.format.parse = func(name string) (formats.Format, error) {
			return formats.ParseFormatAmong(name, formats.Format.Exportable)
		}
	}
	return w
}

func (w *worker) flush() error { return cmp.Or(w.out.Flush(), w.lender.Flush()) }

func (w *worker) close() {
	pages.Unmap(w.in.buffer)
	pages.Unmap(w.lender.ring)
}

func (w *worker) serveChunk() error {
	rows, err := w.readRowCount()
	// The server reads nothing for an empty chunk, so a header would be left
	// for the next query. It needs one before an error, or it reports only
	// that the header is missing.
	if rows > 0 || err != nil {
		_, _ = w.out.Write(w.header) // Flush returns any error
	}
	if err == nil {
		err = w.readHeader()
	}
	for ; rows > 0 && err == nil; rows-- {
		err = w.serveRow()
	}
	return err
}

func (w *worker) readRowCount() (rows uint64, err error) {
	for digits := 0; ; digits++ {
		b, err := w.in.readByte()
		switch {
		case err != nil:
			return 0, err
		case b == '\n' && digits > 0:
			return rows, nil
		case b < '0' || b > '9' || digits == 18:
			return 0, errors.New("a chunk must start with its row count; the function's XML needs send_chunk_header")
		}
		rows = 10*rows + uint64(b-'0')
	}
}

func (w *worker) readHeader() error {
	count, err := w.in.readUvarint()
	if err != nil {
		return err
	}
	if count != uint64(len(w.columns)) {
		return fmt.Errorf("got %d arguments in place of %d; run chroaring install again", count, len(w.columns))
	}
	for range w.columns {
		if _, err := w.in.readText(); err != nil {
			return err
		}
	}
	for i := range w.columns {
		name, err := w.in.readText()
		if err == nil {
			err = w.columns[i].declare(name)
		}
		if err != nil {
			return w.inArgument(i, err)
		}
	}
	return nil
}

func (w *worker) inArgument(i int, err error) error {
	return fmt.Errorf("argument %s: %w", w.function.Arguments[i].Name, err)
}

func (w *worker) serveRow() error {
	in := &w.in
	in.row = in.at
	var refusal error
	for i := range w.columns {
		if err := w.columns[i].read(in); err != nil {
			if tooLarge, ok := errors.AsType[tooLargeError](err); ok && i > 0 {
				err = fmt.Errorf("a name of %d bytes is too long; are the arguments in the right order?", tooLarge.size)
			} else if ok && w.function.job.reportsErrors() {
				refusal, err = err, in.discard(tooLarge.size)
			}
			if err != nil {
				return w.inArgument(i, err)
			}
		}
	}
	if len(w.columns) > 1 {
		if err := w.format.update(w.columns[1].value(in)); err != nil {
			return err
		}
	}
	blob := w.columns[0].value(in)
	switch w.function.job {
	case fromRoaring:
		return w.convert(blob, w.format.value, formats.ClickHouse, w.function.element)
	case toRoaring:
		return w.convert(blob, formats.ClickHouse, w.format.value, w.columns[0].element)
	case inspect:
		return w.inspect(blob, refusal)
	case digest:
		return w.digest(blob, refusal)
	default:
		return w.report(appendString(w.row[:0], w.version))
	}
}

func (w *worker) convert(blob []byte, from, to formats.Format, element formats.Element) error {
	if err := w.bitmap.Decode(blob, from); err != nil {
		return err
	}
	return w.bitmap.Encode(w.out, to, element)
}

// setting is an argument that names something. It comes with each row, but is
// parsed only when it changes.
type setting[T any] struct {
	parse func(string) (T, error)
	name  string
	value T
}

func (s *setting[T]) update(name []byte) (err error) {
	if string(name) != s.name || s.name == "" {
		s.name = string(name)
		s.value, err = s.parse(s.name)
	}
	return err
}

func appendString(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}
