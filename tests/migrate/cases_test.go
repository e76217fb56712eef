package migrate

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

// This file holds what lets many small cases share one server.

// A command that takes longer has hung.
const patience = time.Minute

// run is a subtest that starts with an empty database and no files.
func (s server) run(name string, test func(s server)) {
	s.t.Run(name, func(t *testing.T) {
		s := server{s.Server, t}
		s.exec("DROP DATABASE IF EXISTS cdp SYNC", "CREATE DATABASE cdp", "SYSTEM DROP SCHEMA CACHE")
		entries, err := os.ReadDir(s.File())
		require.NoError(t, err)
		for _, entry := range entries {
			s.remove(entry.Name())
		}
		test(s)
	})
}

func (s server) remove(path string) { require.NoError(s.t, os.RemoveAll(s.File(path))) }

// through returns the same server under another DSN.
func (s server) through(dsn string) server {
	copied, database := *s.Server, *s.Database
	database.DSN, copied.Database = dsn, &database
	return server{&copied, s.t}
}

func (s server) as(user string) server {
	return s.through(fmt.Sprintf("clickhouse://%s@127.0.0.1:%d", user, s.Port))
}

// rowWith is a query for one row: the columns given, and users as a blob of the set.
func rowWith(columns, set string) string { return "SELECT " + columns + ", " + blob(set) + " AS users" }

func unionOf(queries ...string) string {
	return "SELECT * FROM (" + strings.Join(queries, " UNION ALL ") + ")"
}

// createTarget makes cdp.tags with these columns, and users after them.
func (s server) createTarget(columns, engine string) {
	s.t.Helper()
	s.exec("CREATE OR REPLACE TABLE cdp.tags (" + columns + ", users " + state + ") ENGINE = " + engine)
}

func stateOf(set string) string {
	return fmt.Sprintf("bitmapBuild(CAST(%s AS Array(UInt64)))", strings.ReplaceAll(fmt.Sprint(corpus.Set(set)), " ", ","))
}

// insertRow adds a row to cdp.tags as another writer would.
func (s server) insertRow(values, set string) {
	s.t.Helper()
	s.exec("INSERT INTO cdp.tags SELECT " + values + ", " + stateOf(set))
}

func (s server) merge() { s.exec("OPTIMIZE TABLE cdp.tags FINAL") }

// requireRows is requireTags for any columns. Each row ends with its members.
func (s server) requireRows(columns string, rows ...string) {
	s.t.Helper()
	var cells []string
	for column := range strings.FieldsSeq(columns) {
		cells = append(cells, "ifNull(toString("+column+"), 'NULL')")
	}
	var got []string
	for _, row := range s.Rows(s.t, "SELECT "+strings.Join(cells, ", ")+", toString(arraySort(bitmapToArray(users))) FROM cdp.tags") {
		got = append(got, strings.Join(row, " "))
	}
	require.ElementsMatch(s.t, rows, got)
}

// refusal is what a failed command printed on stderr.
type refusal struct {
	t    *testing.T
	text string
}

// refuses runs an import that must fail, and must not say otherwise.
func (s server) refuses(from string, more ...string) refusal {
	s.t.Helper()
	result := s.finishes(s.importArgs(from, more...)...)
	require.Equal(s.t, 1, result.Code, result.Stdout+result.Stderr)
	require.NotContains(s.t, result.Stdout+result.Stderr, "Imported and verified")
	s.requireNoStaging()
	s.t.Log(result.Stderr)
	return refusal{s.t, result.Stderr}
}

// naming requires each regular expression to match, in any letter case.
func (r refusal) naming(patterns ...string) refusal {
	r.t.Helper()
	for _, pattern := range patterns {
		require.Regexp(r.t, "(?i)"+pattern, r.text)
	}
	return r
}

// finishes runs a command, and fails the test if it hangs.
func (s server) finishes(args ...string) harness.Result {
	s.t.Helper()
	return s.launch(args...)()
}

// launch starts a command, and returns the way to wait for it.
func (s server) launch(args ...string) (wait func() harness.Result) {
	var stdout, stderr strings.Builder
	command := harness.Command(s.t, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	require.NoError(s.t, command.Start())
	s.t.Cleanup(func() { _ = command.Process.Kill() })
	return func() harness.Result {
		s.t.Helper()
		killer := time.AfterFunc(patience, func() { _ = command.Process.Kill() })
		_ = command.Wait()
		require.True(s.t, killer.Stop(), "still running after %s: %s", patience, &stderr)
		return harness.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: command.ProcessState.ExitCode()}
	}
}

// copySparkWarehouse puts the tables that Spark wrote into the folder "warehouse".
func (s server) copySparkWarehouse() {
	require.NoError(s.t, os.CopyFS(s.File(), os.DirFS("testdata/spark")))
}

func (s server) requireUsageError(flag string, args ...string) {
	s.t.Helper()
	result := harness.Chroaring(s.t, args...)
	require.Equal(s.t, 2, result.Code, result.Stderr)
	require.Contains(s.t, result.Stderr, flag)
	require.NotContains(s.t, result.Stderr, "unknown flag")
}
