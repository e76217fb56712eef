package udf

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/chroaring/chroaring/internal/pages"
	"github.com/chroaring/chroaring/udf/internal/pipe"
	"github.com/chroaring/chroaring/udf/internal/rowbinary"
)

// DefaultMaxBlobSize allows for the hex of the largest array that Java can hold.
const DefaultMaxBlobSize = 4 << 30

// maxKeptInput is our choice.
const maxKeptInput = 64 << 20

// Options configure a worker. The zero value works.
type Options struct {
	MaxBlobSize uint64 // defaults to DefaultMaxBlobSize
	Version     string // what chroaringVersion returns

	// LendPages speeds up output to a pipe whose reader copies from it, as
	// ClickHouse does. One that passes the pages on with splice gets wrong bytes.
	LendPages bool
}

// Serve answers chunks for the named function until in ends. If it returns an
// error, what it wrote ends on a row boundary.
func Serve(name string, in io.Reader, out io.Writer, options Options) error {
	functions := Functions()
	index := slices.IndexFunc(functions, func(f Function) bool { return f.Name == name })
	if index < 0 {
		return fmt.Errorf("chroaring %s has no function %q; run chroaring install again", options.Version, name)
	}
	if err := serveChunks(functions[index], in, out, options); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func serveChunks(function Function, in io.Reader, out io.Writer, options Options) error {
	var lender pipe.Lender
	defer lender.Close()
	sink := out
	if file, ok := out.(*os.File); ok && options.LendPages {
		lender, sink = pipe.NewLender(file), &lender
	}
	reader := rowbinary.NewReader(in, rowbinary.Memory{Map: pages.Map, Unmap: pages.Unmap})
	w := newWorker(function, reader, sink, cmp.Or(options.MaxBlobSize, DefaultMaxBlobSize), options.Version)
	defer w.in.Close()
	idle := pipe.NewIdleWatch(func() {
		lender.Release()
		w.dropBuffers()
	}, in, out)
	defer idle.Stop()

	for {
		if more, err := w.in.AwaitChunk(); !more {
			return err
		}
		idle.Wake()
		if err := cmp.Or(w.serveChunk(), w.out.Flush(), lender.Flush()); err != nil {
			return err
		}
		// A server waits for each answer, so input is left only if fed from a file.
		if w.in.Drained() {
			idle.Rest(w.in.Spare())
		}
		// A stream of small queries must not keep a huge blob's memory.
		if w.in.LargestRow() > maxKeptInput {
			idle.Release()
		}
	}
}
