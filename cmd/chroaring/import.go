package main

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/migrate"
)

// comparisonFlags adds the flags that say what the source is, and how it maps to the target.
func comparisonFlags(command *cobra.Command, options *migrate.Options, maxRejectsUsage string) {
	flags := command.Flags()
	flags.StringVar(&options.From, "from", "", "the `source`: a table, or a table function such as file, s3, hdfs or s3Cluster")
	flags.StringVar(&options.To, "to", "", "the target `table`")
	flags.StringArrayVar(&options.Bitmaps, "bitmap", nil, "a `column` that holds blobs, arrays of IDs or bitmap states; repeat for more")
	formatFlag(command, &options.Format, "format", "the blobs' format", nil)
	flags.BoolVar(&options.TrustKeys, "trust-keys", false, "take states and Doris values as they read, even if their bucket keys look byte-swapped")
	flags.StringVar(&options.Where, "where", "", "take only the source's rows that meet this SQL `condition`")
	flags.Func("column", "fill a column with SQL over the source's columns, as `TARGET=EXPRESSION`; repeat for more", func(text string) error {
		column, err := migrate.ParseDerivation(text)
		options.Columns = append(options.Columns, column)
		return err
	})
	flags.StringVar(&options.Zone, "time-zone", "", "the `zone` of the times in ORC and text files (default: the target column's)")
	flags.Var(&parsed[string]{target: &options.EscapedBy, parse: migrate.ParseEscape, kind: "character"}, "escaped-by", "the text table's ESCAPED BY")
	flags.Var(&parsed[*migrate.RejectLimit]{target: &options.MaxRejects, parse: migrate.ParseRejectLimit, kind: "N|P%"}, "max-rejects", maxRejectsUsage)
	flags.Var(&parsed[*int]{target: &options.SplitBits, parse: migrate.ParseSplitBits, kind: "N"}, "split-bits", "cut each set into a row for each member >> N, which goes into the target's column range")
	options.Settings = settingsFlag(command)
	require(command, "from", "to", "bitmap")
}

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
	comparisonFlags(command, &options.Options, "with --rejects, fail a partition that has more bad rows (default: only if all of a folder's are bad)")
	flags := command.Flags()
	flags.BoolVar(&options.Create, "create", false, "make the target, as an AggregatingMergeTree, if it does not exist")
	elementFlag(command, &options.Element, "the members' type for --create")
	flags.StringVar(&options.PartitionBy, "partition-by", "", "the partition key for --create, as an SQL `expression` (default: the source's folders)")
	flags.StringVar(&options.Cluster, "cluster", "", "with --create, make replicated tables on the cluster with this `name`, and the target as a Distributed table over them")
	replace := flags.Bool("replace", false, "drop the target's rows that the source's folders and --where name, and load the source's in their place")
	appends := flags.Bool("append", false, "add to rows that the target has for the same folders")
	flags.StringVar(&options.Rejects, "rejects", "", "put bad rows in this `table`, and load the rest")
	flags.BoolVar(&options.AllowNonAtomic, "allow-non-atomic", false, "go on with a target that feeds materialized views")
	flags.BoolVar(&options.DryRun, "dry-run", false, "survey the source and print the SQL; change nothing")
	outcome, asJSON := outcomeFlag(command)
	command.MarkFlagsMutuallyExclusive("replace", "append")
	command.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case options.MaxRejects != nil && options.Rejects == "":
			return errors.New("--max-rejects needs --rejects, to say where the bad rows go")
		case options.PartitionBy != "" && !options.Create:
			return errors.New("--partition-by needs --create")
		case options.Cluster != "" && !options.Create:
			return errors.New("--cluster needs --create; a Distributed table names its cluster itself")
		}
		return nil
	}
	withServer(command, dsnRequired, func(ctx context.Context, client *clickhouse.Client) error {
		if *replace {
			options.Mode = migrate.Replace
		} else if *appends {
			options.Mode = migrate.Append
		}
		out, start := textOutput(*asJSON), time.Now()
		outcome.DryRun = options.DryRun
		err := migrate.Import(ctx, client, options, outcome, out, os.Stderr)
		if options.DryRun {
			out = migrate.Comments{Writer: out}
		}
		outcome.WriteDown(os.Stderr)
		outcome.WriteSummary(out, time.Since(start), err)
		return err
	})
	return command
}

func verifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "verify --from SOURCE --to DB.TABLE --bitmap COLUMN",
		Short: "Compare a table with its source, member by member, and change nothing",
		Long: `Name each partition that is missing, extra or different, with a few of its keys.
Give it the flags that import had. The exit code is 0 only if all is equal.`,
		Example: `  chroaring verify --from "file('tags/*/*', Parquet)" --to cdp.tags --bitmap users`,
	}
	var options migrate.Options
	comparisonFlags(command, &options, "leave up to so many bad rows of a partition out of the comparison")
	outcome, asJSON := outcomeFlag(command)
	withServer(command, dsnRequired, func(ctx context.Context, client *clickhouse.Client) error {
		start := time.Now()
		err := migrate.Verify(ctx, client, options, outcome, os.Stderr)
		outcome.WriteDown(os.Stderr)
		outcome.WriteSummary(textOutput(*asJSON), time.Since(start), err)
		return err
	})
	return command
}

// textOutput leaves stdout to the JSON document, if there is to be one.
func textOutput(asJSON bool) io.Writer {
	if asJSON {
		return os.Stderr
	}
	return os.Stdout
}
