package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Count writes a number with commas.
func Count(n uint64) string { return humanize.Comma(int64(n)) }

func partitions(n int) string { return english.Plural(n, "partition", "") }

// line says what became of the partition.
func (p Partition) line() string {
	text := Count(p.Rows) + " rows, " + humanize.Bytes(p.Bytes)
	switch {
	case p.Action.IsFault():
		text = strings.ToUpper(string(p.Action)) + ": " + p.Error
	case p.Action == Skipped:
		text = "already there"
	case p.Action != Loaded:
		text += ", " + string(p.Action)
	}
	if len(p.AlreadyOn) > 0 {
		text += "; already on " + english.PluralWord(len(p.AlreadyOn), "shard", "") + " " + strings.Trim(fmt.Sprint(p.AlreadyOn), "[]")
	}
	if p.Misplaced {
		text += ". Some older rows are on another shard than the key gives them; --replace moves them"
	}
	if len(p.Keys) > 0 {
		text += ". Keys that differ: " + strings.Join(p.Keys, "; ")
	}
	return p.Label + ": " + strings.Join(strings.Fields(text), " ")
}

// Err returns an error if any partition failed or differs.
func (o *Outcome) Err() error {
	var faults []string
	for _, action := range []Action{Failed, Missing, Extra, Different} {
		if n := o.Sum(action).Partitions; n > 0 {
			faults = append(faults, partitions(n)+" "+string(action))
		}
	}
	for _, p := range o.Partitions {
		if p.Action.IsFault() && o.DryRun { // the lines about them are in the script
			return fmt.Errorf("the script leaves out %s, such as %s", partitions(o.Sum(Failed).Partitions), p.line())
		} else if p.Action.IsFault() {
			return fmt.Errorf("%s; see above", strings.Join(faults, ", "))
		}
	}
	return nil
}

// WriteDown names the replicas that the command had to do without.
func (o *Outcome) WriteDown(out io.Writer) {
	consequence := "It catches up by itself when it is back"
	if o.Command == "verify" {
		consequence = "It was not compared"
	} else if o.Command == "export" {
		consequence = "Its rows were read from another"
	}
	for _, replica := range o.Down {
		fmt.Fprintf(out, "Down: %s. %s.\n", replica, consequence)
	}
}

// WriteSummary prints the last lines of an import or a verify that ends with the given error.
func (o *Outcome) WriteSummary(out io.Writer, took time.Duration, failure error) {
	done, skipped := o.Sum(Loaded, Replaced, Appended, Equal), o.Sum(Skipped)
	figures := fmt.Sprintf("%s rows, %s members, %s of blobs.\n", Count(done.Rows), Count(done.Members), humanize.Bytes(done.Bytes))
	took = took.Round(10 * time.Millisecond)
	switch {
	case failure != nil && done.Partitions == 0:
	case o.DryRun:
		fmt.Fprintf(out, "This script would import %s into %s: %s", partitions(done.Partitions), o.Target, figures)
	case o.Command == "verify" && failure != nil:
		fmt.Fprintf(out, "Equal in only %s of %s: %s", partitions(done.Partitions), o.Target, figures)
	case o.Command == "verify":
		fmt.Fprintf(out, "Verified %s of %s in %v, all equal to the source: %s", partitions(done.Partitions), o.Target, took, figures)
	case failure != nil:
		fmt.Fprintf(out, "The import is not complete. It loaded only %s into %s: %s", partitions(done.Partitions), o.Target, figures)
	default:
		fmt.Fprintf(out, "Imported and verified %s into %s in %v: %s", partitions(done.Partitions), o.Target, took, figures)
	}
	if skipped.Partitions > 0 {
		fmt.Fprintf(out, "Already there: %s.\n", partitions(skipped.Partitions))
	}
	if rejects := english.Plural(int(done.Rejects+skipped.Rejects), "row", ""); done.Rejects+skipped.Rejects > 0 && o.RejectsTable != "" {
		fmt.Fprintf(out, "Rejected: %s, in %s.\n", rejects, o.RejectsTable)
	} else if done.Rejects > 0 {
		fmt.Fprintf(out, "Not compared, since their bitmaps are bad: %s.\n", rejects)
	}
}
