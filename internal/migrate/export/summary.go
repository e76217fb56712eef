package export

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/report"
)

const staleShown = 20

func writeSummary(log io.Writer, outcome *report.Outcome, format formats.Format) {
	total := outcome.Sum(report.Exported)
	if total.Partitions == 0 {
		fmt.Fprintln(log, "The source has no rows to export, so no file was written.")
	} else {
		fmt.Fprintf(log, "Exported and verified %s rows and %s members as %v, in %s.\n",
			report.Count(total.Rows), report.Count(total.Members), format, english.Plural(total.Partitions, "file", ""))
	}
	if len(outcome.Stale) > 0 {
		fmt.Fprintf(log, "Hive reads all that is in a table's folder, and this export did not write the following. Delete any that are stale:\n  %s\n",
			strings.Join(firstFew(outcome.Stale, staleShown), "\n  "))
	}
}

// firstFew returns some lines, and one that counts the rest.
func firstFew(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most:most], fmt.Sprintf("and %d more", len(lines)-most))
}
