// Package export writes a table's bitmaps as files for Hive. It only drives SQL:
// every row stays inside the server.
package export

import (
	"context"
	"fmt"
	"io"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/report"
)

// Options are the flags of chroaring export.
type Options struct {
	From, To, Where string
	Format          formats.Format
	PartitionBy     []string
	JoinRanges      bool
	Overwrite       bool
	TimeZone        string
	Settings        clickhouse.Settings
}

// Run exports a table. It records each partition and the DDL in outcome, and tells
// its progress to log. No file is touched until every row is known to fit.
func Run(ctx context.Context, client *clickhouse.Client, options Options, outcome *report.Outcome, log io.Writer) error {
	secrets := new(chsql.Secrets)
	from, err := chsql.ParseEndpoint(options.From, secrets)
	if err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	to, err := parseDestination(options.To, len(options.PartitionBy), secrets)
	if err != nil {
		return err
	}
	outcome.Target = to.String()
	session, err := clickhouse.Open(ctx, client, secrets, options.Settings)
	if err != nil {
		return err
	}
	if err := session.Require(readSettings()); err != nil {
		return err
	}
	source, err := openSource(ctx, session, from, options.Where, log)
	if err == nil && options.JoinRanges {
		source, err = joinRanges(ctx, session, from, source)
	}
	if err != nil {
		return err
	}
	zones, err := resolveZones(ctx, session, options.TimeZone)
	if err != nil {
		return err
	}
	layout, err := layOut(source.columns, options.PartitionBy, encoding{options.Format, to.format, zones}, log)
	if err != nil {
		return err
	}
	table := layout.hiveTable(source.name, to.format)
	if err := session.Require(writeSettings(table, options.Overwrite)); err != nil {
		return err
	}

	partitions, err := survey(ctx, session, source, layout)
	if err != nil {
		return err
	}
	if err := (writer{session, source, layout, to, options.Overwrite}).writeAll(ctx, partitions, outcome, log); err != nil {
		return err
	}

	folder, err := inspectFolder(ctx, session, to, partitions)
	if err != nil {
		return err
	}
	if len(partitions) > 0 {
		outcome.DDL = table.DDL(folder.location, folder.partitionPaths)
	}
	outcome.Stale = folder.others
	outcome.Down = source.hosts.Down()
	outcome.WriteDown(log)
	writeSummary(log, outcome, options.Format)
	return nil
}
