package migrate

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// restoreRelease rebuilds what the released version left, as testdata/README.md
// tells, and returns the arguments that import into one of its tables.
func (s server) restoreRelease(table string) (importing func(from string, more ...string) []string) {
	script, err := os.ReadFile("testdata/released/state.sql")
	require.NoError(s.t, err)
	s.exec(strings.Split(strings.TrimSuffix(string(script), ";\n"), ";\n")...)
	s.write("tags/dt=2027-01-01/0", "Parquet", unionOf(visitsRow("a", "5", "1"), visitsRow("b", "7", "2")))
	s.write("tags/dt=2027-01-02/0", "Parquet", visitsRow("a", "11", "3"))

	s.exec("CREATE VIEW cdp.tags AS SELECT * FROM cdp." + table)
	insert := "INSERT INTO cdp." + table + " (dt, tag, visits, users) SELECT "
	s.exec(insert+"'2027-01-01', 'a', 5, "+stateOf("1"), insert+"'2027-01-01', 'b', 7, "+stateOf("2"), insert+"'2027-01-02', 'a', 11, "+stateOf("3"))
	if table != "created" {
		s.exec(insert + "'2027-01-01', 'a', 100, " + stateOf("9"))
	}
	s.exec("OPTIMIZE TABLE cdp." + table + " FINAL")
	return func(from string, more ...string) []string {
		return append([]string{"import", "--dsn", s.DSN, "--from", from, "--to", "cdp." + table, "--bitmap", "users"}, more...)
	}
}

func TestTablesOfTheReleasedVersion(t *testing.T) {
	s := start(t)
	const columns, second, third = "dt tag visits", "2027-01-01 b 7 [2]", "2027-01-02 a 11 [3]"
	merged := []string{"2027-01-01 a 105 [1,9]", second, third}
	for table, rows := range map[string][]string{
		"summed":  merged,
		"monthly": merged,
		"plain":   {"2027-01-01 a 5 [1]", "2027-01-01 a 100 [9]", second, third},
	} {
		// The released version appended to monthly day by day, and to the others at once.
		for name, sources := range map[string][]string{"day by day": {firstDay, nextDay, allParquet}, "at once": {allParquet, firstDay, nextDay}} {
			s.run(table+" gets nothing twice, "+name, func(s server) {
				importing := s.restoreRelease(table)
				for _, from := range sources {
					s.succeeds(importing(from, "--append")...)
					s.requireRows(columns, rows...)
				}

				s.write("tags/dt=2027-01-03/0", "Parquet", visitsRow("a", "13", "4"))
				for range 2 {
					s.succeeds(importing(allParquet, "--append")...)
					s.requireRows(columns, append([]string{"2027-01-03 a 13 [4]"}, rows...)...)
				}
			})
		}

		s.run(table+" refuses a late file", func(s server) {
			importing := s.restoreRelease(table)
			s.write("tags/dt=2027-01-01/late", "Parquet", visitsRow("c", "13", "4"))
			s.fails("--replace", importing(firstDay, "--append")...)
			s.requireRows(columns, rows...)
		})
	}

	s.run("a table that it created, and its table of rejects", func(s server) {
		importing := s.restoreRelease("created")
		s.succeeds(importing(allParquet, "--create")...)
		s.requireRows(columns, "2027-01-01 a 5 [1]", second, third)

		s.write("tags/dt=2027-01-02/0", "Parquet", unionOf(visitsRow("a", "12", "4"), "SELECT 'b', 1, 'not a bitmap!'"))
		for range 2 {
			s.succeeds(importing(allParquet, "--replace", "--rejects", "cdp.bad")...)
			s.requireRows(columns, "2027-01-01 a 5 [1]", second, "2027-01-02 a 12 [4]")
			require.Equal(s.t, "cdp.created users not a bitmap!", s.text("SELECT target, column, blob FROM cdp.bad"))
		}
	})
}
