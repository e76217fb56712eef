package migrate

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIDArrays(t *testing.T) {
	s := start(t)
	s.run("a list of int64 from Arrow", func(s server) {
		file, err := os.ReadFile("testdata/id-array.parquet")
		require.NoError(s.t, err)
		s.writeFile("tags/dt=1/0", file)
		for range 2 {
			s.imports(allParquet, "--create")
			s.requireTags("1 a [7,11,70000]")
		}
		s.succeeds(s.verifyArgs(allParquet)...)
	})

	s.run("unsorted, repeated, empty and large", func(s server) {
		s.write("tags/dt=1/0", "Parquet", unionOf("SELECT 'a' AS tag, CAST([4294967301, 2, 2, 1] AS Array(Int64)) AS users",
			"SELECT 'b', emptyArrayInt64()", "SELECT 'c', CAST(range(100000) AS Array(Int64))"))
		s.createTags(daily)
		s.imports(allParquet)
		require.Equal(s.t, "a 3 4294967304\nb 0 0\nc 100000 4999950000", s.text("SELECT tag, bitmapCardinality(users), arraySum(bitmapToArray(users)) FROM cdp.tags ORDER BY tag"))

		// The same sets compare equal, whichever way they are written.
		s.write("tags/dt=1/0", "Parquet", tags("a=1 2 4294967301", "b=", "c=0-99999"))
		s.succeeds(s.verifyArgs(allParquet)...)
	})

	s.run("a negative ID needs a signed type", func(s server) {
		s.write("tags/dt=1/0", "Parquet", "SELECT 'a' AS tag, CAST([-1, 5] AS Array(Int64)) AS users")
		s.imports(allParquet, "--create", "--type", "Int32")
		s.requireTags("1 a [-1,5]")
		s.createTags(daily)
		s.refuses(allParquet).naming("users", `-1\b`)
		s.requireTags()
	})

	for name, c := range map[string]struct{ members, named string }{
		"a member that does not fit": {"[1, 4294967301]", "4294967301"},
		"a NULL element":             {"[1, NULL]", "NULL"},
	} {
		s.run(name, func(s server) {
			s.write("tags/dt=1/0", "Parquet", unionOf("SELECT 'bad' AS tag, CAST("+c.members+" AS Array(Nullable(Int64))) AS users", "SELECT 'a', [toInt64(1)]"))
			s.write("tags/dt=2/0", "Parquet", "SELECT 'a' AS tag, [toInt64(2)] AS users")
			s.refuses(allParquet, "--create", "--type", "UInt32").naming("users", c.named)
			s.requireTags("2 a [2]")

			s.imports(allParquet, "--rejects", "cdp.bad")
			s.requireTags("1 a [1]", "2 a [2]")
			require.Contains(s.t, s.text("SELECT reason FROM cdp.bad"), c.named)
		})
	}

	s.run("fractions are not IDs", func(s server) {
		s.write("tags/dt=1/0", "Parquet", "SELECT 'a' AS tag, [1.75] AS users")
		s.createTags(daily)
		s.refuses(allParquet).naming("users")
		s.requireTags()
	})
}

func TestColumnsOfStates(t *testing.T) {
	s := start(t)
	createStates := func(s server, element, members string) {
		s.exec("CREATE TABLE cdp.states (dt String, tag String, users AggregateFunction(groupBitmap, "+element+")) ENGINE = "+daily,
			"INSERT INTO cdp.states SELECT '1', 'a', bitmapBuild(CAST("+members+" AS Array("+element+")))",
			"INSERT INTO cdp.states SELECT '2', 'a', bitmapBuild(CAST([2] AS Array("+element+")))")
	}
	for _, c := range []struct{ from, to, members, stored string }{
		{"UInt64", "UInt64", "[4294967301, 1]", "2 4294967302"},
		{"UInt32", "UInt64", "range(1000)", "1000 499500"},
		{"UInt8", "UInt32", "[255, 1]", "2 256"},
		{"Int16", "Int64", "range(-40, 2)", "42 -819"},
		{"UInt64", "UInt16", "[65535]", "1 65535"},
	} {
		s.run(c.from+" into "+c.to, func(s server) {
			createStates(s, c.from, c.members)
			s.imports("cdp.states", "--create", "--type", c.to)
			require.Equal(s.t, c.stored+"\n1 2", s.text("SELECT bitmapCardinality(users), arraySum(bitmapToArray(users)) FROM cdp.tags ORDER BY dt"))
			s.succeeds(s.verifyArgs("cdp.states")...)
		})
	}

	s.run("a member that does not fit", func(s server) {
		createStates(s, "UInt64", "[1, 4294967301]")
		s.refuses("cdp.states", "--create", "--type", "UInt32").naming("users", "4294967301")
		s.requireTags("2 a [2]")
	})

	s.run("from a view", func(s server) {
		s.createTags(daily)
		s.imports("view(SELECT '1' AS dt, toString(number % 2) AS tag, groupBitmapState(number) AS users FROM numbers(5) GROUP BY tag)")
		s.requireTags("1 0 [0,2,4]", "1 1 [1,3]")
	})

	s.run("in a Native file", func(s server) {
		s.write("tags/dt=1/0", "Native", "SELECT 'a' AS tag, "+stateOf("1 4294967301")+" AS users")
		s.createTags(daily)
		s.imports("file('tags/*/*', Native)")
		s.requireTags("1 a [1,4294967301]")
	})
}

func TestMaxRejects(t *testing.T) {
	s := start(t)
	for _, c := range []struct {
		limit  string
		loaded string // of days with 0, 1, 2 and 4 bad rows in 4
	}{
		{"", "0 1 2"}, {"0", "0"}, {"1", "0 1"}, {"2", "0 1 2"}, {"24%", "0"}, {"25%", "0 1"}, {"99.5%", "0 1 2"}, {"4", "0 1 2 4"}, {"100%", "0 1 2 4"},
	} {
		s.run("limit "+c.limit, func(s server) {
			s.write("tags/dt=0/0", "Parquet", tags("a=1", "b=2", "c=3", "d=4"))
			s.write("tags/dt=1/0", "Parquet", tags("a=1", "b=2", "c=3", "d=bad"))
			s.write("tags/dt=2/0", "Parquet", tags("a=1", "b=2", "c=bad", "d=bad"))
			s.write("tags/dt=4/0", "Parquet", tags("a=bad", "b=bad", "c=bad", "d=bad"))
			s.createTags(daily)
			s.insertRow("arrayJoin(['0', '1', '2', '4']), 'old'", "9")
			flags := []string{"--replace", "--rejects", "cdp.bad"}
			if c.limit != "" {
				flags = append(flags, "--max-rejects", c.limit)
			}
			if strings.HasSuffix(c.loaded, "4") {
				s.imports(allParquet, flags...)
				require.Equal(s.t, "7", s.text("SELECT count() FROM cdp.bad"))
			} else {
				s.refuses(allParquet, flags...).naming("--max-rejects")
			}

			var want []string
			for dt, good := range map[string]int{"0": 4, "1": 3, "2": 2, "4": 0} {
				rows := []string{"old [9]"}
				if strings.Contains(c.loaded, dt) {
					rows = []string{"a [1]", "b [2]", "c [3]", "d [4]"}[:good]
				}
				for _, row := range rows {
					want = append(want, dt+" "+row)
				}
			}
			s.requireRows("dt tag", want...)
		})
	}

	s.run("one rejected day of a month", func(s server) {
		s.write("tags/dt=2027-01-01/0", "Parquet", tags("a=1"))
		s.write("tags/dt=2027-01-02/0", "Parquet", tags("a=bad"))
		s.createTarget("dt Date, tag String", monthly)
		s.insertRow("'2027-01-02', 'old'", "9")
		s.refuses(allParquet, "--replace", "--rejects", "cdp.bad").naming("2027-01-02", "reject")
		s.requireTags("2027-01-02 old [9]")
	})

	s.run("mistakes", func(s server) {
		s.requireUsageError("--rejects", s.importArgs(allParquet, "--max-rejects", "1")...)
		for _, limit := range []string{"-1", "few", "101%", "1.5"} {
			s.requireUsageError("--max-rejects", s.importArgs(allParquet, "--rejects", "cdp.bad", "--max-rejects="+limit)...)
		}
	})
}
