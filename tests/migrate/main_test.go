// Package migrate tests chroaring import and export, as a user runs them.
package migrate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

const state = "AggregateFunction(groupBitmap, UInt64)"

type server struct {
	*harness.Server
	t *testing.T
}

func start(t *testing.T) server { return startWith(t, harness.Options{}) }

func startWith(t *testing.T, options harness.Options) server {
	if options.Engine == "" {
		options.Engine = os.Getenv("CHROARING_TEST_ENGINE")
	}
	s := server{harness.Start(t, options), t}
	s.exec("CREATE DATABASE cdp")
	return s
}

func (s server) exec(statements ...string) {
	s.t.Helper()
	s.Exec(s.t, statements...)
}

func (s server) text(sql string, args ...any) string {
	s.t.Helper()
	return s.Text(s.t, sql, args...)
}

func legacy(set string) []byte { return corpus.Legacy64(corpus.Buckets(corpus.Set(set), false)) }

func blob(set string) string { return fmt.Sprintf("unhex('%x')", legacy(set)) }

// tags is a query for rows of tag and users, given as "tag=set".
func tags(rows ...string) string {
	var tuples []string
	for _, row := range rows {
		tag, set, _ := strings.Cut(row, "=")
		users := "'not a bitmap!'"
		if set != "bad" {
			users = blob(set)
		}
		tuples = append(tuples, "("+chsql.Quote(tag)+", "+users+")")
	}
	return "SELECT r.1 AS tag, r.2 AS users FROM (SELECT arrayJoin([" + strings.Join(tuples, ", ") + "]) AS r)"
}

func (s server) writeFile(path string, content []byte) {
	require.NoError(s.t, os.MkdirAll(filepath.Dir(s.File(path)), 0o755))
	require.NoError(s.t, os.WriteFile(s.File(path), content, 0o644))
}

// write saves a query's rows as Hive would, with its markers beside them.
func (s server) write(path, format, query string) {
	s.t.Helper()
	s.exec("INSERT INTO FUNCTION file('scratch', " + format + ") SETTINGS engine_file_truncate_on_insert = 1, output_format_parquet_string_as_string = 0 " + query)
	s.writeFile(filepath.Join(filepath.Dir(path), "_SUCCESS"), nil)
	s.writeFile(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".crc"), []byte("crc\x00junk"))
	require.NoError(s.t, os.Rename(s.File("scratch"), s.File(path)))
}

func (s server) createTags(engine string) {
	s.exec("CREATE OR REPLACE TABLE cdp.tags (dt String, tag String, users " + state + ") ENGINE = " + engine)
}

const (
	daily      = "AggregatingMergeTree PARTITION BY dt ORDER BY tag"
	allParquet = "file('tags/*/*', Parquet)"
)

func (s server) importArgs(from string, more ...string) []string {
	return append([]string{"import", "--dsn", s.DSN, "--from", from, "--to", "cdp.tags", "--bitmap", "users"}, more...)
}

// succeeds returns all that the command printed.
func (s server) succeeds(args ...string) string {
	s.t.Helper()
	result := harness.Chroaring(s.t, args...)
	require.Zero(s.t, result.Code, result.Stdout+result.Stderr)
	return result.Stdout + result.Stderr
}

func (s server) fails(message string, args ...string) string {
	s.t.Helper()
	result := harness.Chroaring(s.t, args...)
	require.Equal(s.t, 1, result.Code, result.Stdout+result.Stderr)
	require.Contains(s.t, result.Stderr, message)
	return result.Stdout + result.Stderr
}

func (s server) imports(from string, more ...string) string {
	s.t.Helper()
	defer s.requireNoStaging()
	return s.succeeds(s.importArgs(from, more...)...)
}

func (s server) importFails(message, from string, more ...string) string {
	s.t.Helper()
	defer s.requireNoStaging()
	return s.fails(message, s.importArgs(from, more...)...)
}

func (s server) requireNoStaging() {
	s.t.Helper()
	require.Empty(s.t, s.text("SELECT name FROM system.tables WHERE name LIKE '%staging%' AND database != 'system'"))
}

// requireTags compares cdp.tags row by row, without merging, so a repeat shows.
func (s server) requireTags(rows ...string) {
	s.t.Helper()
	require.Equal(s.t, strings.Join(rows, "\n"),
		s.text("SELECT ifNull(toString(dt), 'NULL') AS d, ifNull(toString(tag), 'NULL') AS t, toString(arraySort(bitmapToArray(users))) AS u FROM cdp.tags ORDER BY d, t, u"))
}

func (s server) waitFor(condition string) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); s.text("SELECT toUInt8(ifNull("+condition+", 0))") != "1"; time.Sleep(5 * time.Millisecond) {
		require.True(s.t, time.Now().Before(deadline), "never true: "+condition)
	}
}

// wrapWorker puts a shell pipeline in place of the function that import converts
// with. In it, $worker is the real one.
func (s server) wrapWorker(pipeline string) (restore func()) {
	return s.wrapFunction("bitmapFromRoaringFormatUInt64", pipeline)
}

func (s server) wrapFunction(name, pipeline string) (restore func()) {
	worker := "chroaring udf " + name + " "
	config := filepath.Join(s.Dir, "chroaring_function.xml")
	xml, err := os.ReadFile(config)
	require.NoError(s.t, err)
	script := fmt.Sprintf("#!/bin/sh\nworker=\"%s/scripts/%s\"\n%s\n", s.Dir, worker, pipeline)
	require.NoError(s.t, os.WriteFile(filepath.Join(s.Dir, "scripts", "wrapper"), []byte(script), 0o755))
	require.NoError(s.t, os.WriteFile(config, []byte(strings.Replace(string(xml), worker, "wrapper ", 1)), 0o644))
	require.NoError(s.t, os.Chtimes(config, time.Time{}, time.Now().Add(time.Hour)))
	s.exec("SYSTEM RELOAD FUNCTIONS")
	return func() { s.succeeds(append([]string{"install", "--dsn", s.DSN}, s.Folders()...)...) }
}
