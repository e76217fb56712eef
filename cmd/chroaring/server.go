package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/install"
	"github.com/chroaring/chroaring/internal/version"
	"github.com/chroaring/chroaring/udf"
)

func locationFlags(command *cobra.Command) *install.Location {
	location := new(install.Location)
	command.Flags().StringVar(&location.ConfigDir, "config-dir", "", "the `folder` with the server's config.xml (default "+install.DefaultConfigDir+")")
	command.Flags().StringVar(&location.ScriptsDir, "scripts-dir", "", "the `folder` that is the server's user_scripts_path (default "+install.DefaultScriptsDir+")")
	return location
}

func installCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "install",
		Short: "Put the SQL functions into the ClickHouse server on this machine",
		Long: `Copy this binary and chroaring_function.xml into the server's folders. It is safe
while queries run. With a DSN, also reload the functions and check them.
A setting that you leave out keeps its installed value.`,
		Example: `  sudo chroaring install --dsn clickhouse://localhost
  chroaring install --config-dir /srv/ch/etc --scripts-dir /srv/ch/user_scripts --max-blob-size 8GiB`,
	}
	location := locationFlags(command)
	var settings install.Settings
	sizeFlag(command, &settings.MaxBlobSize, "refuse larger blobs (at first 4GiB)")
	poolSize := command.Flags().Uint("pool-size", 0, "the most workers for each function, or 0 for no limit (at first 0)")
	command.Flags().DurationVar(&settings.Timeout, "timeout", 0, "how long the server waits on a silent worker (at first 2m)")
	command.Flags().StringVar(&settings.ServerVersion, "clickhouse-version", "", "the server's `version`; needed before 24.8 if there is no DSN")
	withSession(command, dsnOptional, func(ctx context.Context, session *clickhouse.Session) error {
		if command.Flags().Changed("pool-size") {
			settings.PoolSize = poolSize
		}
		return install.Install(ctx, *location, settings, session, os.Stdout)
	})
	return command
}

func uninstallCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the SQL functions from the server on this machine",
		Long: `Remove the binary and the XML. Stored bitmaps do not need them. With a DSN, first
make sure that no table's definition calls the functions, and reload afterwards.`,
		Example: "  sudo chroaring uninstall --dsn clickhouse://localhost",
	}
	location := locationFlags(command)
	force := command.Flags().Bool("force", false, "go on even if tables call the functions")
	withSession(command, dsnOptional, func(ctx context.Context, session *clickhouse.Session) error {
		return install.Uninstall(ctx, *location, *force, session, os.Stdout)
	})
	return command
}

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check",
		Short: "Convert known blobs on a server, and say how to mend what fails",
		Example: `  chroaring check --dsn clickhouse://localhost
  chroaring check --dsn clickhouse://node1 --cluster analytics`,
	}
	cluster := command.Flags().String("cluster", "", "check every node of the cluster with this `name`")
	withSession(command, dsnRequired, func(ctx context.Context, session *clickhouse.Session) error {
		return install.Check(ctx, session, *cluster, os.Stdout)
	})
	return command
}

func udfCommand() *cobra.Command {
	options := udf.Options{MaxBlobSize: udf.DefaultMaxBlobSize, Version: version.String()}
	command := &cobra.Command{
		Use:   "udf FUNCTION",
		Short: "Serve one SQL function on stdin and stdout (ClickHouse starts this)",
		Args:  cobra.ExactArgs(1),
		Run:   func(_ *cobra.Command, args []string) { os.Exit(udf.Main(args[0], options)) },
	}
	sizeFlag(command, &options.MaxBlobSize, "refuse larger blobs")
	command.Flags().BoolVar(&options.LendPages, "lend-pages", false, "write faster; only if ClickHouse reads stdout with no program in between")
	return command
}
