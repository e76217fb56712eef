package migrate

import (
	"encoding/base64"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

func TestFilesAsHiveLeavesThem(t *testing.T) {
	s := start(t)
	for _, format := range []string{"Parquet", "ORC"} {
		s.write(format+"/dt=2027-01-01/000000_0", format, "SELECT tag AS TAG, users AS Users FROM ("+tags("a=1 4294967301")+")")
		s.write(format+"/dt=2027-01-01/000001_0", format, tags("b=2"))
		s.write(format+"/dt=12%3A30%2F1+1%25/000000_0", format, tags("a=3"))
		s.write(format+"/dt=__HIVE_DEFAULT_PARTITION__/000000_0", format, "SELECT CAST(NULL AS Nullable(String)) AS tag, CAST(NULL AS Nullable(String)) AS users")
		s.write(format+"/dt=2027-01-01/_temporary/000002_0", format, tags("uncommitted=9"))
		s.write(format+"/.hive-staging_1/000000_0", format, tags("uncommitted=9"))
		s.writeFile(format+"/dt=2027-01-02/000000_0", nil)

		for _, from := range []string{"file('%[1]s/*/*', %[1]s)", "file('%s/**')"} {
			s.createTags(daily)
			s.imports(fmt.Sprintf(from, format))
			s.requireTags("  []", "12:30/1+1% a [3]", "2027-01-01 a [1,4294967301]", "2027-01-01 b [2]")
		}
		s.exec("CREATE OR REPLACE TABLE cdp.tags (dt Nullable(String), tag Nullable(String), users " + state + ") ENGINE = " + daily + " SETTINGS allow_nullable_key = 1")
		s.imports("file('" + format + "/*/*')")
		require.Contains(t, s.imports("file('"+format+"/*/*')"), "Already there: 3 partitions")
		s.requireTags("12:30/1+1% a [3]", "2027-01-01 a [1,4294967301]", "2027-01-01 b [2]", "NULL NULL []")
	}
}

func TestFilesWithoutColumnNames(t *testing.T) {
	s := start(t)
	s.write("orc/dt=1/000000_0", "ORC", "SELECT '\"007' AS _col0, "+blob("1 2")+" AS _col1 UNION ALL SELECT NULL, NULL")
	s.writeFile("text/dt=1/000000_0", []byte("\"007\x01"+base64.RawStdEncoding.EncodeToString(legacy("1 2"))+"\r\n\\N\x01\\N\n"))
	s.writeFile("tsv/dt=1/000000_0", fmt.Appendf(nil, "\"007\t%X\n\\N\t\\N\n", legacy("1 2")))
	const structure = ", 'tag String, users String, dt String')"
	for _, from := range []string{"file('orc/*/*', ORC", "file('text/*/*', HiveText", "file('text/*/*', auto", "file('tsv/*/*', TSV"} {
		s.createTags(daily)
		require.Contains(t, s.imports(from+")"), "read in the target's order: `tag`, `users`")
		s.requireTags("1  []", "1 \"007 [1,2]")

		s.exec("DROP TABLE cdp.tags")
		s.importFails("the files name no columns", from+")", "--create")
		s.imports(from+structure, "--create")
		s.requireTags("1 \"007 [1,2]", "1 NULL []")
	}
	s.createTags(daily)
	s.importFails("the files have 2 columns and name none, but 1 names are known", "file('orc/*/*', ORC, 'users String')")
	s.importFails("does not have 2 fields", "file('tsv/*/*', HiveText)")
	s.requireTags()
}

func TestMissingColumnsAreErrors(t *testing.T) {
	s := start(t)
	s.createTags(daily)
	for _, format := range []string{"Parquet", "ORC"} {
		from := "file('" + format + "/*/*', " + format + ")"
		s.write(format+"/dt=1/0", format, "SELECT tag, users AS usres FROM ("+tags("a=1")+")")
		s.importFails("the source has no column `users`; it has `tag`, `usres`, `dt`", from)
		s.importFails("the source has no column `users`", "file('"+format+"/*/*', "+format+", 'tag String, users String')")

		// Only an older partition lacks it.
		s.write(format+"/dt=2/0", format, tags("b=2"))
		s.importFails("dt=1: FAILED", from)
		s.requireTags("2 b [2]")
	}
	s.importFails("has no column `usres`", "file('ORC/*/*', ORC)", "--bitmap", "usres")
	s.importFails("matches no data file", "file('nowhere/*/*', ORC)")
	s.exec("DROP TABLE cdp.tags")
	s.importFails("pass --create", "file('ORC/*/*', ORC)")
}

func TestTypesComeFromTheTarget(t *testing.T) {
	s := start(t)
	s.exec(`CREATE TABLE cdp.tags (dt Date, tag LowCardinality(String), n Nullable(UInt8), users AggregateFunction(groupBitmap, Int32),
		buyers AggregateFunction(groupBitmap, UInt16), loaded DateTime DEFAULT now(), month UInt32 MATERIALIZED toYYYYMM(dt))
		ENGINE = MergeTree PARTITION BY month ORDER BY (dt, tag)`)
	row := func(n string) string {
		return "SELECT 'a' AS tag, " + n + " AS n, 1 AS extra, " + blob("1 0xffffffffffffffff") + " AS users, " + blob("0-99") + " AS buyers"
	}
	s.write("tags/dt=2027-01-01/0", "Parquet", row("toInt64(7)"))
	s.write("tags/dt=2027-01-02/0", "Parquet", row("CAST(NULL AS Nullable(Int64))"))
	s.write("tags/dt=2027-02-01/0", "Parquet", row("toInt64(300)"))

	s.importFails("`buyers` holds bitmaps; name it with --bitmap", allParquet)
	output := s.importFails("(202702): FAILED: `n` would get 300", allParquet, "--bitmap", "BUYERS", "--format", "legacy64")
	require.Contains(t, output, "Not imported, since the target lacks them: `extra`")
	s.requireTags("2027-01-01 a [-1,1]", "2027-01-02 a [-1,1]")
	require.Equal(t, "7 100\nNULL 100", s.text("SELECT ifNull(toString(n), 'NULL'), bitmapCardinality(buyers) FROM cdp.tags ORDER BY dt"))
}

func TestWhere(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", tags("a=1", "b=2"))
	s.write("tags/dt=2/0", "Parquet", tags("a=3", "b=bad"))
	s.writeFile("tags/dt=0/0", []byte("never opened"))
	s.createTags(daily)
	s.imports(allParquet, "--where", "dt = '1' -- yesterday")
	s.requireTags("1 a [1]", "1 b [2]")
	s.imports("file('tags/dt=2/*', Parquet)", "--where", "tag = 'a' OR tag = 'c'")
	s.requireTags("1 a [1]", "1 b [2]", "2 a [3]")
	s.importFails("--where matches no row", allParquet, "--where", "dt = '9'")
	s.importFails("--where matches no row", "file('tags/dt=1/*', Parquet)", "--where", "tag = 'z'")
	s.importFails("folder values are strings", allParquet, "--where", "dt = 2027-01-01")
}

func TestTableAsSource(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE cdp.raw (dt String, tag LowCardinality(String), users Nullable(String)) ENGINE = MergeTree PARTITION BY dt ORDER BY tag",
		"INSERT INTO cdp.raw SELECT '1', 'a', 'AQEAAAA='", "INSERT INTO cdp.raw SELECT '2', 'b', 'AQEAAAAB'")
	s.importFails("in the column users, in the row (dt = '2', tag = 'b')", "cdp.raw", "--create", "--type", "UInt32", "--format", "doris")
	s.requireTags("1 a [1]")
	require.Equal(t, "AggregatingMergeTree dt dt, tag AggregateFunction(groupBitmap, UInt32)",
		s.text("SELECT engine, trim(BOTH '()' FROM partition_key), sorting_key, c.type FROM system.tables AS t, system.columns AS c WHERE t.name = 'tags' AND c.table = 'tags' AND c.name = 'users'"))

	// States are a source too, so a table can change its element type.
	s.succeeds("import", "--dsn", s.DSN+"/cdp", "--from", "tags", "--to", "wide", "--bitmap", "users", "--create")
	require.Equal(t, "[1]", s.text("SELECT toString(bitmapToArray(users)) FROM cdp.wide"))
}

func TestAwkwardNames(t *testing.T) {
	s := start(t)
	const database, table, key, bitmap, value = "标签 库", "it's `t`; DROP", "k'ey `1`", `用户 \ "ids"`, `中文 'a' ` + "`b`" + ` \ ); --`
	name := chsql.Name
	s.write("tags/日期 d=中 文%27%60%5C%7Bx}/0", "Parquet", fmt.Sprintf("SELECT %s AS %s, %s AS %s UNION ALL SELECT 'bad', 'x'", chsql.Quote(value), name(key), blob("5"), name(bitmap)))
	args := []string{"import", "--dsn", s.DSN, "--from", allParquet, "--to", database + "." + table, "--bitmap", bitmap, "--create", "--rejects", database + ".拒绝's"}
	s.succeeds(args...)
	require.Contains(t, s.succeeds(args...), "Already there: 1 partition")
	const want = "中 文'`\\{x} " + value + " [5]"
	const read = "SELECT `日期 d`, toString(assumeNotNull(%s)), toString(bitmapToArray(%s)) FROM %s"
	require.Equal(t, want, s.text(read, name(key), name(bitmap), name(database)+"."+name(table)))

	s.succeeds("export", "--dsn", s.DSN, "--from", database+"."+table, "--to", "file('o''ut/', Parquet)", "--format", "portable64", "--partition-by", "日期 d")
	s.succeeds("import", "--dsn", s.DSN, "--from", "file('o''ut/*/*', Parquet)", "--to", "cdp.back", "--bitmap", bitmap, "--create")
	require.Equal(t, want, s.text(read, name(key), name(bitmap), "cdp.back"))
}

func TestEveryVectorArrives(t *testing.T) {
	s := start(t)
	var blobs [][]byte
	members := 0
	for _, vector := range corpus.Vectors() {
		blobs, members = append(blobs, vector.Blob), members+len(vector.Members)
	}
	s.write("tags/0", "Parquet", "SELECT id, blob AS users FROM "+harness.Blobs(blobs...))
	s.imports("file('tags/*', Parquet)", "--create")
	require.Equal(t, fmt.Sprint(len(blobs), members), s.text("SELECT count(), sum(bitmapCardinality(users)) FROM cdp.tags"))
}

func TestReplacedRowsOfASourceAreLeftOut(t *testing.T) {
	s := start(t)
	s.createTags(daily)
	s.exec("CREATE TABLE cdp.raw (dt String, tag String, users String) ENGINE = ReplacingMergeTree ORDER BY tag", "SYSTEM STOP MERGES cdp.raw",
		"INSERT INTO cdp.raw SELECT '1', 'a', "+blob("1 2"), "INSERT INTO cdp.raw SELECT '1', 'a', "+blob("3"))
	s.imports("cdp.raw")
	s.requireTags("1 a [3]")
}

func TestNothingIsSkippedOrGuessedInSilence(t *testing.T) {
	s := start(t)
	s.createTags(daily)
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	s.write("tags/dt=2/HIVE_UNION_SUBDIR_1/0", "Parquet", tags("a=2"))
	s.write("tags/dt=3/_temporary/0/task/0", "Parquet", tags("a=3"))
	s.importFails(`HIVE_UNION_SUBDIR_1/0" is deeper than --from reaches`, allParquet)
	s.importFails("matches no data file", "file('tags/dt=3/**', Parquet)")
	s.importFails("there is no table", "tags/dt=1/*")
	s.importFails("is in a partition folder", "file('tags/dt=1/' || '0', Parquet)")
	s.imports("file('tags/*/?*', Parquet)")
	s.requireTags("1 a [1]")
	s.imports("file('tags/**', Parquet)")
	s.requireTags("1 a [1]", "2 a [2]")

	s.writeFile("csv/dt=4/0", fmt.Appendf(nil, "tag,usres\n007,%X\n", legacy("4")))
	s.importFails("the source has no column `users`", "file('csv/*/*', CSVWithNames, 'tag String, users String')")
	s.writeFile("csv/dt=5/0", fmt.Appendf(nil, "tag,users\n007,%X\n", legacy("5")))
	s.importFails("dt=4: FAILED", "file('csv/*/*', CSVWithNames)")
	s.requireTags("1 a [1]", "2 a [2]", "5 007 [5]")

	s.exec("ALTER TABLE cdp.tags ADD COLUMN kind LowCardinality(String)")
	s.importFails("could be taken for each other", "file('csv/*/*', HiveText)")
}

func TestKeysAreNeverAltered(t *testing.T) {
	s := start(t)
	load := func(typ, value, folder string) harness.Result {
		require.NoError(t, os.RemoveAll(s.File("tags")))
		s.write("tags/dt="+folder+"/0", "Parquet", "SELECT "+value+" AS tag, "+blob("1")+" AS users")
		s.exec("CREATE OR REPLACE TABLE cdp.tags (dt " + typ + ", tag " + typ + ", users " + state + ") ENGINE = " + daily)
		return harness.Chroaring(t, s.importArgs(allParquet)...)
	}
	require.Zero(t, load("Date", "toInt32(20270101)", "20270102").Code)
	s.requireTags("2027-01-02 2027-01-01 [1]")
	require.Zero(t, load("DateTime('UTC')", "'2027-01-01 05:00:00'", "__HIVE_DEFAULT_PARTITION__").Code)
	s.requireTags("1970-01-01 00:00:00 2027-01-01 05:00:00 [1]")
	for _, c := range [][3]string{
		{"Date", "'9999-12-31'", "2027-01-01"}, {"Date", "'2027-01-01'", "9999-12-31"}, {"DateTime", "'2027-01-01'", "2027010112"},
		{"UInt8", "1", "256"}, {"UInt8", "-1", "1"}, {"Array(UInt8)", "[300]", "[1]"},
	} {
		require.Equal(t, 1, load(c[0], c[1], c[2]).Code, c)
		s.requireTags()
	}

	// A column that was widened after the last file was written.
	require.NoError(t, os.RemoveAll(s.File("tags")))
	s.write("tags/dt=1/0", "Parquet", "SELECT toInt64(4294967301) AS tag, "+blob("1")+" AS users")
	s.write("tags/dt=2/0", "Parquet", "SELECT toInt32(5) AS tag, "+blob("2")+" AS users")
	s.createTags(daily)
	s.imports(allParquet)
	s.requireTags("1 4294967301 [1]", "2 5 [2]")
}
