package main

import (
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/chroaring/chroaring/formats"
)

// parsed is a flag that one of our parse functions reads.
type parsed[T any] struct {
	target *T
	parse  func(string) (T, error)
	kind   string
	text   string
}

func (p *parsed[T]) String() string { return p.text }
func (p *parsed[T]) Type() string   { return p.kind }

func (p *parsed[T]) Set(text string) (err error) {
	p.text = text
	*p.target, err = p.parse(text)
	return err
}

func complete(command *cobra.Command, flag string, choices []string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

func require(command *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(command.MarkFlagRequired(flag))
	}
}

func formatFlag(command *cobra.Command, target *formats.Format, name, usage string, keep func(formats.Format) bool) {
	flag := &parsed[formats.Format]{target: target, kind: "format", parse: func(text string) (formats.Format, error) {
		return formats.ParseFormatAmong(text, keep)
	}}
	if keep == nil {
		flag.text = target.String()
	}
	command.Flags().Var(flag, name, usage+": "+strings.Join(formats.Names(keep), ", "))
	complete(command, name, formats.Names(keep))
}

func elementFlag(command *cobra.Command, target *formats.Element, usage string) {
	var names []string
	for _, element := range formats.Elements() {
		names = append(names, element.String())
	}
	command.Flags().Var(&parsed[formats.Element]{target, formats.ParseElement, "type", target.String()}, "type", usage+": UInt8 to UInt64, or Int8 to Int64")
	complete(command, "type", names)
}

func sizeFlag(command *cobra.Command, target *uint64, usage string) {
	flag := &parsed[uint64]{target: target, parse: humanize.ParseBytes, kind: "size"}
	if *target != 0 {
		flag.text = humanize.IBytes(*target)
	}
	command.Flags().Var(flag, "max-blob-size", usage)
}
