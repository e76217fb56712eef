package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/report"
)

// writer writes the surveyed partitions, and reads each back.
type writer struct {
	session   *clickhouse.Session
	source    source
	layout    *layout
	to        destination
	overwrite bool
}

// writeAll stops at the first failure: the next file would most likely fail too,
// and under --overwrite it would take a good file with it.
func (w writer) writeAll(ctx context.Context, partitions []partition, outcome *report.Outcome, log io.Writer) error {
	progress := outcome.Track(log, len(partitions), 0)
	defer progress.Close()
	failure := w.refuse(ctx, partitions)
	for _, p := range partitions {
		result := w.resultOf(p)
		if failure != nil {
			result.Error = cmp.Or(w.faultOf(p), "not written")
			outcome.Partitions = append(outcome.Partitions, result)
			continue
		}
		if result.Bytes, failure = w.write(ctx, p); failure != nil {
			result.Error = failure.Error()
			outcome.Partitions = append(outcome.Partitions, result)
			continue
		}
		result.Action = report.Exported
		progress.Add(result)
	}
	return failure
}

func (w writer) resultOf(p partition) report.Partition {
	values := map[string]*string{}
	for _, folder := range p.folders {
		if values[folder.Name] = nil; folder.Value != "" {
			values[folder.Name] = &folder.Value
		}
	}
	return report.Partition{Label: w.to.fileOf(p), Values: values, Action: report.Failed, Rows: p.content.rows, Members: p.content.members}
}

func (w writer) faultOf(p partition) string {
	if err := w.to.checkFolders(p); err != nil {
		return err.Error()
	}
	return p.fault
}

const faultsShown = 5

// refuse returns the reason, if there is one, not to touch any file.
func (w writer) refuse(ctx context.Context, partitions []partition) error {
	faulty := list.Filter(partitions, func(p partition) bool { return w.faultOf(p) != "" })
	if len(faulty) > 0 {
		faults := list.Map(faulty, func(p partition) string { return w.to.fileOf(p) + ": " + w.faultOf(p) })
		return errors.New("nothing was written, since some rows would not reach Hive as they are:\n" + strings.Join(firstFew(faults, faultsShown), "\n"))
	}
	if w.overwrite {
		return nil
	}
	return refuseExisting(ctx, w.session, w.to, partitions)
}

// write returns the size of the blobs.
func (w writer) write(ctx context.Context, p partition) (uint64, error) {
	name := w.to.fileOf(p)
	file := w.to.set.At(w.to.locationOf(p), string(w.to.format), w.layout.structure(w.to.format))
	err := w.session.Change(ctx, fmt.Sprintf("INSERT INTO FUNCTION %s SELECT %s FROM %s", file, chsql.Commas(w.layout.written), w.source.rows(p.condition)))
	if err != nil {
		return 0, withAdvice(ctx, err, name+" may be incomplete")
	}
	rows, err := w.session.Rows(ctx, w.readBackSQL(file))
	if err != nil {
		return 0, withAdvice(ctx, err, name+" was written, but could not be read back")
	}
	if found := parseFingerprint(rows[0]); found != p.content {
		return 0, fmt.Errorf("%s differs from the source, so do not use it: it has %v, and the source had %v. "+
			"The source must give the same rows each time that it is read; if it is being written to, choose rows at rest with --where", name, found, p.content)
	}
	return clickhouse.Number(rows[0][fingerprintCells]), nil
}

func (w writer) readBackSQL(file chsql.Call) string {
	inFile := func(c chsql.Column) string { return chsql.Name(w.to.format.ColumnName(c.Name)) }
	perRow, sums := fingerprintSQL(
		list.Map(w.layout.sides, func(c sideColumn) string { return c.restored(inFile(c.Column)) }),
		list.Map(w.layout.bitmaps, func(c bitmapColumn) string { return c.blobDigest(inFile(c.Column)) }))
	sizes := list.Map(w.layout.bitmaps, func(c bitmapColumn) string { return "length(" + inFile(c.Column) + ")" })
	return fmt.Sprintf("SELECT %s, sum(__bytes) FROM (SELECT %s, %s AS __bytes FROM %s)", sums, perRow, strings.Join(sizes, " + "), file)
}

// withAdvice advises a rerun only if the query was cut short. A server that
// refused it would refuse it again.
func withAdvice(ctx context.Context, err error, consequence string) error {
	if clickhouse.IsLost(err) || ctx.Err() != nil {
		consequence += ". Run the command again with --overwrite"
	}
	return fmt.Errorf("%w\n%s", err, consequence)
}
