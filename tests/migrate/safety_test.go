package migrate

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/tests/harness"
)

func TestOtherRowsAreLeftAlone(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	s.write("tags/dt=2/0", "Parquet", tags("a=2"))
	for _, engine := range []string{daily, "MergeTree PARTITION BY dt ORDER BY tag"} {
		s.createTags(engine)
		s.exec("SYSTEM STOP MERGES cdp.tags", "INSERT INTO cdp.tags SELECT arrayJoin(['1', '3']), 'old', bitmapBuild([toUInt64(9)])")
		s.importFails("('1'): FAILED: the target holds other rows there", allParquet)
		s.requireTags("1 old [9]", "2 a [2]", "3 old [9]")

		for range 2 {
			s.imports(allParquet, "--append")
			s.requireTags("1 a [1]", "1 old [9]", "2 a [2]", "3 old [9]")
		}
		for _, flag := range []string{"--replace", "--replace", "--append", "--create"} {
			s.imports(allParquet, flag)
			s.requireTags("1 a [1]", "2 a [2]", "3 old [9]")
		}

		// The record of an append does not outlive its rows.
		s.write("other/dt=1/0", "Parquet", tags("b=5"))
		s.imports("file('other/*/*', Parquet)", "--replace")
		s.imports(allParquet, "--append")
		s.requireTags("1 a [1]", "1 b [5]", "2 a [2]", "3 old [9]")
		s.exec("SYSTEM START MERGES cdp.tags", "ALTER TABLE cdp.tags DELETE WHERE tag = 'a' SETTINGS mutations_sync = 1")
		s.imports(allParquet, "--append")
		s.requireTags("1 a [1]", "1 b [5]", "2 a [2]", "3 old [9]")
	}
}

func TestRerunSeesChanges(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	s.write("tags/dt=2/0", "Parquet", tags("a=2"))
	s.createTags(daily)
	require.Contains(t, s.imports(allParquet), "Imported and verified 2 partitions into cdp.tags")
	require.Contains(t, s.imports(allParquet), "Already there: 2 partitions")

	s.exec("ALTER TABLE cdp.tags DROP PARTITION '2'")
	s.write("tags/dt=1/0", "Parquet", tags("a=7"))
	s.importFails("holds other rows", allParquet)
	s.requireTags("1 a [1]", "2 a [2]")
	s.imports(allParquet, "--replace")
	s.requireTags("1 a [7]", "2 a [2]")
}

func TestRowsThatShareAKey(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", tags("a=1 2", "a=2 3", "b=4"))
	s.write("tags/dt=2/0", "Parquet", tags("a=5"))
	s.createTags(daily)
	s.imports(allParquet)
	s.exec("OPTIMIZE TABLE cdp.tags FINAL")
	require.Contains(t, s.imports(allParquet), "Already there: 2 partitions")
	s.requireTags("1 a [1,2,3]", "1 b [4]", "2 a [5]")

	s.write("tags/dt=1/0", "Parquet", tags("a=1 2", "a=2 8", "b=4"))
	s.importFails("holds other rows", allParquet)

	s.createTags("ReplacingMergeTree PARTITION BY dt ORDER BY tag")
	s.importFails("would keep the members of only one", allParquet)
	require.ErrorContains(t, s.runScript(s.imports(allParquet, "--dry-run")), "would keep the members of only one")
	s.requireTags("2 a [5]")
}

func TestTargetPartitionsDifferFromFolders(t *testing.T) {
	s := start(t)
	s.write("tags/dt=11/0", "Parquet", tags("a=1", "b=2"))
	s.write("tags/dt=12/0", "Parquet", tags("a=3"))
	s.write("tags/dt=21/0", "Parquet", tags("b=4"))
	for partitionBy, count := range map[string]string{"tuple()": "1 partition", "substring(dt, 1, 1)": "2 partitions", "tag": "2 partitions", "(dt, length(tag) % 2)": "3 partitions"} {
		s.createTags("MergeTree PARTITION BY " + partitionBy + " ORDER BY tuple() TTL toDate('2100-01-01') + length(dt) SETTINGS index_granularity = 64")
		require.Contains(t, s.imports(allParquet), "verified "+count)
		require.Contains(t, s.imports(allParquet), "Already there: "+count)
		s.requireTags("11 a [1]", "11 b [2]", "12 a [3]", "21 b [4]")
	}
}

func TestVerificationCatchesASwappedMember(t *testing.T) {
	s := start(t)
	// 201 becomes 202 on its way back to the server, in a small state, in a large
	// one, and in one whose key another row shares.
	s.write("tags/dt=1/0", "Parquet", tags("a=1 201"))
	s.write("tags/dt=2/0", "Parquet", tags("a=1-99/2 201"))
	s.write("tags/dt=3/0", "Parquet", tags("a=1 201", "a=2 3"))
	s.write("tags/dt=4/0", "Parquet", tags("a=1 2"))
	s.createTags(daily)
	restore := s.wrapWorker(`$worker | stdbuf -o0 tr '\311' '\312'`)
	require.Equal(t, "[1,202]", s.text("SELECT toString(bitmapToArray(bitmapFromRoaringFormatUInt64(%s, 'auto')))", blob("1 201")))
	require.Equal(t, 3, strings.Count(s.importFails("3 partitions failed", allParquet), "verification failed"))
	s.requireTags("4 a [1,2]")

	restore()
	require.Contains(t, s.imports(allParquet), "verified 3 partitions")
}

func TestBadRows(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	s.write("tags/dt=2/0", "Parquet", tags("a=2", "b=bad", "c=4294967296"))
	s.write("tags/dt=3/0", "Parquet", tags("d=bad"))
	s.exec("CREATE TABLE cdp.tags (dt String, tag String, users AggregateFunction(groupBitmap, UInt32)) ENGINE = " + daily)
	output := s.importFails("2 partitions failed", allParquet)
	require.Regexp(t, `2 bad row\(s\), such as: no known format at offset 0.*, in the column users, in the row \(dt = '2', tag = 'b'\) of \S*tags/dt=2/0`, output)
	s.importFails("the script leaves out 2 partitions, such as ('", allParquet, "--dry-run")
	s.requireTags("1 a [1]")

	s.importFails("('3'): FAILED: every row was rejected", allParquet, "--rejects", "cdp.bad")
	for range 2 {
		require.Contains(t, s.imports(allParquet, "--rejects", "cdp.bad", "--max-rejects", "100%"), "Rejected: 3 rows, in cdp.bad")
		s.requireTags("1 a [1]", "2 a [2]")
		require.Equal(t, "dt = '2', tag = 'b' dt=2/0 users 1 no known f\ndt = '2', tag = 'c' dt=2/0 users 1 legacy64: \ndt = '3', tag = 'd' dt=3/0 users 1 no known f",
			s.text("SELECT key, right(file, 6), column, toUInt8(blob = 'not a bitmap!' OR blob = %s), left(reason, 10) FROM cdp.bad ORDER BY key", blob("4294967296")))
	}

	s.write("tags/dt=1/0", "Parquet", tags("a=bad"))
	s.importFails("every row was rejected, so the target's rows there were kept", allParquet, "--rejects", "cdp.bad", "--replace")
	s.requireTags("1 a [1]", "2 a [2]")
}

func TestTargetWithAView(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", tags("a=1 2"))
	s.createTags(daily)
	s.exec("CREATE MATERIALIZED VIEW cdp.sizes ENGINE = Memory AS SELECT tag, bitmapCardinality(users) AS n FROM cdp.tags")
	s.importFails("feeds materialized views", allParquet)
	s.imports(allParquet, "--allow-non-atomic")
	s.imports(allParquet, "--allow-non-atomic")
	require.Equal(t, "a 2", s.text("SELECT * FROM cdp.sizes"))

	s.write("tags/dt=1/0", "Parquet", tags("b=3"))
	s.imports(allParquet, "--allow-non-atomic", "--replace")
	s.requireTags("1 b [3]")
}

// A view that throws cuts the INSERT short after the target has taken some blocks.
func TestRerunIntoATargetWithAViewRepeatsNoRow(t *testing.T) {
	for _, flags := range [][]string{nil, {"--append"}} {
		s := start(t)
		s.write("tags/dt=1/0", "Parquet", "SELECT toString(100 + number) AS tag, "+blob("1")+" AS users FROM numbers(60)")
		s.createTags("MergeTree PARTITION BY dt ORDER BY tag SETTINGS index_granularity = 1")
		s.exec("CREATE TABLE cdp.seen (tag String) ENGINE = Memory", "CREATE MATERIALIZED VIEW cdp.feed TO cdp.seen AS SELECT tag FROM cdp.tags WHERE NOT throwIf(tag = '105')")
		flags = append(flags, "--allow-non-atomic")
		for _, setting := range []string{"max_block_size=1", "min_insert_block_size_rows=1", "min_insert_block_size_bytes=1", "max_threads=1", "max_insert_threads=1"} {
			flags = append(flags, "--setting", setting)
		}
		s.importFails("throwIf", allParquet, flags...)
		require.Equal(t, "1", s.text("SELECT toUInt8(count() BETWEEN 1 AND 59) FROM cdp.tags"), s.text("SELECT count() FROM cdp.tags"))

		s.exec("DROP VIEW cdp.feed", "CREATE MATERIALIZED VIEW cdp.feed TO cdp.seen AS SELECT tag FROM cdp.tags")
		s.imports(allParquet, flags...)
		require.Equal(t, "60 60", s.text("SELECT count(), uniqExact(tag) FROM cdp.tags"))
		require.Empty(t, s.text("SELECT tag FROM cdp.seen GROUP BY tag HAVING count() > 1"))
	}
}

func TestUnsuitableTargets(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	s.createTags("Memory")
	s.importFails("import needs one of the MergeTree family", allParquet)
	s.exec("CREATE OR REPLACE TABLE cdp.tags (tag String, users String) ENGINE = MergeTree ORDER BY tag")
	s.importFails("must be a plain AggregateFunction(groupBitmap, T) column", allParquet)
	s.importFails("must be different tables", "cdp.tags", "--replace")

	s.createTags(daily)
	s.succeeds(append([]string{"uninstall", "--dsn", s.DSN}, s.Folders()...)...)
	s.importFails("the config is not loaded", allParquet)
}

// runScript splits at the line ends that close statements, as a client does.
func (s server) runScript(script string) error {
	settings := url.Values{}
	for statement := range strings.SplitSeq(strings.TrimSpace(script), ";\n") {
		if _, rest, isSet := strings.Cut(statement, "\nSET "); isSet {
			for setting := range strings.SplitSeq(rest, ",\n    ") {
				name, value, _ := strings.Cut(setting, " = ")
				settings.Set(name, chsql.Word(value))
			}
		} else if regexp.MustCompile(`(?m)^[A-Z]`).MatchString(statement) {
			response, err := http.Post(fmt.Sprintf("http://127.0.0.1:%d/?%s", s.HTTPPort, settings.Encode()), "", strings.NewReader(statement))
			require.NoError(s.t, err)
			body, err := io.ReadAll(response.Body)
			if err = errors.Join(err, response.Body.Close()); err != nil || response.StatusCode != http.StatusOK {
				return fmt.Errorf("%s: %s: %w", statement, body, err)
			}
		}
	}
	return nil
}

func TestDryRunPrintsAScriptThatWorks(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", tags("a=1", "b=bad"))
	s.write("tags/dt=2%0ADROP/0", "Parquet", tags("a=2 4294967301"))
	result := harness.Chroaring(t, s.importArgs(allParquet, "--create", "--rejects", "cdp.bad", "--dry-run")...)
	require.Zero(t, result.Code, result.Stderr)
	require.Contains(t, result.Stdout, "-- `users`: legacy64 in 2 rows, highest member 4294967301\n-- `users`: not valid in 1 rows")
	require.Empty(t, s.text("SHOW TABLES FROM cdp"))

	require.NoError(t, s.runScript(result.Stdout))
	s.requireTags("1 a [1]", "2\nDROP a [2,4294967301]")
	require.Equal(t, "bad\ntags", s.text("SHOW TABLES FROM cdp"))
	require.ErrorContains(t, s.runScript(result.Stdout), "the target has rows there")

	s.exec("TRUNCATE TABLE cdp.tags")
	s.write("tags/dt=2%0ADROP/0", "Parquet", tags("a=2 4294967302"))
	require.ErrorContains(t, s.runScript(result.Stdout), "verification failed")
	s.requireTags()
}

func TestAppendScriptRunsOnce(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	s.createTags("MergeTree PARTITION BY dt ORDER BY tag")
	s.exec("INSERT INTO cdp.tags SELECT '1', 'old', bitmapBuild([toUInt64(9)])")
	script := s.imports(allParquet, "--append", "--dry-run")
	require.NoError(t, s.runScript(script))
	require.ErrorContains(t, s.runScript(script), "appended before")
	s.imports(allParquet, "--append")
	s.requireTags("1 a [1]", "1 old [9]")
}

func TestReplaceNeverDropsOtherDays(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	s.write("tags/dt=2/0", "Parquet", tags("a=2", "b=3"))
	s.createTags("MergeTree ORDER BY tag")
	s.imports(allParquet)
	s.write("tags/dt=1/0", "Parquet", tags("a=7"))
	s.write("tags/dt=2/0", "Parquet", tags("a=8", "b=9"))
	s.imports("file('tags/dt=1/*', Parquet)", "--replace")
	s.requireTags("1 a [7]", "2 a [2]", "2 b [3]")
	s.imports(allParquet, "--replace", "--where", "tag = 'a'")
	s.requireTags("1 a [7]", "2 a [8]", "2 b [3]")
}
