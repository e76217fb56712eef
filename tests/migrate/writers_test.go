package migrate

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

func TestSwappedKeysStopAnImport(t *testing.T) {
	s := start(t)
	for format, name := range map[string]string{"doris": "doris-java-swapped-key.bin", "clickhouse": "jdbc-0.4.0-swapped-one-bucket.bin"} {
		s.run(format, func(s server) {
			input := corpus.InputNamed(name)
			s.write("tags/dt=1/0", "Parquet", unionOf(fmt.Sprintf("SELECT 'a' AS tag, unhex('%x') AS users", input.Content), "SELECT 'b', ''"))
			s.createTags(daily)
			s.refuses(allParquet, "--format", format, "--rejects", "cdp.bad").naming(format+"-swapped", "--trust-keys")
			s.requireTags()
			const members = "SELECT toString(arrayJoin(arraySort(bitmapToArray(users)))) FROM cdp.tags"

			s.imports(allParquet, "--format", format+"-swapped")
			require.Equal(s.t, input.Members, corpus.Set(s.text(members)))
			s.imports(allParquet, "--format", format, "--trust-keys", "--replace")
			require.NotEqual(s.t, input.Members, corpus.Set(s.text(members)))

			// A table that holds such states is mended by the same command.
			if format == "clickhouse" {
				s.exec("RENAME TABLE cdp.tags TO cdp.old")
				s.refuses("cdp.old", "--create").naming("clickhouse-swapped")
				s.imports("cdp.old", "--format", "clickhouse-swapped")
				require.Equal(s.t, input.Members, corpus.Set(s.text(members)))
			}
		})
	}
}

func TestColumnsThatAreSwappedInPart(t *testing.T) {
	s := start(t)
	const ids = "13800000000-13800000039"
	buckets := corpus.Buckets(corpus.Set(ids), false)
	mended := strings.ReplaceAll(fmt.Sprint(corpus.Set(ids)), " ", ",")
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "sources.md"))
	require.NoError(t, err)
	choice := string(regexp.MustCompile(`(?s)--from cdp.mixed .*?--column "(.*?)"`).FindSubmatch(page)[1])
	createMixed := func(s server, rows ...string) {
		s.exec("CREATE TABLE cdp.mixed ENGINE = MergeTree ORDER BY tag AS SELECT '1' AS dt, * FROM (" + unionOf(rows...) + ")")
		s.createTags(daily)
	}
	row := func(tag, users string) string { return "SELECT '" + tag + "' AS tag, " + users + " AS users" }
	swappedState := fmt.Sprintf("unhex('%x')", corpus.SwappedState(buckets))

	for format, users := range map[string][2]string{
		"clickhouse": {stateOf(ids), "CAST(" + swappedState + " AS " + state + ")"},
		"doris":      {"bitmapToRoaring(" + stateOf(ids) + ", 'doris')", fmt.Sprintf("unhex('%x')", corpus.SwappedDoris(buckets))},
	} {
		s.run(format, func(s server) {
			createMixed(s, row("sound", users[0]), row("swapped", users[1]))
			s.refuses("cdp.mixed", "--format", format).naming("every large row", "--column")
			s.refuses("cdp.mixed", "--format", format+"-swapped", "--rejects", "cdp.bad").naming("is 13800000000 as '"+format+"'", "every large row", "--column", "--trust-keys")
			s.imports("cdp.mixed", "--column", strings.ReplaceAll(choice, "clickhouse", format))
			s.requireTags("1 sound "+mended, "1 swapped "+mended)

			s.imports("cdp.mixed", "--format", format+"-swapped", "--trust-keys", "--replace")
			require.Equal(s.t, "216172783028881920", s.text("SELECT bitmapMin(users) FROM cdp.tags WHERE tag = 'sound'"))
			s.succeeds(s.verifyArgs("cdp.mixed", "--format", format+"-swapped", "--trust-keys")...)
			result := harness.Chroaring(s.t, s.verifyArgs("cdp.mixed", "--format", format+"-swapped")...)
			require.Equal(s.t, 1, result.Code)
			require.Contains(s.t, result.Stdout+result.Stderr, "every large row")
		})
	}
	s.run("small state", func(s server) {
		createMixed(s, row("small", stateOf("216172782113783813")))
		for _, format := range []string{"auto", "clickhouse-swapped"} {
			s.refuses("cdp.mixed", "--format", format).naming("12884901893", "member by member")
		}
		s.imports("cdp.mixed", "--trust-keys")
		s.requireTags("1 small [216172782113783813]")
	})
	for name, users := range map[string]string{
		"detected":       swappedState,
		"negative":       fmt.Sprintf("unhex('%x')", corpus.SwappedState(corpus.Buckets(corpus.Set(ids+" 0xffffffffffffffff"), false))),
		"keys unordered": fmt.Sprintf("unhex('%x')", corpus.SwappedState(corpus.Buckets(corpus.Set(ids+" 0x10000000000"), false))),
	} {
		s.run(name, func(s server) {
			createMixed(s, row("low", "toString("+stateOf("1")+")"), row("swapped", users))
			s.refuses("cdp.mixed", "--rejects", "cdp.bad").naming("--format clickhouse-swapped")
			s.refuses("cdp.mixed", "--rejects", "cdp.bad", "--format", "clickhouse").naming("--format clickhouse-swapped")
			s.refuses("cdp.mixed", "--rejects", "cdp.bad", "--trust-keys").naming("--format clickhouse --trust-keys")
			s.imports("cdp.mixed", "--rejects", "cdp.bad", "--format", "clickhouse", "--trust-keys")
		})
	}
}

func TestSparksOwnBitmaps(t *testing.T) {
	s := start(t)
	input := corpus.InputNamed("spark-construct-agg.parquet")
	s.writeFile("tags/dt=1/0", input.Content)
	s.createTarget("dt String", "AggregatingMergeTree ORDER BY dt")
	s.refuses(allParquet).naming("roaringFromSpark")
	s.imports(allParquet, "--column", "users=roaringFromSpark(users, bucket)")
	require.Equal(t, input.Members, corpus.Set(s.text("SELECT DISTINCT toString(arrayJoin(bitmapToArray(users))) FROM cdp.tags")))
}

func TestFilesThatNameNoColumnsAndLackTheBitmaps(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "ORC", "SELECT 'a' AS _col0")
	s.createTags(daily)
	s.refuses("file('tags/*/*', ORC, 'tag String, users String')").naming("has no column `users`; it has `tag`")
}

func TestStatesOfANullableColumn(t *testing.T) {
	s := start(t)
	s.exec(`CREATE TABLE cdp.raw ENGINE = MergeTree ORDER BY tuple() AS SELECT '1' AS dt, tag, groupBitmapState(id) AS users
		FROM values('tag String, id Nullable(Int32)', ('a', 1), ('a', NULL), ('a', 7), ('b', NULL)) GROUP BY tag`)
	s.createTags(daily)
	s.imports("cdp.raw")
	s.requireTags("1 a [1,7]", "1 b []")

	s.exec("CREATE OR REPLACE TABLE cdp.tags (dt String, tag String, users AggregateFunction(groupBitmap, Nullable(UInt32))) ENGINE = AggregatingMergeTree ORDER BY (dt, tag)")
	s.write("tags/dt=1/0", "Parquet", tags("a=1-99", "a=200"))
	s.write("tags/dt=2/0", "Parquet", tags("a=1"))
	s.imports(allParquet)
	s.write("tags/dt=2/0", "Parquet", tags("a=2 3"))
	s.imports("file('tags/dt=2/*')", "--replace")
	s.merge()
	s.succeeds(s.verifyArgs(allParquet)...)
	require.Equal(t, "1 100\n2 2", s.text("SELECT dt, toUInt64(assumeNotNull(groupBitmapMerge(users))) FROM cdp.tags GROUP BY dt ORDER BY dt"))
}
