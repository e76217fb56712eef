package main

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/migrate/export"
)

func exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export --from DB.TABLE --to TABLE_FUNCTION --format FORMAT",
		Short: "Write a table's bitmaps to Parquet or ORC for Hive, and print its DDL",
		Long: `Check that every row fits Hive, write the files, and read each back to compare it
with the table. The DDL that declares the files goes to stdout. Paths are the server's.`,
		Example: `  chroaring export --from cdp.audiences --to "file('out/audiences.parquet', Parquet)" --format legacy64
  chroaring export --from cdp.tags --to "s3('https://bucket.example/tags/', ORC)" --format legacy64 --partition-by dt`,
	}
	options := export.Options{Settings: settingsFlag(command)}
	flags := command.Flags()
	flags.StringVar(&options.From, "from", "", "the `source`: a table, or view(SELECT ...)")
	flags.StringVar(&options.To, "to", "", "the `destination`: file, s3 or hdfs, with Parquet or ORC")
	formatFlag(command, &options.Format, "format", "the blobs' format (Java reads legacy64 by default)", formats.Format.Exportable)
	flags.StringVar(&options.Where, "where", "", "export only the rows that meet this SQL `condition`")
	flags.StringArrayVar(&options.PartitionBy, "partition-by", nil, "write a name=value folder for each value of this `column`; repeat for more")
	flags.BoolVar(&options.JoinRanges, "join-ranges", false, "unite the rows that differ only in the column range, and leave that column out")
	flags.BoolVar(&options.Overwrite, "overwrite", false, "replace files that exist")
	flags.StringVar(&options.TimeZone, "time-zone", "", "write times in ORC and in folders as this `zone`'s clocks show them (default: the column's zone)")
	require(command, "from", "to", "format")
	outcome, asJSON := outcomeFlag(command)
	withServer(command, dsnRequired, func(ctx context.Context, client *clickhouse.Client) error {
		err := export.Run(ctx, client, options, outcome, os.Stderr)
		if err == nil && !*asJSON {
			_, err = io.WriteString(os.Stdout, outcome.DDL)
		}
		return err
	})
	return command
}
