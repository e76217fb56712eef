package migrate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

func (s server) verifyArgs(from string, more ...string) []string {
	return append([]string{"verify"}, s.importArgs(from, more...)[1:]...)
}

// requireVerdicts runs verify, and compares "DT ACTION" for each of its entries.
func (s server) requireVerdicts(args []string, want ...string) document {
	s.t.Helper()
	code := 0
	if slices.ContainsFunc(want, func(verdict string) bool { return !strings.HasSuffix(verdict, " equal") }) {
		code = 1
	}
	d := s.reports(code, args...)
	require.Equal(s.t, want, d.days())
	return d
}

func TestVerifyFindsDifferences(t *testing.T) {
	s := start(t)
	s.run("one member among 100 million", func(s server) {
		// Moving the gap by one keeps the count, the lowest and the highest member.
		write := func(gap uint32) {
			members := roaring.New()
			members.AddRange(0, 100_000_001)
			members.Remove(gap)
			s.write("tags/dt=1/0", "Parquet", unionOf(tags("few=1"),
				fmt.Sprintf("SELECT 'everyone', unhex('%x')", corpus.Legacy64([]corpus.Bucket{{Lows: members}}))))
		}
		write(54_321_000)
		s.createTags(daily)
		s.imports(allParquet)
		require.Equal(s.t, 100_000_001, s.requireVerdicts(s.verifyArgs(allParquet), "1 equal").Members)

		write(54_321_001)
		keys := s.requireVerdicts(s.verifyArgs(allParquet), "1 different").day(s.t, "1").Keys
		require.Len(s.t, keys, 1)
		require.Contains(s.t, keys[0], "everyone")
	})

	for name, engine := range map[string]string{"daily": daily, "monthly": monthly, "unpartitioned": "MergeTree ORDER BY tag"} {
		s.run("days of a table that is "+name, func(s server) {
			s.createTarget("dt Date, tag String", engine)
			for day := 1; day <= 3; day++ {
				s.write(fmt.Sprintf("tags/dt=2027-01-0%d/0", day), "Parquet", tags("same=1", "moved=2"))
			}
			s.insertRow("arrayJoin(['2027-01-01', '2027-01-03', '2027-01-04']), 'same'", "1")
			s.insertRow("'2027-01-01', 'moved'", "2")
			s.insertRow("'2027-01-03', 'moved'", "3")
			s.insertRow("'2027-02-01', 'same'", "1")
			s.requireVerdicts(s.verifyArgs(allParquet), "2027-01-01 equal", "2027-01-02 missing", "2027-01-03 different", "2027-01-04 extra", "2027-02-01 extra")

			text := s.fails("", s.verifyArgs(allParquet)...)
			for _, line := range []string{"2027-01-02.*missing", "2027-01-03.*differ", "2027-01-04.*extra", "moved"} {
				require.Regexp(s.t, "(?i)"+line, text)
			}
		})
	}

	s.run("a changed side column", func(s server) {
		s.createTarget("dt String, tag String, note Nullable(String)", plainDaily)
		for dt, notes := range map[string][2]string{"1": {"'x'", "'x'"}, "2": {"'x'", "'y'"}, "3": {"''", "NULL"}} {
			s.write("tags/dt="+dt+"/0", "Parquet", rowWith("'noted' AS tag, "+notes[0]+" AS note", "1"))
			s.insertRow("'"+dt+"', 'noted', "+notes[1], "1")
		}
		d := s.requireVerdicts(s.verifyArgs(allParquet), "1 equal", "2 different", "3 different")
		require.Contains(s.t, fmt.Sprint(d.day(s.t, "2").Keys), "noted")
	})

	s.run("bitmaps swapped between two keys", func(s server) {
		s.createTags(daily)
		s.write("tags/dt=1/0", "Parquet", tags("a=1", "b=2"))
		s.insertRow("'1', 'a'", "2")
		s.insertRow("'1', 'b'", "1")
		s.requireVerdicts(s.verifyArgs(allParquet), "1 different")
	})

	s.run("a repeated row where rows never merge", func(s server) {
		s.createTags(plainDaily)
		s.write("tags/dt=1/0", "Parquet", tags("a=1"))
		s.insertRow("'1', arrayJoin(['a', 'a', 'a'])", "1")
		s.requireVerdicts(s.verifyArgs(allParquet), "1 different")
	})

	s.run("only a few keys are listed", func(s server) {
		s.createTags(daily)
		s.write("tags/dt=1/0", "Parquet", rowWith("toString(arrayJoin(range(500))) AS tag", "1"))
		s.insertRow("'1', toString(arrayJoin(range(500)))", "2")
		keys := s.requireVerdicts(s.verifyArgs(allParquet), "1 different").day(s.t, "1").Keys
		require.NotEmpty(s.t, keys)
		require.LessOrEqual(s.t, len(keys), 20)
	})

	s.run("merged rows", func(s server) {
		s.createTarget(summedColumns, monthly)
		s.write("tags/dt=2027-01-01/0", "Parquet", unionOf(visitsRow("a", "5", "1 2"), visitsRow("a", "7", "2 3")))
		s.insertRow("'2027-01-01', 'a', 12", "1-3")
		s.requireVerdicts(s.verifyArgs(allParquet), "2027-01-01 equal")

		s.exec("SYSTEM STOP MERGES cdp.tags")
		s.insertRow("'2027-01-01', 'a', 0", "3")
		s.requireVerdicts(s.verifyArgs(allParquet), "2027-01-01 equal")
		s.insertRow("'2027-01-01', 'a', 1", "3")
		s.requireVerdicts(s.verifyArgs(allParquet), "2027-01-01 different")
	})

	s.run("bad blobs", func(s server) {
		s.createTags(daily)
		s.write("tags/dt=1/0", "Parquet", tags("a=1", "b=bad", "c=bad"))
		s.insertRow("'1', 'a'", "1")
		s.requireVerdicts(s.verifyArgs(allParquet), "1 failed")
		s.requireVerdicts(s.verifyArgs(allParquet, "--max-rejects", "1"), "1 failed")
		require.Equal(s.t, 2, s.requireVerdicts(s.verifyArgs(allParquet, "--max-rejects", "2"), "1 equal").Rejects)
	})
}

func TestVerifyComparesOnlyWhatTheSourceCouldMatch(t *testing.T) {
	s := start(t)
	s.createTarget("dt Date, tag String", monthly)
	s.write("tags/dt=2027-01-01/0", "Parquet", tags("a=1"))
	s.write("tags/dt=2027-01-02/0", "Parquet", tags("a=1", "b=2"))
	s.insertRow("arrayJoin(['2027-01-01', '2027-01-02', '2027-01-15', '2027-02-01']), 'a'", "1")
	s.insertRow("'2027-01-02', 'b'", "9")
	const first, second, fifteenth, february = "2027-01-01 equal", "2027-01-02 different", "2027-01-15 extra", "2027-02-01 extra"
	for _, c := range []struct {
		path, where string
		want        []string
	}{
		{"*/*", "", []string{first, second, fifteenth, february}},
		{"**", "", []string{first, second, fifteenth, february}},
		{"dt=2027-01-01/*", "", []string{first}},
		{"dt=2027-01-01/0", "", []string{first}},
		{"dt=2027-01-*/*", "", []string{first, second, fifteenth}},
		{"dt=2027-0?-01/*", "", []string{first, february}},
		{"dt=2027-01-{01,15}/*", "", []string{first, fifteenth}},
		{"dt=2027-01-{01..09}/*", "", []string{first, second}},
		{"*/*", "dt = '2027-01-01'", []string{first}},
		{"*/*", "dt != '2027-01-02'", []string{first, fifteenth, february}},
		{"*/*", "dt < '2027-01-10' AND tag = 'a'", []string{first, "2027-01-02 equal"}},
		{"*/*", "tag = 'b'", []string{second}},
	} {
		t.Run(c.path+" "+c.where, func(t *testing.T) {
			s := server{s.Server, t}
			args := s.verifyArgs("file('tags/" + c.path + "', Parquet)")
			if c.where != "" {
				args = append(args, "--where", c.where)
			}
			s.requireVerdicts(args, c.want...)
		})
	}

	s.run("days spelt without dashes", func(s server) {
		s.createTarget("dt Date, tag String", monthly)
		s.write("tags/dt=20270101/0", "Parquet", tags("a=1"))
		s.insertRow("arrayJoin(['2027-01-01', '2027-01-15', '2027-02-01']), 'a'", "1")
		require.ElementsMatch(s.t, []string{"equal", "extra"}, s.reports(1, s.verifyArgs("file('tags/dt=202701*/*', Parquet)")...).actions())
	})
}

func TestVerifyNeedsOnlyToRead(t *testing.T) {
	// A table function counts as a temporary table.
	grants := []string{"SELECT ON *.*", "FILE, CREATE TEMPORARY TABLE ON *.*"}
	s := startWithAccounts(t, harness.Account{Name: "reader", Grants: grants}, harness.Account{Name: "read_only", Grants: grants, Settings: "readonly=2"})
	s.createTags(daily)
	s.exec("SYSTEM STOP MERGES cdp.tags")
	s.write("tags/dt=1/0", "Parquet", tags("a=1", "a=2"))
	s.write("tags/dt=2/0", "Parquet", tags("a=3"))
	s.write("tags/dt=3/0", "Parquet", tags("a=4"))
	s.insertRow("arrayJoin(['1', '2', '4']), 'a'", "1 2")
	const everything = `SELECT concat(database, '.', name, ' ', toString(uuid)) AS thing FROM system.tables WHERE database NOT IN ('system', 'information_schema', 'INFORMATION_SCHEMA')
		UNION ALL SELECT concat(table, ' ', name) FROM system.parts`
	before := s.Rows(t, everything)

	for _, user := range []string{"reader", "read_only", "default"} {
		s.requireVerdicts(s.as(user).verifyArgs("file('tags/dt=1/*', Parquet)"), "1 equal")
		s.requireVerdicts(s.as(user).verifyArgs(allParquet), "1 equal", "2 different", "3 missing", "4 extra")
	}
	s.as("reader").refuses(allParquet, "--replace").naming("privileges|grant")
	require.ElementsMatch(t, before, s.Rows(t, everything))
}
