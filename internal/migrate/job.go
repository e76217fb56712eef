package migrate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/compare"
	"github.com/chroaring/chroaring/internal/migrate/engine"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
	"github.com/chroaring/chroaring/internal/migrate/source"
	"github.com/chroaring/chroaring/internal/report"
)

// job is a source and a target, opened and mapped to each other.
type job struct {
	compare.Comparer
	outcome    *report.Outcome
	progress   *report.Progress
	rejects    chsql.TableName
	cannotDrop string // why --replace must not, for now
	isNew      bool   // the target is yet to be created
}

// open checks all that can be checked without reading rows or changing anything.
func open(ctx context.Context, client *clickhouse.Client, options ImportOptions, outcome *report.Outcome, log io.Writer) (*job, error) {
	j, secrets := &job{outcome: outcome}, new(chsql.Secrets)
	from, err := chsql.ParseEndpoint(options.From, secrets)
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	to, err := chsql.ParseTableName(options.To)
	if err != nil {
		return nil, fmt.Errorf("--to: %w", err)
	}
	if j.Session, err = clickhouse.Open(ctx, client, secrets, options.Settings); err != nil {
		return nil, err
	}
	from.Table, to = j.Session.Qualify(from.Table), j.Session.Qualify(to)
	if outcome.Target = to.String(); options.Rejects != "" {
		if j.rejects, err = chsql.ParseTableName(options.Rejects); err != nil {
			return nil, fmt.Errorf("--rejects: %w", err)
		}
		j.rejects = j.Session.Qualify(j.rejects)
		outcome.RejectsTable = j.rejects.String()
	}
	if from.Table == to || j.rejects == to || j.rejects == from.Table {
		return nil, errors.New("--from, --to and --rejects must be different tables")
	}
	if j.Mapping, err = j.mapColumns(ctx, from, to, options); err != nil {
		return nil, err
	}
	j.OnRead = func(rows uint64) { j.progress.Advance(rows) }
	if j.Hosts, err = cluster.Open(ctx, j.Session, j.Mapping.Target, log); err != nil {
		return nil, err
	}
	j.Readers = j.Hosts.Readers
	if err := acceptSourceTable(ctx, j.Session, j.Mapping.Source.Table, j.Mapping.Target, log); err != nil {
		return nil, err
	} else if err := j.Mapping.Route(j.Hosts.Weights); err != nil {
		return nil, err
	} else if err := engine.Check(ctx, j.Session, log, j.Hosts, j.Mapping.Source.Cluster()); err != nil {
		return nil, err
	}
	return j, j.placeFolders(ctx)
}

func (j *job) mapColumns(ctx context.Context, from chsql.Endpoint, to chsql.TableName, options ImportOptions) (*mapping.Mapping, error) {
	var columns []chsql.Column
	table, err := j.Session.LookUp(ctx, to)
	switch j.isNew = table == nil; {
	case err != nil:
	case !j.isNew:
		columns, err = j.Session.StoredColumns(ctx, table)
	case j.outcome.Command == "verify":
		err = fmt.Errorf("%s does not exist", to)
	case !options.Create:
		err = fmt.Errorf("%s does not exist; pass --create to make it", to)
	}
	if err != nil {
		return nil, err
	}
	src, err := source.Open(ctx, j.Session, source.Options{
		From: from, Where: options.Where, Derived: options.Columns, Bitmaps: options.Bitmaps, Zone: options.Zone, EscapedBy: options.EscapedBy, Target: columns,
	})
	if err == nil && j.isNew {
		table, columns, err = j.design(ctx, to, src, options)
	}
	if err != nil {
		return nil, err
	}
	m, err := mapping.New(src, table, columns, options.Bitmaps, mapping.Reading{Format: options.Format, TrustKeys: options.TrustKeys, SplitBits: options.SplitBits})
	if err == nil && m.Merging.KeepsOne {
		err = j.Session.Require(clickhouse.FinalWithinPartitions)
	}
	return m, err
}

// design returns the table for --create. On a cluster it is a Distributed table
// over NAME_local, which a cut command or the user may have made already.
func (j *job) design(ctx context.Context, to chsql.TableName, src *source.Source, options ImportOptions) (*clickhouse.Table, []chsql.Column, error) {
	name := to
	if options.Cluster != "" {
		name.Table += "_local"
	}
	table, columns, err := mapping.Design(name, src, options.Bitmaps, options.Element, options.PartitionBy)
	if err != nil {
		return nil, nil, err
	}
	if options.SplitBits != nil {
		columns = mapping.AddRange(table, columns)
	}
	engines, err := j.Session.Column(ctx, "SELECT engine FROM system.databases WHERE name = "+chsql.Quote(to.Database))
	if table.DatabaseEngine = strings.Join(engines, ""); options.Cluster != "" || table.DatabaseEngine == "Replicated" {
		table.Engine = "Replicated" + table.Engine
	}
	if err != nil || options.Cluster == "" {
		return table, columns, err
	}
	made, err := j.Session.LookUp(ctx, name)
	if err == nil && made != nil {
		table = made
		columns, err = j.Session.StoredColumns(ctx, made)
	}
	if err != nil {
		return nil, nil, err
	}
	cluster, err := j.Session.ExpandMacros(ctx, options.Cluster)
	return mapping.Distribute(to, cluster, table, options.SplitBits != nil), columns, err
}

func (j *job) placeFolders(ctx context.Context) error {
	rows, err := j.Session.Rows(ctx, j.Mapping.FolderQuery())
	if err != nil {
		return fmt.Errorf("reading the partition folders: %w", err)
	}
	j.Mapping.PlaceFolders(rows)
	return nil
}

func (j *job) printNotes(log io.Writer, options ImportOptions) {
	for _, note := range j.Mapping.Notes() {
		fmt.Fprintln(log, note)
	}
	if element := j.Mapping.Bitmaps[0].Element; options.Create && options.Element != element && options.Element != formats.UInt64 {
		fmt.Fprintf(log, "%s exists with %v members, so --type has no effect. Drop it to start again\n", j.Mapping.Target, element)
	}
}

// entry starts the outcome of a partition, with the sums of some of its shares.
func (j *job) entry(partition mapping.Partition, shares []*compare.Share) report.Partition {
	entry := report.Partition{Label: partition.Label, Values: map[string]*string{}}
	for i, value := range partition.Values {
		entry.Values[chsql.Word(j.Mapping.Target.Partition[i])] = value
	}
	for _, s := range shares {
		entry.Rows, entry.Members, entry.Rejects, entry.Bytes = entry.Rows+s.Rows, entry.Members+s.Members, entry.Rejects+s.Bad, entry.Bytes+s.Bytes
	}
	return entry
}
