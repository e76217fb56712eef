package migrate

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/engine"
	"github.com/chroaring/chroaring/internal/migrate/source"
)

// Comments turns whole lines into SQL comments, for the script of a dry run.
type Comments struct{ io.Writer }

func (w Comments) Write(p []byte) (int, error) {
	text := strings.NewReplacer("\n", "\n-- ", "\r", " ").Replace(strings.TrimSuffix(string(p), "\n"))
	_, err := fmt.Fprintf(w.Writer, "-- %s\n", text)
	return len(p), err
}

// openScript sends all changes to a script, which starts with what the source holds, and the settings.
func (j *job) openScript(ctx context.Context, script io.Writer) error {
	m, comments := j.Mapping, Comments{script}
	j.Session.Script = script
	fmt.Fprintf(comments, "Import into %s. Run with: clickhouse-client --queries-file FILE\n", m.Target)
	fmt.Fprintln(comments, "It stops at the first failure, and holds only for the source and the target as they are now. Run chroaring verify after it.")
	if count := len(j.Session.Secrets().Literals); count > 0 {
		fmt.Fprintf(comments, "Credentials are left out. Pass them in the order of --from, as --param_secret1 to --param_secret%d.\n", count)
	}
	files := list.Filter(source.FilesOf(m.Source.Folders), func(f *source.File) bool { return f.Fault == "" })
	for _, p := range m.Bitmaps {
		if len(m.Source.Parts(files)) == 0 {
			break
		}
		rows, err := j.Session.Rows(ctx, fmt.Sprintf(`SELECT multiIf(__report.5 != '', 'not valid', __report.1 = '', 'NULL or empty', __report.1) AS __format, count(), max(__report.4)
			FROM (SELECT %s AS __report FROM %s) GROUP BY __format ORDER BY __format`, engine.Inspect(p.Name(), p.Format), m.Wholes(files)))
		if err != nil {
			return err
		}
		for _, row := range rows {
			fmt.Fprintf(comments, "%s: %s in %s rows, highest member %s\n", p.Name(), row[0], row[1], row[2])
		}
	}
	return j.Session.Change(ctx, j.Session.SetStatement())
}
