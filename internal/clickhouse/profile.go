package clickhouse

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ClickHouse/ch-go"

	"github.com/chroaring/chroaring/internal/lazy"
)

// Settings are values by the names of settings.
type Settings map[string]string

func (s Settings) forQuery() (settings []ch.Setting) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		settings = append(settings, ch.Setting{Key: name, Value: s[name]})
	}
	return settings
}

// A profile must not change a result, so each setting that it changes goes back
// to its default, whether or not we know it. Only these kinds stay: limits, which
// fail a query loudly once every overflow mode is reset; permissions; and settings
// on where and how fast the server works, or what it logs.
var (
	staysAsItIs = lazy.Regexp(`^(max|min|preferred|memory|log|os|network|tcp|http|merge_tree|background|query_profiler|opentelemetry|insert_quorum|insert_keeper|keeper|` +
		`load_balancing|connections?|(remote|local)_(filesystem|fs)|filesystem_cache|(s3|hdfs|azure)_(max|min|retry|upload|strict_upload|list_object_keys|replication))(_|$)|` +
		`^allow_(ddl|introspection_functions|(experimental|suspicious|deprecated)_.*)$|_(timeout(_ms|_sec|_milliseconds)?|threads|wait_ms)$|` +
		`^(readonly|priority|workload|use_uncompressed_cache|use_concurrency_control|enable_http_compression|enable_filesystem_cache|storage_file_read_method|timeout_before_checking_execution_speed)$`)
	changesResultsAnyway = lazy.Regexp(`analyzer|parallel_r|^merge_tree_read_split`)
)

// These could spoil the reading of the profile itself.
var beforeReading = Settings{
	"aggregate_functions_null_for_empty": "0", "dialect": "clickhouse", "limit": "0", "offset": "0", "extremes": "0", "use_query_cache": "0",
	"additional_result_filter": "", "additional_table_filters": "{}",
	"read_overflow_mode": "throw", "read_overflow_mode_leaf": "throw", "result_overflow_mode": "throw", "timeout_overflow_mode": "throw",
}

// setting is a row of system.settings.
type setting struct {
	value, byDefault, lowest, highest string
	changed, locked                   bool
}

// profile is the settings that the server has, as the user's profile leaves them.
type profile map[string]setting

func readProfile(ctx context.Context, client *Client, chosen Settings) (p profile, database string, err error) {
	settings := maps.Clone(beforeReading)
	for name, value := range chosen {
		if _, needed := settings[name]; needed {
			settings[name] = value
		}
	}
	// One row, so that a limit on rows in a result cannot hide any.
	rows, err := client.Collect(ctx, ch.Query{Settings: settings.forQuery(), Body: `SELECT currentDatabase(), arrayStringConcat(groupArray(arrayStringConcat(
		[name, value, default, ifNull(min, ''), ifNull(max, ''), toString(changed AND alias_for = ''), toString(readonly)], '\x01')), '\x02') FROM system.settings`})
	switch {
	case IsRefusal(err):
		return nil, "", fmt.Errorf("the user's profile could change results, and cannot be undone: %w", err)
	case err != nil:
		return nil, "", err
	case len(rows) != 1:
		return nil, "", fmt.Errorf("the server returned %d rows for its settings, in place of one", len(rows))
	}
	p = profile{}
	for _, field := range settingRow().FindAllStringSubmatch(rows[0][1], -1) {
		p[field[1]] = setting{field[2], field[3], field[4], field[5], field[6] == "1", field[7] != "0"}
	}
	return p, rows[0][0], nil
}

var settingRow = lazy.Regexp("(\\w+)\x01([^\x01]*)\x01([^\x01]*)\x01([^\x01]*)\x01([^\x01]*)\x01(\\d)\x01(\\d)")

// resets returns the defaults of the changed settings that could alter a result. What
// compatibility changes is undone one by one: unsetting it would also undo our own settings.
func (p profile) resets() Settings {
	resets := Settings{}
	for name, s := range p {
		if s.changed && s.value != s.byDefault && CouldChangeResults(name) {
			resets[name] = s.byDefault
		}
	}
	return resets
}

// CouldChangeResults is true for a setting that must not keep a profile's value.
func CouldChangeResults(name string) bool {
	return name != "compatibility" && (!staysAsItIs().MatchString(name) || changesResultsAnyway().MatchString(name))
}

// nearest returns the value closest to the wanted one that the user may set.
func (s setting) nearest(wanted string) string {
	number := func(text string) float64 { value, _ := strconv.ParseFloat(text, 64); return value }
	switch {
	case s.locked:
		return s.value
	case s.highest != "" && number(wanted) > number(s.highest):
		return s.highest
	case s.lowest != "" && number(wanted) < number(s.lowest):
		return s.lowest
	}
	return wanted
}
