// Package migrate moves whole tables between Hive's files and ClickHouse. It
// only drives SQL: every row stays inside the server.
package migrate

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
)

var (
	quote = chsql.Quote
	name  = chsql.Name
)

func quoteAll(texts []string) string { return chsql.QuoteAll(texts) }

func nameAll(texts []string) string { return chsql.NameAll(texts) }

// session runs one command's queries with its settings and secrets.
type session struct {
	client   *clickhouse.Client
	settings map[string]string
	secrets  *secrets
	idPrefix string
	database string    // the connection's own
	script   io.Writer // in a dry run, where changes go in place of the server
}

// Settings that would otherwise cut a job short or change its rows.
var baseSettings = map[string]string{
	"format_binary_max_string_size":               "0", // for blobs over 1 GiB
	"max_query_size":                              "1000000000",
	"use_hive_partitioning":                       "0", // it does not decode values
	"use_query_cache":                             "0",
	"skip_unavailable_shards":                     "0",
	"read_overflow_mode":                          "throw",
	"timeout_overflow_mode":                       "throw",
	"date_time_overflow_behavior":                 "throw",
	"do_not_merge_across_partitions_select_final": "1",
}

// newSession keeps only the settings that this server has.
func newSession(ctx context.Context, client *clickhouse.Client, hidden *secrets, settings map[string]string) (*session, error) {
	client.Hide(hidden.fragments...)
	wanted := maps.Clone(baseSettings)
	maps.Copy(wanted, settings)
	known, err := client.Collect(ctx, ch.Query{Body: "SELECT name, currentDatabase() FROM system.settings WHERE name IN (" + quoteAll(slices.Collect(maps.Keys(wanted))) + ")"})
	if err != nil {
		return nil, err
	}
	s := &session{client: client, settings: map[string]string{}, secrets: hidden, idPrefix: "chroaring-"}
	for _, row := range known {
		s.settings[row[0]], s.database = wanted[row[0]], row[1]
	}
	return s, nil
}

func (s *session) query(sql string) ch.Query {
	query := ch.Query{Body: sql, QueryID: s.idPrefix + rand.Text(), Parameters: s.secrets.parameters()}
	for key, value := range s.settings {
		query.Settings = append(query.Settings, ch.Setting{Key: key, Value: value})
	}
	return query
}

// rows runs a query that changes nothing.
func (s *session) rows(ctx context.Context, sql string) ([][]string, error) {
	return s.client.Collect(ctx, s.query(sql))
}

// watch is rows that reports how many more rows the server has read.
func (s *session) watch(ctx context.Context, sql string, onRead func(rows uint64)) ([][]string, error) {
	query := s.query(sql)
	query.OnProgress = func(_ context.Context, progress proto.Progress) error {
		onRead(progress.Rows)
		return nil
	}
	return s.client.Collect(ctx, query)
}

func (s *session) column(ctx context.Context, sql string) ([]string, error) {
	rows, err := s.rows(ctx, sql)
	return each(rows, func(row []string) string { return row[0] }), err
}

// change runs statements, or in a dry run prints them.
func (s *session) change(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		if err := s.changeWatched(ctx, sql, func(uint64) {}); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) changeWatched(ctx context.Context, sql string, onRead func(rows uint64)) (err error) {
	if s.script != nil {
		_, err = fmt.Fprintf(s.script, "%s;\n", sql)
	} else {
		_, err = s.watch(ctx, sql, onRead)
	}
	return err
}

func each[T, U any](items []T, change func(T) U) []U {
	changed := make([]U, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func commas(items []string) string { return strings.Join(items, ", ") }

// number reads a cell that the query made a UInt64.
func number(cell string) uint64 {
	value, _ := strconv.ParseUint(cell, 10, 64)
	return value
}
