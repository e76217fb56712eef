package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/chroaring/chroaring/internal/report"
)

// outcomes are those of the commands that have --json, for main to print.
var outcomes = map[*cobra.Command]*report.Outcome{}

// outcomeFlag adds --json, and returns the outcome for the command to fill.
func outcomeFlag(command *cobra.Command) (outcome *report.Outcome, asJSON *bool) {
	outcomes[command] = &report.Outcome{Command: command.Name()}
	return outcomes[command], command.Flags().Bool("json", false, "print the outcome on stdout as one JSON document, also after a failure")
}

// printJSON prints a command's outcome if it was asked for, however early the command failed.
func printJSON(command *cobra.Command, failure error) error {
	if wanted, _ := command.Flags().GetBool("json"); wanted && outcomes[command] != nil {
		return outcomes[command].WriteJSON(os.Stdout, failure)
	}
	return nil
}
