package harness

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/ClickHouse/ch-go"
	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
)

// Database runs SQL on a ClickHouse that has chroaring installed.
type Database struct {
	Version string
	DSN     string
	Client  *clickhouse.Client // nil for an engine that cannot listen
	piped   pipedEngine
}

// pipedEngine is one that cannot listen. It answers in TSVRaw.
type pipedEngine interface {
	query(sql string) (string, error)
	kill()
}

// StartsForEachQuery is true if every query costs a new ClickHouse process.
func (db *Database) StartsForEachQuery() bool { return wheels[db.Version].mode == localMode }

// Try runs a query whose columns are strings without tabs or line breaks, or numbers.
func (db *Database) Try(sql string) ([][]string, error) {
	if db.piped != nil {
		text, err := db.piped.query(sql)
		var rows [][]string
		for line := range strings.Lines(text) {
			rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
		}
		return rows, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	return db.Client.Collect(ctx, ch.Query{Body: sql, Settings: []ch.Setting{{Key: "max_query_size", Value: largeQueries}}})
}

// Rows runs a query that must succeed. With arguments, sql is a format.
func (db *Database) Rows(t testing.TB, sql string, args ...any) [][]string {
	t.Helper()
	if len(args) > 0 {
		sql = fmt.Sprintf(sql, args...)
	}
	rows, err := db.Try(sql)
	require.NoError(t, err, "%.600s", sql)
	return rows
}

// Text is Rows with spaces between columns and line breaks between rows.
func (db *Database) Text(t testing.TB, sql string, args ...any) string {
	t.Helper()
	var lines []string
	for _, row := range db.Rows(t, sql, args...) {
		lines = append(lines, strings.Join(row, " "))
	}
	return strings.Join(lines, "\n")
}

// Exec runs statements that must succeed.
func (db *Database) Exec(t testing.TB, statements ...string) {
	t.Helper()
	for _, sql := range statements {
		db.Rows(t, sql)
	}
}

// Blobs returns a subquery with the columns id, from 0, and blob.
func Blobs(blobs ...[]byte) string {
	var lines strings.Builder
	for id, blob := range blobs {
		fmt.Fprintf(&lines, "%d\t%x\n", id, blob)
	}
	return "(SELECT id, unhex(digits) AS blob FROM format(TSV, 'id UInt32, digits String', " + chsql.Quote(lines.String()) + "))"
}
