package migrate

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

// document is what --json prints.
type document struct {
	Command, Error, Target string
	OK                     bool
	Rows, Members, Rejects int
	Partitions             []documentEntry
}

type documentEntry struct {
	Partition, Action, Error string
	Values                   map[string]any
	Rows, Members, Rejects   int
	Keys                     []string
}

// reports runs a command with --json, which must end with this code.
func (s server) reports(code int, args ...string) document {
	s.t.Helper()
	result := s.finishes(append(args, "--json")...)
	require.Equal(s.t, code, result.Code, result.Stdout+result.Stderr)
	var d document
	require.NoError(s.t, json.Unmarshal([]byte(result.Stdout), &d), "stdout must be one document: %s", result.Stdout)
	require.Equal(s.t, args[0], d.Command)
	require.Equal(s.t, code == 0, d.OK)
	require.Equal(s.t, code == 0, d.Error == "", d.Error)
	require.NotNil(s.t, d.Partitions, "a scheduler iterates over partitions, so it must be a list")
	return d
}

func (d document) actions() (actions []string) {
	for _, entry := range d.Partitions {
		actions = append(actions, entry.Action)
	}
	return actions
}

// days returns "DT ACTION" for each entry, sorted.
func (d document) days() (days []string) {
	for _, entry := range d.Partitions {
		days = append(days, fmt.Sprint(entry.Values["dt"], " ", entry.Action))
	}
	slices.Sort(days)
	return days
}

func (d document) day(t *testing.T, dt string) documentEntry {
	t.Helper()
	i := slices.IndexFunc(d.Partitions, func(entry documentEntry) bool { return entry.Values["dt"] == dt })
	require.NotEqual(t, -1, i, "no entry for %q in %+v", dt, d)
	return d.Partitions[i]
}

func TestJSON(t *testing.T) {
	s := start(t)
	s.run("the whole document", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("a=1-3", "b=4-8", "c=9"))
		s.createTags(daily)
		result := harness.Chroaring(s.t, s.importArgs(allParquet, "--json")...)
		require.Zero(s.t, result.Code, result.Stderr)
		require.JSONEq(s.t, `{"command": "import", "ok": true, "error": "", "target": "cdp.tags", "rows": 3, "members": 9, "rejects": 0, "partitions": [
			{"partition": "('1')", "values": {"dt": "1"}, "action": "loaded", "rows": 3, "members": 9, "rejects": 0, "error": "", "keys": []}]}`, result.Stdout)
	})

	s.run("every action", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("a=1"))
		s.write("tags/dt=2/0", "Parquet", tags("a=2"))
		s.createTags(daily)
		s.insertRow("'2', 'old'", "9")
		failed := s.reports(1, s.importArgs(allParquet)...)
		require.Equal(s.t, []string{"1 loaded", "2 failed"}, failed.days())
		require.Empty(s.t, failed.day(s.t, "1").Error)
		require.Contains(s.t, failed.day(s.t, "2").Error, "holds other rows")

		require.Equal(s.t, []string{"1 skipped", "2 appended"}, s.reports(0, s.importArgs(allParquet, "--append")...).days())
		require.Equal(s.t, []string{"1 skipped", "2 skipped"}, s.reports(0, s.importArgs(allParquet, "--append")...).days())
		require.Equal(s.t, "replaced", s.reports(0, s.importArgs(allParquet, "--replace")...).day(s.t, "2").Action)
	})

	s.run("rejects and awkward values", func(s server) {
		s.write("tags/dt=中%22%5C%0A/0", "Parquet", tags("a=1 2", "b=bad", "c=bad"))
		s.write("tags/dt=2/0", "Parquet", tags("a=3"))
		s.createTags(daily)
		d := s.reports(0, s.importArgs(allParquet, "--rejects", "cdp.bad")...)
		require.Equal(s.t, []int{2, 3, 2}, []int{d.Rows, d.Members, d.Rejects})
		entry := d.day(s.t, "中\"\\\n")
		require.Equal(s.t, []int{1, 2, 2}, []int{entry.Rows, entry.Members, entry.Rejects})
	})

	s.run("failures before any partition", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("a=1"))
		for _, args := range []func(server, string, ...string) []string{server.importArgs, server.verifyArgs} {
			s.exec("DROP TABLE IF EXISTS cdp.tags")
			require.Contains(s.t, s.reports(1, args(s, allParquet)...).Error, "cdp.tags")
			s.createTags(daily)
			require.Contains(s.t, s.reports(1, args(s, "file('nowhere/*', Parquet)")...).Error, "--from")
		}
	})

	s.run("a server that is down", func(s server) {
		s.Kill()
		for _, args := range [][]string{s.importArgs(allParquet), s.verifyArgs(allParquet)} {
			require.Contains(s.t, s.reports(1, args...).Error, fmt.Sprint(s.Port))
		}
	})
}

func TestJSONAfterAWrongPassword(t *testing.T) {
	// The embedded 26.7 aborts after it turns a client away.
	s := startWith(t, harness.Options{Engine: "25.8"}).as(harness.User + ":pa55-wrong")
	for _, args := range [][]string{s.importArgs(allParquet), s.verifyArgs(allParquet)} {
		message := s.reports(1, args...).Error
		require.Contains(t, message, harness.User)
		require.NotContains(t, message, "pa55")
	}
}
