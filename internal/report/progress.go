package report

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Progress adds partitions to an outcome as they finish. On a terminal it draws
// a bar over the source's bytes; elsewhere it prints a line for each partition.
type Progress struct {
	outcome *Outcome
	log     io.Writer
	bar     *progressbar.ProgressBar // nil if log is no terminal

	expected int // partitions; a batch can turn out to hold more
	rows     uint64

	// The bar is at doneBytes, plus the share of the batch that steps make.
	doneBytes, batchBytes uint64
	steps, allSteps       uint64
}

// Track starts the display for work on about so many partitions and bytes.
func (o *Outcome) Track(log io.Writer, partitions int, bytes uint64) *Progress {
	p := &Progress{outcome: o, log: log, expected: partitions}
	if file, ok := log.(*os.File); ok && term.IsTerminal(int(file.Fd())) && bytes > 0 {
		p.bar = progressbar.NewOptions64(int64(bytes), progressbar.OptionSetWriter(log), progressbar.OptionShowBytes(true),
			progressbar.OptionShowCount(), progressbar.OptionFullWidth(), progressbar.OptionThrottle(100*time.Millisecond))
		p.draw()
	}
	return p
}

// StartBatch begins work on some bytes, in which the server will read about
// so many rows. The batch holds more partitions than expected, or fewer.
func (p *Progress) StartBatch(bytes, rowsToRead uint64, morePartitions int) {
	p.doneBytes += p.batchBytes
	p.batchBytes, p.steps, p.allSteps, p.expected = bytes, 0, rowsToRead, p.expected+morePartitions
	p.draw()
}

// Advance counts rows that the server has read.
func (p *Progress) Advance(rows uint64) {
	p.steps += rows
	p.draw()
}

// Add records a partition's outcome.
func (p *Progress) Add(partition Partition) {
	p.outcome.Partitions = append(p.outcome.Partitions, partition)
	if !partition.Action.IsFault() && partition.Action != Skipped {
		p.rows += partition.Rows
	}
	if p.bar != nil && partition.Action.IsFault() {
		_ = p.bar.Clear()
	}
	if p.bar == nil || partition.Action.IsFault() {
		fmt.Fprintf(p.log, "[%s] %s\n", p.counts(), partition.line())
	}
	p.draw()
}

// Close ends the display.
func (p *Progress) Close() {
	if p.bar != nil {
		_ = p.bar.Exit()
		fmt.Fprintln(p.log)
	}
}

func (p *Progress) counts() string {
	done := len(p.outcome.Partitions)
	return fmt.Sprintf("%d/%d partitions, %s rows", done, max(done, p.expected), Count(p.rows))
}

func (p *Progress) draw() {
	if p.bar == nil {
		return
	}
	// A full bar stops drawing, and publishing is still to come.
	share := min(0.99, float64(p.steps)/float64(max(p.allSteps, 1)))
	p.bar.Describe(p.counts())
	_ = p.bar.Set64(int64(p.doneBytes) + int64(share*float64(p.batchBytes))) // a terminal that fails must not stop the work
}
