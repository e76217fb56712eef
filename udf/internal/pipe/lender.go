package pipe

import (
	"os"

	"github.com/chroaring/chroaring/internal/pages"
)

// Our choices.
const (
	loanBytes = 256 << 10
	ringBytes = busyPipeBytes + loanBytes
)

// Lender is a buffered writer that lends its buffer's pages to a pipe. A plain
// write makes the kernel allocate, charge and free a page for every 4 KiB, which
// costs several times the copy.
//
// The pipe's reader sees a lent byte as it is when read. So the buffer is a ring,
// and no part is filled again until the pipe says that it has been read. That is
// enough only if the reader copies, as ClickHouse does (ShellCommandSource.cpp);
// one that splices the pages on would hold them for longer.
//
// The zero value takes no writes, but its other methods work.
type Lender struct {
	pipe *os.File
	ring []byte // outside the Go heap, which would reuse it

	start, end int  // ring[start:end] waits to be lent
	lent       int  // how much before start may still be in the pipe
	refused    bool // the stream is no pipe, or the system does not lend
}

// NewLender returns a Lender to pipe, which must be closed.
func NewLender(pipe *os.File) Lender { return Lender{pipe: pipe} }

// Release gives back the memory of a flushed Lender, until it is next written to.
func (l *Lender) Release() { pages.Drop(l.ring) }

// Close frees the ring. It neither flushes nor closes the pipe.
func (l *Lender) Close() { pages.Unmap(l.ring) }

func (l *Lender) Write(p []byte) (written int, err error) {
	if l.ring == nil {
		l.ring, err = pages.Map(ringBytes)
	}
	for written < len(p) && err == nil {
		size := min(len(p)-written, loanBytes-l.end%loanBytes)
		if !l.hasRoom(size) {
			if err := l.Flush(); err != nil {
				return written, err
			}
			rest, err := l.pipe.Write(p[written:])
			return written + rest, err
		}
		l.end += copy(l.ring[l.end:], p[written:written+size])
		if written += size; l.end%loanBytes == 0 {
			err = l.Flush()
		}
	}
	return written, err
}

// hasRoom reports whether the next size bytes of the ring are free to be filled.
func (l *Lender) hasRoom(size int) bool {
	allowed := len(l.ring) - (l.end - l.start) - size
	if l.lent > allowed && !l.refused {
		// Bytes that were plainly written count too, which errs on the safe side.
		unread, err := unreadBytes(l.pipe)
		l.lent, l.refused = min(l.lent, unread), err != nil
	}
	return l.lent <= allowed && !l.refused
}

// Flush hands the pipe all that was written.
func (l *Lender) Flush() error {
	waiting := l.ring[l.start:l.end]
	l.lent += len(waiting)
	if l.end == len(l.ring) {
		l.end = 0
	}
	l.start = l.end
	for len(waiting) > 0 && !l.refused {
		taken, err := lendPages(l.pipe, waiting)
		waiting, l.refused = waiting[taken:], err != nil
	}
	if len(waiting) == 0 {
		return nil
	}
	_, err := l.pipe.Write(waiting)
	return err
}
