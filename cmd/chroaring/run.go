package main

import "github.com/spf13/cobra"

// runError is a failure of the work, as opposed to the command line.
type runError struct{ error }

func (e runError) Unwrap() error { return e.error }

func run(work func(args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		if err := work(args); err != nil {
			return runError{err}
		}
		return nil
	}
}
