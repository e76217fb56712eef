package migrate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/corpus"
)

// requireJoined exports cdp.tags with --join-ranges, and compares "TAG MEMBERS" for each row, as roaring/v2 reads it.
func (s server) requireJoined(flags []string, want ...string) {
	s.t.Helper()
	ddl := s.succeeds(s.exportArgs("file('out/', Parquet)", append(flags, "--join-ranges", "--overwrite")...)...)
	require.NotContains(s.t, ddl, "`range`")
	path, got := "out/*.parquet", []string(nil)
	if slices.Contains(flags, "--partition-by") {
		path = "out/*/*.parquet"
	}
	for _, row := range s.Rows(s.t, "SELECT toString(ifNull(tag, 'NULL')), hex(assumeNotNull(users)) FROM file('%s')", path) {
		buckets, err := corpus.Read(corpus.Hex(row[1]), "legacy64", 0)
		require.NoError(s.t, err)
		got = append(got, fmt.Sprint(row[0], " ", corpus.Members(buckets)))
	}
	require.ElementsMatch(s.t, want, got)
}

func TestExportJoinsRanges(t *testing.T) {
	s := start(t)
	s.run("there and back", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("a=1 70000 4294967301", "b="))
		s.write("tags/dt=2/0", "Parquet", tags("a=2 140000"))
		s.imports(allParquet, by(16, "--create")...)
		s.requireJoined([]string{"--partition-by", "dt"}, "a [1 70000 4294967301]", "b []", "a [2 140000]")
		s.succeeds(s.verifyArgs("file('out/*/*', Parquet)", by(16)...)...)
		s.remove("out")
		s.requireJoined([]string{"--where", "range > 0 AND dt = '1'"}, "a [70000 4294967301]")
		s.fails("--partition-by: `range`", s.exportArgs("file('out/', Parquet)", "--join-ranges", "--partition-by", "range")...)
	})

	s.run("repeated rows become one", func(s server) {
		s.createTarget("tag Nullable(String), range UInt64", "MergeTree ORDER BY range")
		for values, set := range map[string]string{"'a', 0": "1 2", "'a' , 0": "2 3", "'a', 1": "70000", "NULL, 0": "4", "NULL, 1": "70001", "'', 0": "5"} {
			s.insertRow(values, set)
		}
		s.requireJoined(nil, "a [1 2 3 70000]", "NULL [4 70001]", " [5]")
	})

	for name, c := range map[string]struct{ state, set string }{
		"negative members": {"groupBitmapState(toInt16(number - 50))", "0-49 0xffffffffffffffce-0xffffffffffffffff"},
		"a Nullable state": {"groupBitmapState(toNullable(number))", "0-99"},
		"groupBitmapAnd":   {"groupBitmapAndState(bitmapBuild(range(number - number % 10, number - number % 10 + 10)))", "0-99"},
	} {
		s.run(name, func(s server) {
			s.exec("CREATE TABLE cdp.tags ENGINE = MergeTree ORDER BY range AS SELECT 'a' AS tag, intDiv(number, 10) AS range, " + c.state + " AS users FROM numbers(100) GROUP BY range")
			s.requireJoined(nil, fmt.Sprint("a ", corpus.Set(c.set)))
		})
	}

	s.run("no other column", func(s server) {
		s.createTarget("range UInt64", "AggregatingMergeTree ORDER BY range")
		args := s.exportArgs("file('out.parquet')", "--join-ranges", "--overwrite")
		require.Zero(s.t, s.exportJSON(0, args...).Rows)
		s.insertRow("0", "1")
		s.insertRow("1", "70000")
		d := s.exportJSON(0, args...)
		require.Equal(s.t, []int{1, 2}, []int{d.Rows, d.Members})
	})

	s.run("refusals", func(s server) {
		args := s.exportArgs("file('out.parquet')", "--join-ranges")
		s.createTags(daily)
		s.fails("no column `range`", args...)
		s.createTarget(splitColumns+", visits UInt64", "SummingMergeTree ORDER BY (dt, tag, range)")
		s.fails("`visits` adds its values up", args...)
		require.NoFileExists(s.t, s.File("out.parquet"))
	})
}

func TestJoiningRangesOfADistributedTable(t *testing.T) {
	shards := shardsByRange(t)
	for i, s := range shards {
		for _, row := range [][]string{{"1 a 0=1", "1 a 0=2", "1 a 2=140000", "2 b 0=3"}, {"1 a 1=70000", "2 b 3=200000", "2 c 1=70001"}}[i] {
			key, set, _ := strings.Cut(row, "=")
			s.exec("INSERT INTO cdp.local SELECT '" + strings.ReplaceAll(key, " ", "', '") + "', " + stateOf(set))
		}
	}
	shards[1].requireJoined([]string{"--partition-by", "dt"}, "a [1 2 70000 140000]", "b [3 200000]", "c [70001]")
	shards[1].succeeds(shards[1].verifyArgs("file('out/*/*', Parquet)", by(16)...)...)
}
