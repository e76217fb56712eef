package migrate

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/internal/report"
	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

func (s server) exportArgs(to string, more ...string) []string {
	return append([]string{"export", "--dsn", s.DSN, "--from", "cdp.tags", "--to", to, "--format", "legacy64"}, more...)
}

// exportViewArgs exports one row of some columns, with a bitmap after them.
func (s server) exportViewArgs(columns, to string, more ...string) []string {
	return s.exportArgs(to, append(more, "--from", "view(SELECT "+columns+", bitmapBuild([1]) AS users)")...)
}

type exportDocument struct {
	report.Outcome
	OK            bool
	Error         string
	Rows, Members int
}

func (s server) exportJSON(code int, args ...string) (document exportDocument) {
	s.t.Helper()
	result := harness.Chroaring(s.t, append(args, "--json")...)
	require.Equal(s.t, code, result.Code, result.Stderr)
	require.NoError(s.t, json.Unmarshal([]byte(result.Stdout), &document), result.Stdout)
	require.Equal(s.t, code == 0, document.OK)
	return document
}

func TestExportWritesOneRowForEachKey(t *testing.T) {
	s := start(t)
	s.createTags(daily)
	s.exec("SYSTEM STOP MERGES cdp.tags", "INSERT INTO cdp.tags SELECT arrayJoin(['1', '2']), 'a', bitmapBuild([toUInt64(1)])",
		"INSERT INTO cdp.tags SELECT '1', 'a', bitmapBuild([4294967301])")
	for _, file := range []string{"file('out/tags.parquet')", "file('out/tags', ORC)"} {
		s.succeeds(s.exportArgs(file)...)
		require.Equal(t, "1 a 1\n2 a 1", s.text("SELECT toString(assumeNotNull(dt)) AS d, toString(assumeNotNull(tag)), toUInt8(assumeNotNull(users) = if(d = '1', %s, %s)) FROM %s ORDER BY d",
			blob("1 4294967301"), blob("1"), file))
	}
	require.Equal(t, "None SNAPPY", s.text("SELECT c.logical_type, c.compression FROM file('out/tags.parquet', ParquetMetadata) ARRAY JOIN columns AS c WHERE c.name = 'users'"))
}

func TestExportDoesNotOverwrite(t *testing.T) {
	s := start(t)
	s.createTags(daily)
	s.exec("INSERT INTO cdp.tags SELECT arrayJoin(['', '1', 'a/b:c']), 'a', bitmapBuild([toUInt64(1)])")
	const to = "file('out', Parquet)"
	s.writeFile("out/dt=1/part-0.parquet", []byte("precious"))
	s.fails("dt=1/part-0.parquet exists, so nothing was written", s.exportArgs(to, "--partition-by", "dt")...)
	require.NoDirExists(t, s.File("out", "dt=__HIVE_DEFAULT_PARTITION__"))

	s.succeeds(s.exportArgs(to, "--partition-by", "dt", "--where", "dt != '1'")...)
	content, err := os.ReadFile(s.File("out", "dt=1", "part-0.parquet"))
	require.NoError(t, err)
	require.Equal(t, "precious", string(content))
	require.FileExists(t, s.File("out", "dt=a%2Fb%3Ac", "part-0.parquet"))

	result := harness.Chroaring(t, s.exportArgs(to, "--partition-by", "dt", "--overwrite")...)
	require.Equal(t, "CREATE EXTERNAL TABLE `tags` (`tag` STRING, `users` BINARY)\nPARTITIONED BY (`dt` STRING)\nSTORED AS PARQUET LOCATION 'file://"+s.File("out")+"';\n"+
		"SET hive.msck.path.validation=ignore;\nMSCK REPAIR TABLE `tags`;\n", result.Stdout)
	s.createTags(daily)
	s.imports("file('out/*/*', Parquet)")
	s.requireTags(" a [1]", "1 a [1]", "a/b:c a [1]")
}

func TestExportRefusals(t *testing.T) {
	s := start(t)
	s.createTags(daily)
	s.fails("must name the format Parquet or ORC", s.exportArgs("file('out.csv', CSV)")...)
	s.fails("--to must be file, s3 or hdfs", s.exportArgs("cdp.other")...)
	s.fails("--partition-by: `users` is not a plain column", s.exportArgs("file('out', ORC)", "--partition-by", "users")...)
	s.exec("ALTER TABLE cdp.tags ADD COLUMN u AggregateFunction(uniq, UInt8)")
	s.fails("for which we know no Hive type", s.exportArgs("file('out', ORC)")...)
}

func TestExportRefusesTypesAndNames(t *testing.T) {
	s := start(t)
	for columns, message := range map[string]string{
		"(1, 2) AS a":               "`a` is Tuple(UInt8, UInt8), for which we know no Hive type",
		"[toDecimal256(1, 0)] AS a": "`a` is Array(Decimal(76, 0)), for which",
		"1 AS os, 2 AS OS":          "`os` and `OS` are one name to Hive",
		"1 AS `a,b`":                "the name `a,b` holds a comma",
		"1 AS `${env:HOME}`":        "the name `${env:HOME}` holds",
	} {
		s.fails(message, s.exportViewArgs(columns, "file('out/', Parquet)")...)
	}
	s.fails("`m` is not a plain column", s.exportViewArgs("map(1, 2) AS m", "file('out/', Parquet)", "--partition-by", "m")...)
	s.fails("no AggregateFunction(groupBitmap, T) column", s.exportArgs("file('out/', Parquet)", "--from", "view(SELECT 1 AS a)")...)
	s.fails("--time-zone: ", s.exportViewArgs("1 AS a", "file('out/', Parquet)", "--time-zone", "Mars/Olympus")...)
	require.NoDirExists(t, s.File("out"))
	require.Contains(t, s.succeeds(s.exportViewArgs("[1] AS `n.x`", "file('out/', Parquet)")...), "may fail to read a column named `n.x`")
}

func TestExportFindsAMemberThatDoesNotFitBeforeItWrites(t *testing.T) {
	s := start(t)
	s.createTags(daily)
	s.exec("INSERT INTO cdp.tags SELECT arrayJoin(['1', '2']), 'a', bitmapBuild([toUInt64(4294967295)])")
	args := s.exportArgs("file('out/', Parquet)", "--partition-by", "dt", "--overwrite", "--format", "roaring32")
	s.succeeds(args...)
	read := func() string {
		return s.text("SELECT hex(MD5(raw_blob)) FROM file('out/*/*', RawBLOB) ORDER BY _path SETTINGS use_hive_partitioning = 0")
	}
	before := read()

	s.exec("INSERT INTO cdp.tags SELECT '1', 'b', bitmapBuild([toUInt64(2)])", "INSERT INTO cdp.tags SELECT '2', 'b', bitmapBuild([4294967301])")
	output := s.fails("dt=2/part-0.parquet: `users` cannot be written as roaring32: clickhouse: member 4294967301 does not fit", args...)
	require.NotContains(t, output, "again")
	document := s.exportJSON(1, args...)
	require.Equal(t, "not written", document.Partitions[0].Error)
	require.Contains(t, document.Partitions[1].Error, "4294967301")
	require.Equal(t, 2, document.Sum(report.Failed).Partitions)
	require.Empty(t, document.DDL)
	require.Equal(t, before, read())

	signed := func(member string) []string {
		return s.exportArgs("file('signed/', Parquet)", "--format", "roaring32", "--from", "view(SELECT bitmapBuild([toInt64("+member+")]) AS users)")
	}
	s.fails("member 2147483648 does not fit Int32", signed("2147483648")...)
	s.succeeds(signed("-2147483648")...)
}

func TestExportFindsValuesThatHiveWouldAlterBeforeItWrites(t *testing.T) {
	s := start(t)
	const parquet, orc, folder = "Parquet", "ORC", "folder"
	for _, c := range []struct{ value, place, message string }{
		{"unhex('41ff')", parquet, "'A\uFFFD', which is not UTF-8"},
		{"map('k', ['a', unhex('ff')])", orc, "is not UTF-8"},
		{"[map(1, 'a', 1, 'b')]", parquet, "'[{1:'a',1:'b'}]', which has a key twice"},
		{"toDateTime64('2027-01-02 03:04:05.123456789', 9, 'UTC')", parquet, "'2027-01-02 03:04:05.123456789', which would change as DateTime64(6"},
		{"[NULL, toDateTime64('2027-01-02 03:04:05.0000001', 7, 'UTC')]", parquet, "would change"},
		{"toDateTime64('1900-01-01 00:00:00', 0, 'Asia/Shanghai')", parquet, "is before 1900"},
		{"toDateTime64('1969-12-31 23:59:59.5', 1, 'UTC')", orc, "is before 1970 and has a fraction"},
		{"toDateTime64('2299-12-31 00:00:00', 0, 'UTC')", orc, "is after 2261"},
		// Both are 01:30 on the night when New York's summer time ends.
		{"toDateTime(arrayJoin([1793511000, 1793514600]), 'America/New_York')", orc, "'2026-11-01 01:30:00', which shares its wall-clock time"},
		{"toDateTime(arrayJoin([1793511000, 1793514600]), 'America/New_York')", folder, "shares its wall-clock time"},
		{"'__HIVE_DEFAULT_PARTITION__'", folder, "is Hive's name for the folder of NULL"},
		{"toNullable('')", folder, "shares Hive's folder with NULL"},
		{"CAST(NULL, 'Nullable(Bool)')", folder, "would read as true"},
		{"nan", folder, "would read as NULL"},
		{"repeat('/', 85)", folder, "a folder's name would have 257 bytes"},
	} {
		args := s.exportViewArgs(c.value+" AS v", "file('out/', "+c.place+")")
		if c.place == folder {
			args = s.exportViewArgs(c.value+" AS v", "file('out/', Parquet)", "--partition-by", "v")
		}
		output := s.fails(c.message, args...)
		require.Regexp(t, "`v` holds|v=", output)
		require.NoDirExists(t, s.File("out"), c.value)
	}
	// The ways out that the messages name.
	s.succeeds(s.exportViewArgs("toDateTime64(arrayJoin(['1969-12-31 23:59:59.5', '2299-12-31 00:00:00']), 6, 'UTC') AS v", "file('a/', Parquet)")...)
	s.succeeds(s.exportViewArgs("toDateTime(arrayJoin([1793511000, 1793514600]), 'America/New_York') AS v", "file('b/', ORC)", "--time-zone", "UTC")...)
}

func TestExportReadsItsFilesBack(t *testing.T) {
	s := start(t)
	for name, query := range map[string]string{
		"a side column": "SELECT rand64() AS a, bitmapBuild([1]) AS users",
		"a member":      "SELECT 1 AS a, bitmapBuild([rand64()]) AS users",
		"rows":          "SELECT number AS a, bitmapBuild([1]) AS users FROM numbers(200) WHERE rand() % 2",
	} {
		output := s.fails("part-0.parquet differs from the source", s.exportArgs("file('out/', Parquet)", "--overwrite", "--from", "view("+query+")")...)
		require.NotContains(t, output, "Exported", name)
		require.NotContains(t, output, "CREATE", name)
	}
}

func TestExportNamesWhatItDidNotWrite(t *testing.T) {
	s := start(t)
	s.createTags(daily)
	s.exec("INSERT INTO cdp.tags SELECT arrayJoin(['1', '2:0']), 'a', bitmapBuild([toUInt64(1)])")
	args := s.exportArgs("file('out/', Parquet)", "--partition-by", "dt", "--overwrite")
	require.NotContains(t, s.succeeds(args...), "stale")

	s.exec("ALTER TABLE cdp.tags DROP PARTITION '2:0'")
	for _, path := range []string{"dt=1/000000_0", "dt=1/.000000_0.crc", "_SUCCESS", "old.parquet", "backup/dt=1/part-0.parquet"} {
		s.writeFile("out/"+path, []byte("x"))
	}
	result := harness.Chroaring(t, args...)
	require.Zero(t, result.Code, result.Stderr)
	_, named, _ := strings.Cut(result.Stderr, "stale:")
	require.Equal(t, []string{"dt=1/000000_0", "old.parquet", "backup/dt=1/", "dt=2%3A0/"}, strings.Fields(named))
	require.Equal(t, strings.Fields(named), s.exportJSON(0, args...).Stale)
	require.FileExists(t, s.File("out", "dt=2%3A0", "part-0.parquet"))
	// The DDL declares the folder as it is.
	require.Contains(t, result.Stdout, "PARTITION (`dt` = '2:0') LOCATION 'file://"+s.File("out", "dt=2%3A0")+"'")
	require.NotContains(t, result.Stdout, "backup")

	result = harness.Chroaring(t, append(args, "--where", "0")...)
	require.Zero(t, result.Code, result.Stderr)
	require.Regexp(t, "(?s)no file was written.*stale.*dt=1/part-0.parquet", result.Stderr)
	require.Empty(t, result.Stdout)
}

func TestExportOfNoRows(t *testing.T) {
	s := start(t)
	s.createTags(daily)
	for _, format := range []string{"Parquet", "ORC"} {
		require.Contains(t, s.succeeds(s.exportArgs("file('"+format+"/', "+format+")")...), "0 rows")
		require.Equal(t, "0", s.text("SELECT count() FROM file('%s/*', %[1]s)", format))
	}
}

func TestExportJSON(t *testing.T) {
	s := start(t)
	s.createTags(daily)
	s.exec("INSERT INTO cdp.tags SELECT arrayJoin(['', '1']), arrayJoin(['a', 'b']), bitmapBuild([1, 2, 4294967301])")
	args := s.exportArgs("file('out/', Parquet)", "--partition-by", "dt")
	document, day := s.exportJSON(0, args...), "1"
	require.Equal(t, []any{"export", "out/", 4, 12}, []any{document.Command, document.Target, document.Rows, document.Members})
	require.Equal(t, []report.Partition{
		{Label: "dt=__HIVE_DEFAULT_PARTITION__/part-0.parquet", Values: map[string]*string{"dt": nil}, Action: report.Exported, Rows: 2, Members: 6, Keys: []string{}},
		{Label: "dt=1/part-0.parquet", Values: map[string]*string{"dt": &day}, Action: report.Exported, Rows: 2, Members: 6, Keys: []string{}},
	}, document.Partitions)
	require.Equal(t, harness.Chroaring(t, append(args, "--overwrite")...).Stdout, document.DDL)

	require.Contains(t, s.exportJSON(1, args...).Error, "exists")
	require.Contains(t, s.exportJSON(1, append(args, "--from", "cdp.none")...).Error, "no table cdp.none")
}

func TestExportDeclaresUInt64ByItsTypeAlone(t *testing.T) {
	s := start(t)
	for _, id := range []string{"5", "18446744073709551615"} {
		require.Contains(t, s.succeeds(s.exportViewArgs("toUInt64("+id+") AS id", "file('out/"+id+".parquet')")...), "`id` DECIMAL(20,0)")
	}
	require.Equal(t, "5\n18446744073709551615", s.text("SELECT toString(assumeNotNull(id)) FROM file('out/*', Parquet) ORDER BY id"))
}

func TestExportOfOtherStates(t *testing.T) {
	s := start(t)
	s.exec(`CREATE TABLE cdp.tags (a AggregateFunction(groupBitmapOr, AggregateFunction(groupBitmap, UInt8)), b AggregateFunction(groupBitmap, Int16)) ENGINE = Memory
		AS SELECT groupBitmapOrState(bitmapBuild([1, 2])), groupBitmapState(toInt16(7))`)
	require.Equal(t, 3, s.exportJSON(0, s.exportArgs("file('out.parquet')")...).Members)
	require.Equal(t, fmt.Sprintf("%X %X", legacy("1 2"), legacy("7")), s.text("SELECT hex(assumeNotNull(a)), hex(assumeNotNull(b)) FROM file('out.parquet')"))
}

func TestExportOfSimpleAggregatesAndNullableStates(t *testing.T) {
	s := start(t)
	s.exec(`CREATE TABLE cdp.tags (tag UInt8, simple SimpleAggregateFunction(anyLast, AggregateFunction(groupBitmap, Int32)),
			nullable AggregateFunction(groupBitmap, Nullable(UInt64))) ENGINE = AggregatingMergeTree ORDER BY tag`,
		// Tag 0 has only NULLs, tag 1 a small state, and tag 2 a large one.
		`INSERT INTO cdp.tags SELECT tag, groupBitmapState(toInt32(-tag)), groupBitmapState(if(number < [0, 2, 40][tag + 1], number, NULL))
			FROM numbers(50) ARRAY JOIN [0, 1, 2] AS tag GROUP BY tag`)
	require.Equal(t, 45, s.exportJSON(0, s.exportArgs("file('out.parquet')")...).Members)
	require.Equal(t, "[0] []\n[-1] [0,1]\n[-2] "+s.text("SELECT toString(range(40))"), s.text(`SELECT toString(bitmapToArray(bitmapFromRoaringInt64(simple))),
		toString(bitmapToArray(bitmapFromRoaring(nullable))) FROM file('out.parquet') ORDER BY tag`))

	result := harness.Chroaring(t, s.exportViewArgs("groupBitmapOrNullState(1) AS flagged", "file('other.parquet')")...)
	require.Equal(t, 1, result.Code)
	require.Contains(t, result.Stderr, "groupBitmapOrNull, UInt8) are not those of a plain bitmap")
}

func TestExportAsArt64(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE cdp.tags ENGINE = Memory AS SELECT groupBitmapState(toInt64(number * 70000 - 1)) AS users FROM numbers(100000)")
	require.Equal(t, 100_000, s.exportJSON(0, s.exportArgs("file('out.parquet')", "--format", "art64")...).Members)
	blob := corpus.Hex(s.text("SELECT hex(assumeNotNull(users)) FROM file('out.parquet')"))
	for _, version := range harness.RoaringVersions {
		read, err := harness.Peer(version, [][]byte{[]byte("art64"), blob}, "read")
		harness.Need(t, err)
		require.True(t, slices.Equal(corpus.Set("69999-6999929999/70000 0xffffffffffffffff"), harness.Longs(read[0])), version)
	}
}

func TestExportUnderProfilesAndGrants(t *testing.T) {
	accounts := []harness.Account{
		{Name: "limit", Settings: "limit=41 offset=1 additional_result_filter=0"},
		{Name: "aggregates", Settings: "empty_result_for_aggregation_by_empty_set=1 aggregate_functions_null_for_empty=1 extremes=1 force_primary_key=1"},
		{Name: "meanings", Settings: "data_type_default_nullable=1 cast_keep_nullable=1 prefer_column_name_to_alias=1 compatibility=23.8 use_query_cache=1"},
		{Name: "files", Settings: "engine_file_allow_create_multiple_files=1 output_format_parquet_string_as_string=1 output_format_parquet_compression_method=lz4"},
		{Name: "granted", Grants: []string{"SELECT ON cdp.tags", "FILE, CREATE TEMPORARY TABLE ON *.*"}},
	}
	refused := []harness.Account{
		{Name: "fixed", Settings: "limit=41", Constraints: "<limit><const/></limit>"},
		{Name: "capped", Settings: "max_rows_to_read=100 read_overflow_mode=break"},
	}
	s := startWithAccounts(t, append(accounts, refused...)...)
	s.createTags(daily)
	s.exec("INSERT INTO cdp.tags SELECT toString(number % 2), toString(number), bitmapBuild([number]) FROM numbers(600)")
	as := func(user string, more ...string) []string {
		return s.as(user).exportArgs("file('"+user+"/', Parquet)", append(more, "--partition-by", "dt")...)
	}
	requireWhole := func(user, compression string) {
		require.Equal(t, "600 600", s.text("SELECT count(), uniqExact(users) FROM file('%s/*/*', Parquet)", user), user)
		require.Equal(t, "None "+compression, s.text("SELECT c.logical_type, c.compression FROM file('%s/dt=1/*', ParquetMetadata) ARRAY JOIN columns AS c WHERE c.name = 'users'", user))
	}
	for _, account := range accounts {
		s.succeeds(as(account.Name)...)
		requireWhole(account.Name, "SNAPPY")
	}
	s.fails("limit", as("fixed")...)
	s.fails("max_rows_to_read", as("capped")...)
	require.NoDirExists(t, s.File("fixed"))
	require.NoDirExists(t, s.File("capped"))
	s.succeeds(as("capped", "--setting", "max_rows_to_read=0", "--setting", "output_format_parquet_compression_method=zstd")...)
	requireWhole("capped", "ZSTD")
}

func TestExportAdvisesARerunOnlyIfItCanHelp(t *testing.T) {
	s := start(t)
	s.createTags(daily)
	s.exec("INSERT INTO cdp.tags SELECT arrayJoin(['1', '2', '3']), 'a', bitmapBuild([toUInt64(1)])")
	s.writeFile("out/dt=2", []byte("a file in the folder's way"))
	document := s.exportJSON(1, s.exportArgs("file('out/', Parquet)", "--partition-by", "dt")...)
	require.Contains(t, document.Error, "dt=2/part-0.parquet may be incomplete")
	require.NotContains(t, document.Error, "again")
	require.Equal(t, []report.Action{report.Exported, report.Failed, report.Failed},
		[]report.Action{document.Partitions[0].Action, document.Partitions[1].Action, document.Partitions[2].Action})

	slow := s.exportArgs("file('slow/', Parquet)", "--where", "NOT sleep(1)", "--from", "view(SELECT bitmapBuild([1]) AS users)", "--overwrite")
	for code, cut := range map[int]func(*os.Process){
		130: func(p *os.Process) { require.NoError(t, p.Signal(syscall.SIGINT)) },
		1:   func(*os.Process) { require.NoError(t, s.Restart()) },
	} {
		const writing = "(SELECT count() FROM system.processes WHERE query LIKE 'INSERT INTO FUNCTION%')"
		s.waitFor(writing + " = 0")
		var stderr strings.Builder
		command := harness.Command(t, slow...)
		command.Stderr = &stderr
		require.NoError(t, command.Start())
		s.waitFor(writing + " = 1")
		cut(command.Process)
		require.Error(t, command.Wait())
		require.Equal(t, code, command.ProcessState.ExitCode(), &stderr)
		require.Contains(t, stderr.String(), "Run the command again with --overwrite")
	}
	s.succeeds(slow...)
}

func TestExportThenImportIsExact(t *testing.T) {
	s := start(t)
	const columns = `(day Date, city LowCardinality(Nullable(String)), id UInt64, small UInt8, price Decimal(12, 2), ratio Float32, yes Bool, kind Enum8('a' = 1, '1' = 2),
		code FixedString(3), key UUID, huge Int128, address IPv4, born Date32, Seen DateTime('America/New_York'), exact Nullable(DateTime64(9, 'Asia/Shanghai')),
		names Array(Nullable(String)), counts Map(String, UInt32), times Map(UInt16, Array(DateTime('Asia/Shanghai'))), users AggregateFunction(groupBitmap, Int64))
		ENGINE = MergeTree PARTITION BY day ORDER BY id`
	s.exec("CREATE TABLE cdp.tags "+columns, `INSERT INTO cdp.tags VALUES
		('2027-01-31', 'a/b:{c}', 18446744073709551615, 255, -1.25, 0.1, true, '1', 'ab', '61f0c404-5cb3-11e7-907b-a6006ad3dba0', -170141183460469231731687303715884105728, '10.0.0.1',
			'1900-01-01', '2027-07-01 12:00:00', '1988-07-01 03:04:05.123456', ['中', NULL, ''], {'a': 4294967295}, {65535: ['2027-01-02 03:04:05']}, bitmapBuild([-1, 4294967301])),
		('1970-01-01', NULL, 0, 0, 0, nan, false, 'a', '', '00000000-0000-0000-0000-000000000000', 0, '0.0.0.0',
			'2299-12-31', 0, NULL, [], {}, {}, bitmapBuild(emptyArrayInt64()))`)
	const read = "SELECT formatRowNoNewline('TSV', * REPLACE (arraySort(bitmapToArray(users)) AS users)) FROM cdp.%s ORDER BY id"
	for i, c := range []struct {
		format string
		flags  []string
	}{{"Parquet", nil}, {"ORC", nil}, {"ORC", []string{"--time-zone", "Asia/Tokyo"}}} {
		s.exec("CREATE OR REPLACE TABLE cdp.back " + columns)
		s.succeeds(s.exportArgs(fmt.Sprintf("file('out%d/', %s)", i, c.format), append(c.flags, "--partition-by", "day", "--partition-by", "city")...)...)
		s.imports(fmt.Sprintf("file('out%d/*/*/*', %s)", i, c.format), append(c.flags, "--to", "cdp.back")...)
		require.Equal(t, s.text(read, "tags"), s.text(read, "back"), c)
	}
}
