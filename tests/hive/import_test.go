package hive

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

// column is a column of the target, with the SQL that prints it alike on both sides.
type column struct{ declaration, inHive, inClickHouse string }

// Hex digits keep line breaks and separators out of the rows.
func text(name string) column {
	return column{name + " Nullable(String)", "hex(" + name + ")", "hex(" + name + ")"}
}

func plain(name, typ string) column {
	return column{name + " Nullable(" + typ + ")", name, "toString(" + name + ")"}
}

// instant is printed as microseconds since 1970.
func instant(name, typ string) column {
	return column{
		name + " Nullable(" + typ + ")",
		fmt.Sprintf("CAST(round(CAST(%s AS DOUBLE) * 1000000) AS BIGINT)", name),
		fmt.Sprintf("toString(toUnixTimestamp64Micro(toDateTime64(%s, 6)))", name),
	}
}

const (
	usersDeclaration = "users AggregateFunction(groupBitmap, Int64)"
	sortedUsers      = "arrayStringConcat(arraySort(id -> toUInt64(id), bitmapToArray(users)), ',')"
)

var (
	blobs    = column{usersDeclaration, "coalesce(rbm_bitmap_to_str(users), '')", sortedUsers}
	idArrays = column{usersDeclaration, "coalesce(printed, '')", sortedUsers}
	// Hive reads the NULL of a STRING partition column as the name of its folder.
	dt = column{"dt Nullable(String)", "hex(if(dt = '__HIVE_DEFAULT_PARTITION__', NULL, dt))", "hex(dt)"}
)

// storage is a way to store a Hive table, and to name it to import.
type storage struct {
	name, clause, format string
	flags                []string
	tag                  string // the most awkward text that it can hold, as Hive's SQL
}

const (
	delimited   = "ROW FORMAT DELIMITED FIELDS TERMINATED BY "
	backslashes = `'C:\\new\\table "x" \'y\' \\N'`
)

var storages = []storage{
	{"parquet", "STORED AS PARQUET", "Parquet", nil, `'a,b\tc\nd\\e\001'`},
	{"orc", "STORED AS ORC", "ORC", nil, `'a,b\tc\nd\\e\001'`},
	{"text", "STORED AS TEXTFILE", "HiveText", nil, "concat('\"a,b\\t', " + backslashes + ")"},
	{"commas", delimited + "','", "CSV", nil, "concat('\"a\\t', " + backslashes + ")"},
	{"tabs", delimited + `'\t'`, "TSV", nil, "concat('\"a,b', " + backslashes + ")"},
	{"escaped_commas", delimited + `',' ESCAPED BY '\\'`, "CSV", []string{"--escaped-by", `\`}, "concat('a,b,', " + backslashes + `, '\\')`},
	{"escaped_text", delimited + `'\001' ESCAPED BY '#'`, "HiveText", []string{"--escaped-by", "#"}, "concat('a\\001#b##', " + backslashes + ")"},
}

// warehouse is a Hive whose tables a ClickHouse can read.
type warehouse struct {
	server *harness.Server
	hive   *harness.Shell
}

// table is a Hive table partitioned by dt.
type table struct {
	name      string
	storage   storage
	structure string // for text files, which name no columns
	columns   []column
	flags     []string
}

// requireImported imports and verifies a table, and compares the target with Hive's own SELECT.
func (w warehouse) requireImported(t *testing.T, table table, rows int) {
	var declarations, inHive, inClickHouse []string
	for _, c := range append(table.columns, dt) {
		declarations, inHive = append(declarations, c.declaration), append(inHive, c.inHive)
		inClickHouse = append(inClickHouse, "ifNull("+c.inClickHouse+", 'NULL')")
	}
	want := sortedLines(w.hive.Text(t, "SELECT %s FROM %s", strings.Join(inHive, ", "), table.name))
	require.Len(t, want, rows, "rows that Hive reads")

	w.server.Exec(t, fmt.Sprintf("CREATE OR REPLACE TABLE cdp.target (%s) ENGINE = MergeTree PARTITION BY dt ORDER BY tuple() SETTINGS allow_nullable_key = 1",
		strings.Join(declarations, ", ")))
	format := table.storage.format
	if format != "Parquet" && format != "ORC" {
		format += ", '" + table.structure + "'"
	}
	args := slices.Concat([]string{"--from", fmt.Sprintf("file('warehouse/%s/*/*', %s)", table.name, format), "--to", "cdp.target", "--bitmap", "users"},
		table.storage.flags, table.flags)
	chroaring(t, w.server, append([]string{"import"}, args...)...)
	require.Equal(t, want, sortedLines(w.server.Text(t, "SELECT %s FROM cdp.target", strings.Join(inClickHouse, ", "))))
	chroaring(t, w.server, append([]string{"verify"}, args...)...)
}

func TestImportReadsWhatHiveWrites(t *testing.T) {
	server := startServer(t)
	w := warehouse{server, addBitmapFunctions(t, harness.StartHive(t, server.File("warehouse"), zone))}
	// Its one row gives every table its bitmap.
	w.hive.Text(t, `CREATE TABLE seed STORED AS ORC AS SELECT rbm_group_bitmap(id) AS users
		FROM (SELECT explode(array(1L, 5L, 70000L, 4294967301L, 8589934592L, 1099511627776L, -1L)) AS id) ids`)

	for _, s := range storages {
		t.Run("values/"+s.name, func(t *testing.T) { w.testValues(t, s) })
	}
	for _, s := range storages[:3] {
		t.Run("timestamps/"+s.name, func(t *testing.T) { w.testTimestamps(t, s) })
		t.Run("added columns/"+s.name, func(t *testing.T) { w.testAddedColumns(t, s) })
		t.Run("ID arrays/"+s.name, func(t *testing.T) { w.testIDArrays(t, s) })
		t.Run("arrays and maps/"+s.name, func(t *testing.T) { w.testCollections(t, s) })
	}
	t.Run("partition values", w.testPartitionValues)
}

func (w warehouse) testValues(t *testing.T, s storage) {
	name := "values_" + s.name
	w.hive.Text(t, "CREATE TABLE %s (tag STRING, n BIGINT, price DECIMAL(20,2), day DATE, yes BOOLEAN, score DOUBLE, users BINARY) PARTITIONED BY (dt STRING) %s", name, s.clause)
	w.hive.Text(t, `INSERT INTO %s PARTITION (dt = '1') SELECT r.* FROM seed LATERAL VIEW inline(array(
		struct(%s, 9223372036854775807L, -123456789012345678.25BD, DATE '2027-01-31', true, 0.1D, users),
		struct(' 北京 ', -1L, 0.01BD + CAST(0 AS DECIMAL(19,2)), DATE '1969-12-31', false, -2.5D, users),
		struct('', 0L, 7.75BD + CAST(0 AS DECIMAL(19,2)), DATE '1988-04-17', false, 1.5D, users),
		struct('NULL', 7L, 7.75BD + CAST(0 AS DECIMAL(19,2)), DATE '1970-01-01', true, 1.5D, users))) r`, name, s.tag)
	w.hive.Text(t, "INSERT INTO %s PARTITION (dt = '1') SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM seed", name)
	w.requireImported(t, table{
		name: name, storage: s, structure: "tag String, n Int64, price Decimal(20, 2), day Date32, yes Bool, score Float64, users String",
		columns: []column{text("tag"), plain("n", "Int64"), plain("price", "Decimal(20, 2)"), plain("day", "Date32"), plain("yes", "Bool"), plain("score", "Float64"), blobs},
	}, 5)
}

func (w warehouse) testTimestamps(t *testing.T, s storage) {
	name := "times_" + s.name
	w.hive.Text(t, "CREATE TABLE %s (seen TIMESTAMP, users BINARY) PARTITIONED BY (dt STRING) %s", name, s.clause)
	// China kept summer time in 1988.
	w.hive.Text(t, `INSERT INTO %s PARTITION (dt = '1') SELECT CAST(seen AS TIMESTAMP), users FROM seed
		LATERAL VIEW explode(array('2027-01-02 03:04:05.123456', '1988-07-01 12:00:00', '1960-01-01 00:00:00', NULL)) times AS seen`, name)
	times := table{name: name, storage: s, structure: "seen DateTime64(6), users String"}
	t.Run("in the column's zone", func(t *testing.T) {
		times.columns = []column{instant("seen", "DateTime64(6, '"+zone+"')"), blobs}
		w.requireImported(t, times, 4)
	})
	t.Run("in --time-zone", func(t *testing.T) {
		times.columns, times.flags = []column{instant("seen", "DateTime64(6, 'America/New_York')"), blobs}, []string{"--time-zone", zone}
		w.requireImported(t, times, 4)
	})
}

func (w warehouse) testAddedColumns(t *testing.T, s storage) {
	name := "added_" + s.name
	w.hive.Text(t, "CREATE TABLE %s (tag STRING, users BINARY) PARTITIONED BY (dt STRING) %s", name, s.clause)
	w.hive.Text(t, "INSERT INTO %s PARTITION (dt) SELECT 'old', users, dt FROM seed LATERAL VIEW explode(array('1', '9')) days AS dt", name)
	w.hive.Text(t, "ALTER TABLE %s ADD COLUMNS (os STRING, level INT) CASCADE", name)
	// Day 1 gets files of both widths, and the last file is a narrow one.
	w.hive.Text(t, "INSERT INTO %s PARTITION (dt) SELECT 'new', users, 'ios', 3, dt FROM seed LATERAL VIEW explode(array('1', '10')) days AS dt", name)
	w.requireImported(t, table{
		name: name, storage: s, structure: "tag String, users String, os String, level Int32",
		columns: []column{text("tag"), text("os"), plain("level", "Int32"), blobs},
	}, 4)
}

func (w warehouse) testIDArrays(t *testing.T, s storage) {
	name := "ids_" + s.name
	w.hive.Text(t, "CREATE TABLE %s (printed STRING, users ARRAY<BIGINT>) PARTITIONED BY (dt STRING) %s", name, s.clause)
	// Hive cannot print an array of numbers in order, so each row carries its set as text.
	w.hive.Text(t, `INSERT INTO %s PARTITION (dt = '1') SELECT rbm_bitmap_to_str(rbm_group_bitmap(id)), collect_list(id)
		FROM (SELECT explode(array(5L, 1L, 5L, 4294967301L, -1L, 2L)) AS id) ids GROUP BY id = 2`, name)
	w.hive.Text(t, "INSERT INTO %s PARTITION (dt = '2') SELECT NULL, if(false, array(1L), NULL) FROM seed", name)
	w.requireImported(t, table{name: name, storage: s, structure: "printed String, users Array(Int64)", columns: []column{text("printed"), idArrays}}, 3)
}

func (w warehouse) testCollections(t *testing.T, s storage) {
	name := "collections_" + s.name
	w.hive.Text(t, "CREATE TABLE %s (names ARRAY<STRING>, counts MAP<STRING,INT>, users BINARY) PARTITIONED BY (dt STRING) %s", name, s.clause)
	w.hive.Text(t, "INSERT INTO %s PARTITION (dt = '1') SELECT array('a,b', '中', NULL), map('x:y', 1, 'z', NULL), users FROM seed", name)
	w.requireImported(t, table{
		name: name, storage: s, structure: "names Array(Nullable(String)), counts Map(String, Nullable(Int32)), users String",
		columns: []column{
			{"names Array(Nullable(String))", "names", "toJSONString(names)"},
			{"counts Map(String, Nullable(Int32))", "counts", "toJSONString(counts)"},
			blobs,
		},
	}, 1)
}

func (w warehouse) testPartitionValues(t *testing.T) {
	values := []string{
		"NULL", "'12:30/x=y'", "'100%'", "'%41'", "'a+b c'", "' edge '", "'北京'", `'it\'s "x"'`, "'{a,b}'", "'}'", "'*'", "'?'", "'[1]'", `'C:\\new'`,
		"'_x'", "'.x'", "'007'", "'7'", "'NULL'", `'a\tb'`, "'#&;'",
	}
	w.hive.Text(t, "CREATE TABLE folders (tag STRING, users BINARY) PARTITIONED BY (dt STRING) STORED AS PARQUET")
	w.hive.Text(t, "INSERT INTO folders PARTITION (dt) SELECT dt, users, dt FROM seed LATERAL VIEW explode(array(%s)) days AS dt", strings.Join(values, ", "))
	w.requireImported(t, table{name: "folders", storage: storages[0], columns: []column{text("tag"), blobs}}, len(values))
}
