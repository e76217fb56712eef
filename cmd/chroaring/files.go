package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/blobfile"
	"github.com/chroaring/chroaring/udf"
)

func sourceFlags(command *cobra.Command) *blobfile.Source {
	source := &blobfile.Source{MaxBlobSize: udf.DefaultMaxBlobSize}
	formatFlag(command, &source.Format, "from", "the format to read", nil)
	sizeFlag(command, &source.MaxBlobSize, "refuse larger blobs")
	return source
}

func orStdin(names []string) []string {
	if len(names) == 0 {
		return []string{blobfile.Stdin}
	}
	return names
}

func convertCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "convert --to FORMAT [FILE]",
		Short: "Convert one bitmap, from a file or stdin to stdout",
		Example: `  chroaring convert --to portable64 hive.bin > portable.bin
  chroaring convert --to clickhouse --type UInt32 hive.bin | base64
  chroaring convert --from clickhouse-swapped --to art64 state.bin > art.bin
  echo AQEAAAA= | chroaring convert --from doris --to legacy64 > legacy.bin`,
		Args: cobra.MaximumNArgs(1),
	}
	source := sourceFlags(command)
	var to formats.Format
	var element formats.Element
	formatFlag(command, &to, "to", "the format to write", formats.Format.Writable)
	elementFlag(command, &element, "the members' type")
	require(command, "to")
	command.RunE = run(func(args []string) error {
		if term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("the output is binary: redirect it to a file, or pipe it to base64")
		}
		return source.Convert(orStdin(args)[0], os.Stdout, os.Stderr, to, element)
	})
	return command
}

func inspectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "inspect [FILE...]",
		Short: "Validate and describe bitmaps, one in each file or on stdin",
		Example: `  chroaring inspect blob.bin
  echo AAUDAAAABAAAAGQAAAC7MwAAkW1dAw== | chroaring inspect --json`,
	}
	source := sourceFlags(command)
	asJSON := command.Flags().Bool("json", false, "print one JSON object for each file")
	command.RunE = run(func(args []string) error { return source.Inspect(orStdin(args), os.Stdout, *asJSON) })
	return command
}
