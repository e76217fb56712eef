package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/compare"
	"github.com/chroaring/chroaring/internal/migrate/source"
	"github.com/chroaring/chroaring/internal/report"
)

// group is folders that fill partitions of the target which no other folder does.
type group = []*source.Folder

// Our choices. Each query lists the source's files, so the number of batches is
// bounded, unless each reads enough to make listing cheap beside it.
const (
	batchBytes     = 4 << 30
	minBatchGroups = 100
	maxBatches     = 20
	// Each query that fails on a memory limit can cost a function one of its workers for good.
	maxMemoryFailures = 3
)

const valueOutOfRange proto.Error = 321

func bytesOf(folders []*source.Folder) (total uint64) {
	for _, file := range source.FilesOf(folders) {
		total += file.Bytes
	}
	return total
}

// groups works from paths alone. If those do not decide the partition, all folders are one group.
func (j *job) groups() []group {
	return list.GroupBy(j.Mapping.Source.Folders, func(f *source.Folder) string {
		return j.Mapping.Placed(f).Partition.Label
	})
}

func batchesOf(groups []group) (batches [][]group) {
	var bytes uint64
	for _, g := range groups {
		if last := len(batches) - 1; last < 0 || bytes >= batchBytes || len(batches[last]) >= max(minBatchGroups, len(groups)/maxBatches) {
			batches, bytes = append(batches, nil), 0
		}
		batches[len(batches)-1], bytes = append(batches[len(batches)-1], g), bytes+bytesOf(g)
	}
	return batches
}

// afterChange marks an error from after a batch began to change the target, when it cannot be tried again.
type afterChange struct{ error }

func (e afterChange) Unwrap() error { return e.error }

// eachBatch surveys the source batch by batch, and hands each to work. A batch
// that fails is halved until only the groups at fault are left out. eachBatch
// itself fails only if the command cannot go on.
func (j *job) eachBatch(ctx context.Context, log io.Writer, work func(context.Context, *compare.Batch) error) error {
	groups := j.groups()
	j.progress = j.outcome.Track(log, len(groups), bytesOf(j.Mapping.Source.Folders))
	defer j.progress.Close()
	// Until --where has matched a row it may be mistyped, and --replace must not clear anything on its word.
	memoryFailures, hasMatched := 0, j.Mapping.Source.RowCondition == ""
	var unmatched [][]group
	for todo := batchesOf(groups); len(todo) > 0; {
		batch, folders := todo[0], slices.Concat(todo[0]...)
		todo = todo[1:]
		b, err := j.Survey(ctx, folders)
		if err == nil && !hasMatched && len(b.Partitions) == 0 {
			unmatched = append(unmatched, batch)
		} else if err == nil {
			hasMatched, todo, unmatched = true, append(todo, unmatched...), nil
			j.progress.StartBatch(bytesOf(folders), 2*rowsOf(b), len(b.Partitions)-len(batch))
			err = work(ctx, b)
		}
		_, isFiles := errors.AsType[*source.FileError](err)
		_, hasChanged := errors.AsType[afterChange](err)
		isMemory := clickhouse.IsOutOfMemory(err)
		if isMemory {
			memoryFailures++
		}
		switch {
		case err == nil:
		case hasChanged || !isFiles && !clickhouse.IsRefusal(err) || clickhouse.IsCode(err, clickhouse.AccessDenied) || j.Hosts.IsShared() && cluster.IsUnavailable(err):
			return err
		case memoryFailures == maxMemoryFailures:
			return fmt.Errorf("%w\nThe import stops here, since more such failures could use up the functions' workers. Raise the limit, or pass --setting max_threads=1", err)
		case len(batch) == 1:
			j.fail(batch[0], err)
		case isMemory:
			todo = append(slices.Collect(slices.Chunk(batch, 1)), todo...)
		default:
			todo = append([][]group{batch[:len(batch)/2], batch[len(batch)/2:]}, todo...)
		}
	}
	if len(unmatched) > 0 && j.outcome.Err() == nil {
		return source.ErrNoMatch
	}
	return nil
}

func rowsOf(b *compare.Batch) (rows uint64) {
	for _, piece := range b.Pieces() {
		rows += piece.Source().Rows
	}
	return rows
}

// fail reports a group that cannot be read, under the name of the folder at fault.
func (j *job) fail(folders group, err error) {
	entry := j.entry(j.Mapping.Placed(folders[0]).Partition, nil)
	if fault, known := errors.AsType[*source.FileError](err); known {
		entry.Label = fault.Folder.Label
	} else if len(folders) == 1 {
		entry.Label = folders[0].Label
	}
	entry.Label, entry.Action, entry.Error = cmp.Or(entry.Label, "the source"), report.Failed, err.Error()
	if clickhouse.IsCode(err, valueOutOfRange) {
		entry.Error += ". The server cannot read that column. Leave it out with --column NAME=NULL, or have Hive or Spark write it with other values"
	}
	j.progress.Add(entry)
}
