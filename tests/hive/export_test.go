package hive

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/tests/harness"
)

// readers are a Hive and a Spark that can read a ClickHouse's files.
type readers struct {
	server  *harness.Server
	shells  map[string]*harness.Shell
	exports int
}

// export exports a table into a new folder, and has each reader run the DDL in a new database.
func (r *readers) export(t *testing.T, table, format string, flags ...string) (ddl string) {
	r.exports++
	to := fmt.Sprintf("file(%s, %s)", chsql.Quote(fmt.Sprintf("it's; $out %%41/%d/", r.exports)), format)
	ddl = chroaring(t, r.server, append([]string{"export", "--from", table, "--to", to, "--format", "legacy64"}, flags...)...)
	for _, shell := range r.shells {
		shell.Text(t, "CREATE DATABASE export%d", r.exports)
		shell.Text(t, "USE export%d", r.exports)
		shell.Script(t, ddl)
	}
	return ddl
}

// requireRead takes NULL in either reader's spelling.
func (r *readers) requireRead(t *testing.T, query string, want ...string) {
	t.Helper()
	for name, shell := range r.shells {
		require.ElementsMatch(t, want, sortedLines(strings.ReplaceAll(shell.Text(t, query), "null", "NULL")), "%s: %s", name, query)
	}
}

func TestHiveAndSparkReadWhatExportWrites(t *testing.T) {
	r := &readers{server: startServer(t), shells: map[string]*harness.Shell{
		"Hive":  harness.StartHive(t, t.TempDir(), zone),
		"Spark": harness.StartSparkIn(t, t.TempDir(), zone),
	}}
	for _, shell := range r.shells {
		addBitmapFunctions(t, shell)
	}
	for _, format := range []string{"Parquet", "ORC"} {
		t.Run("scalars/"+format, func(t *testing.T) { r.testTypes(t, format, scalars) })
		t.Run("collections/"+format, func(t *testing.T) { r.testTypes(t, format, slices.Concat(scalars, collections)) })
		t.Run("times/"+format, func(t *testing.T) { r.testTimes(t, format) })
	}
	t.Run("times in arrays", r.testTimesInArrays)
	t.Run("partition values", r.testPartitionValues)
	t.Run("partition types", r.testPartitionTypes)
	t.Run("names", r.testNames)
}

// sample is a value in ClickHouse's SQL, a way to read it with $ for its column, and what that prints.
type sample struct{ value, read, want string }

var scalars = []sample{
	{"toInt8(-128)", "$", "-128"},
	{"toInt16(-32768)", "$", "-32768"},
	{"toInt32(-2147483648)", "$", "-2147483648"},
	{"toInt64(-9223372036854775808)", "$", "-9223372036854775808"},
	{"toUInt8(255)", "$", "255"},
	{"toUInt16(65535)", "$", "65535"},
	{"toUInt32(4294967295)", "$", "4294967295"},
	{"toUInt64(18446744073709551615)", "$", "18446744073709551615"},
	{"toUInt128('340282366920938463463374607431768211455')", "$", "340282366920938463463374607431768211455"},
	{"toInt256(-1)", "$", "-1"},
	{"toFloat32(0.1)", "$", "0.1"},
	{"-inf", "$", "-Infinity"},
	{"toDecimal32('-1.25', 2)", "$", "-1.25"},
	{"toDecimal128('1234567890123456789012345678.0123456789', 10)", "$", "1234567890123456789012345678.0123456789"},
	{"true", "$", "true"},
	{"toDate('2149-06-06')", "$", "2149-06-06"},
	{"toDate32('1900-01-01')", "$", "1900-01-01"},
	{"toDateTime('2027-01-02 03:04:05', '" + zone + "')", "CAST($ AS STRING)", "2027-01-02 03:04:05"},
	{"'北京'", "concat($, '!')", "北京!"},
	{"toLowCardinality(toNullable('a'))", "$", "a"},
	{"toFixedString('ab', 3)", "hex($)", "6162"},
	{`CAST('x', 'Enum(\'x\' = 1)')`, "$", "x"},
	{"toUUID('61f0c404-5cb3-11e7-907b-a6006ad3dba0')", "$", "61f0c404-5cb3-11e7-907b-a6006ad3dba0"},
	{"toIPv4('10.0.0.1')", "$", "10.0.0.1"},
	{"toIPv6('2001:db8::1')", "$", "2001:db8::1"},
	{"CAST(NULL, 'Nullable(UInt16)')", "$", "NULL"},
	{"CAST(NULL, 'Nullable(DateTime)')", "$", "NULL"},
	{"CAST(5, 'SimpleAggregateFunction(sum, UInt64)')", "$", "5"},
	{"[toUInt16(65535)]", "$[0]", "65535"},
	{"[[1], []]", "size($[1])", "0"},
	{"map(toUInt8(1), toDate('2027-01-02'))", "map_values($)[0]", "2027-01-02"},
	{"bitmapBuild([1, 255, 4294967301])", "rbm_bitmap_to_str($)", "1,255,4294967301"},
}

// Text inside these changes how ORC must be written.
var collections = []sample{
	{"['中', NULL, '']", "concat($[0], size($), coalesce($[1], '?'), $[2])", "中3?"},
	{"emptyArrayString()", "size($)", "0"},
	{"[['a'], ['b', 'c']]", "$[1][1]", "c"},
	{"map('键', toUInt64(18446744073709551615))", "$['键']", "18446744073709551615"},
	{"map(toLowCardinality('k'), ['v'])", "$['k'][0]", "v"},
}

func (r *readers) testTypes(t *testing.T, format string, samples []sample) {
	var values, reads []string
	for i, s := range samples {
		name := fmt.Sprint("Column", i)
		values, reads = append(values, s.value+" AS "+name), append(reads, strings.ReplaceAll(s.read, "$", name))
	}
	r.server.Exec(t, "CREATE OR REPLACE TABLE cdp.kinds ENGINE = Memory AS SELECT "+chsql.Commas(values))
	r.export(t, "cdp.kinds", format)
	want := strings.Join(list.Map(samples, func(s sample) string { return s.want }), " ")
	r.requireRead(t, "SELECT "+chsql.Commas(reads)+" FROM kinds", want)
	// Hive reads a plain SELECT by itself, and this one in a MapReduce job.
	r.requireRead(t, "SELECT "+chsql.Commas(reads)+" FROM (SELECT * FROM kinds DISTRIBUTE BY column0) shuffled", want)
}

func (r *readers) testTimes(t *testing.T, format string) {
	// China kept summer time in 1988.
	times := []string{"2027-01-02 03:04:05.123456", "1988-07-01 12:00:00", "1960-01-01 00:00:00", "2200-01-01 00:00:00"}
	r.server.Exec(t, fmt.Sprintf(`CREATE OR REPLACE TABLE cdp.times ENGINE = Memory AS SELECT toDateTime64(arrayJoin([%s]), 6, '%s') AS local,
		toTimeZone(local, 'America/New_York') AS abroad, bitmapBuild([1]) AS users`, chsql.QuoteAll(times), zone))
	r.export(t, "cdp.times", format)
	r.requireRead(t, "SELECT CAST(`local` AS STRING) FROM times", times...)
	r.export(t, "cdp.times", format, "--time-zone", zone)
	r.requireRead(t, "SELECT CAST(abroad AS STRING) FROM times", times...)
}

func (r *readers) testTimesInArrays(t *testing.T) {
	r.server.Exec(t, "CREATE TABLE cdp.visits ENGINE = Memory AS SELECT [toDateTime(1798830245, '"+zone+"')] AS seen, bitmapBuild([1]) AS users")
	r.export(t, "cdp.visits", "ORC")
	r.requireRead(t, "SELECT CAST(seen[0] AS STRING) FROM visits", "2027-01-02 03:04:05")
	require.Contains(t, r.export(t, "cdp.visits", "Parquet"), "`seen` ARRAY<BIGINT> COMMENT 'milliseconds since")
	r.requireRead(t, "SELECT seen[0] FROM visits", "1798830245000")
}

func (r *readers) testPartitionValues(t *testing.T) {
	plain := []string{"1", "北京", " edge ", "a+b", "}", "a;b", "$x", "_x"}
	escaped := append([]string{"12:30/x=y", "%41", "{a,b}", `it's "x" \n`, "a\nb", "*?", "'); DROP TABLE folders;\n-- ${system:user.name}"}, plain...)
	for statement, values := range map[string][]string{
		"';\nMSCK REPAIR":             plain,
		"ADD IF NOT EXISTS PARTITION": escaped,
		"SET hive.msck":               append([]string{""}, escaped...),
	} {
		r.server.Exec(t, "CREATE OR REPLACE TABLE cdp.folders ENGINE = Memory AS SELECT arrayJoin(["+chsql.QuoteAll(values)+"]) AS dt, hex(dt) AS tag, bitmapBuild([1]) AS users")
		require.Contains(t, r.export(t, "cdp.folders", "Parquet", "--partition-by", "dt"), statement)
		// Hive reads the NULL of a STRING partition column as the name of its folder.
		r.requireRead(t, "SELECT concat(tag, '=', hex(if(dt IS NULL OR dt = '__HIVE_DEFAULT_PARTITION__', '', dt))) FROM folders",
			list.Map(values, func(value string) string { return fmt.Sprintf("%X=%[1]X", value) })...)
		r.shells["Hive"].Text(t, "SET hive.msck.path.validation=throw")
	}
}

func (r *readers) testPartitionTypes(t *testing.T) {
	r.server.Exec(t, `CREATE TABLE cdp.typed ENGINE = Memory AS SELECT toDate('2027-01-02') AS Day, toDateTime(1798830245, 'UTC') AS seen,
		toUInt64(18446744073709551615) AS id, toDecimal32('1.25', 2) AS price, true AS yes, toFloat32(0.1) AS ratio, 'a' AS tag, bitmapBuild([1]) AS users`)
	flags := []string{"--time-zone", zone}
	for _, name := range []string{"day", "seen", "id", "price", "yes", "ratio"} {
		flags = append(flags, "--partition-by", name)
	}
	r.export(t, "cdp.typed", "ORC", flags...)
	r.requireRead(t, "SELECT day, CAST(seen AS STRING), id, price, yes, ratio, tag FROM typed", "2027-01-02 2027-01-02 03:04:05 18446744073709551615 1.25 true 0.1 a")
}

func (r *readers) testNames(t *testing.T) {
	r.server.Exec(t, "CREATE TABLE cdp.`it's; a` ENGINE = Memory AS SELECT 'a' AS `select`, 'b' AS `标签`, 'c' AS `it's-a`, bitmapBuild([1]) AS users")
	for _, format := range []string{"Parquet", "ORC"} {
		r.export(t, "cdp.it's; a", format)
		r.requireRead(t, "SELECT `select`, `标签`, `it's-a` FROM it_s_a", "a b c")
	}
}
