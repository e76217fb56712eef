// Command chroaring moves Roaring bitmaps between Hive or Spark and ClickHouse.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chroaring/chroaring/internal/version"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() {
	root := &cobra.Command{
		Use:   "chroaring",
		Short: "Move Roaring bitmaps between Hive or Spark and ClickHouse",
		Example: `  sudo chroaring install --dsn clickhouse://localhost
  chroaring import --from "file('tags/*/*', Parquet)" --to cdp.tags --bitmap users --create
  chroaring inspect blob.bin`,
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(installCommand(), uninstallCommand(), checkCommand(), importCommand(), verifyCommand(), exportCommand(), convertCommand(), inspectCommand(), udfCommand())

	// -dsn=... would be quoted back whole, password and all.
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if message, _, quoted := strings.Cut(err.Error(), " in -"); quoted {
			return errors.New(message)
		}
		return err
	})

	command, err := root.ExecuteC()
	if printErr := printJSON(command, err); err == nil && printErr != nil {
		err = runError{printErr}
	}
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "chroaring:", err)
	switch _, ran := errors.AsType[runError](err); {
	case errors.Is(err, context.Canceled):
		os.Exit(exitInterrupted)
	case ran:
		os.Exit(exitFailure)
	default:
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", command.CommandPath())
		os.Exit(exitUsage)
	}
}
