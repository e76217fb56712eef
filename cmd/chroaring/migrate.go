package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/migrate"
)

func importCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "import --from SOURCE --to DB.TABLE --bitmap COLUMN",
		Short: "Load a Hive table's bitmaps into ClickHouse, and verify every member",
		Long: `Load each partition aside, compare its members with the source, and make it
visible whole. Running the command again finishes the job and doubles nothing.
Columns map by name; name=value folders count as columns. Paths are the server's.`,
		Example: `  chroaring import --from "s3('https://bucket.example/tags/*/*', Parquet)" --to cdp.tags --bitmap users --create
  chroaring import --from "file('tags/*/*', HiveText, 'tag String, users String')" --to cdp.tags --bitmap users --where "dt = '2027-01-01'"
  chroaring import --from raw.tags --to cdp.tags --bitmap users --rejects cdp.bad_tags --dry-run > migrate.sql`,
	}
	var options migrate.ImportOptions
	flags := command.Flags()
	flags.StringVar(&options.From, "from", "", "the `source`: a table, or a table function such as file, s3, hdfs or s3Cluster")
	flags.StringVar(&options.To, "to", "", "the target `table`")
	flags.StringArrayVar(&options.Bitmaps, "bitmap", nil, "a `column` that holds bitmaps; repeat for more")
	formatFlag(command, &options.Format, "format", "the blobs' format", nil)
	flags.StringVar(&options.Where, "where", "", "import only the source's rows that meet this SQL `condition`")
	flags.BoolVar(&options.Create, "create", false, "make the target, as an AggregatingMergeTree, if it does not exist")
	elementFlag(command, &options.Element, "the members' type for --create")
	flags.BoolVar(&options.Replace, "replace", false, "drop all other rows of each target partition that the source has rows for")
	flags.BoolVar(&options.Append, "append", false, "add to target partitions that hold other rows")
	flags.StringVar(&options.Rejects, "rejects", "", "put bad rows in this `table`, and load the rest")
	flags.BoolVar(&options.AllowNonAtomic, "allow-non-atomic", false, "go on with a target that is Distributed, replicated or feeds views")
	flags.BoolVar(&options.DryRun, "dry-run", false, "survey the source and print the SQL; change nothing")
	require(command, "from", "to", "bitmap")
	command.MarkFlagsMutuallyExclusive("replace", "append")
	withServer(command, dsnRequired, func(ctx context.Context, client *clickhouse.Client) error {
		return migrate.Import(ctx, client, options, os.Stdout, os.Stderr)
	})
	return command
}
