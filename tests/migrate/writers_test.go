package migrate

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/corpus"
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
