package migrate

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestFilesWhoseColumnsDiffer(t *testing.T) {
	s := start(t)
	// month=9 sorts after month=10.
	for _, c := range []struct{ format, wide, narrow string }{{"Parquet", "10", "9"}, {"Parquet", "9", "10"}, {"ORC", "10", "9"}, {"ORC", "9", "10"}} {
		from := "file('tags/*/*', " + c.format + ")"
		s.run(fmt.Sprintf("%s with os only in month %s", c.format, c.wide), func(s server) {
			s.write("tags/month="+c.wide+"/0", c.format, unionOf(rowWith("'a' AS tag, 'ios' AS os", "1"), rowWith("'a' AS tag, 'web' AS os", "2")))
			s.write("tags/month="+c.narrow+"/0", c.format, tags("a=3"))
			s.imports(from, "--create")
			s.merge()
			s.requireRows("month tag os", c.wide+" a ios [1]", c.wide+" a web [2]", c.narrow+" a NULL [3]")

			s.createTarget("month UInt8, tag String, os LowCardinality(String)", "AggregatingMergeTree PARTITION BY month ORDER BY (tag, os)")
			s.imports(from)
			s.requireRows("month tag os", c.wide+" a ios [1]", c.wide+" a web [2]", c.narrow+" a  [3]")
		})
	}

	s.run("within one folder, in any order", func(s server) {
		s.write("tags/dt=1/0", "Parquet", rowWith("'a' AS tag, 'ios' AS os", "1"))
		s.write("tags/dt=1/1", "Parquet", "SELECT "+blob("2")+" AS users, 'web' AS OS, 'b' AS tag")
		s.write("tags/dt=1/2", "Parquet", tags("c=3"))
		s.imports(allParquet, "--create")
		s.requireRows("tag os", "a ios [1]", "b web [2]", "c NULL [3]")
	})

	s.run("a missing bitmap column fails its partition", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("a=1"))
		s.write("tags/dt=2/0", "Parquet", tags("a=2"))
		s.write("tags/dt=2/no-bitmap", "Parquet", "SELECT 'b' AS tag")
		s.createTags(daily)
		s.refuses(allParquet).naming("users", "no-bitmap")
		s.requireTags("1 a [1]")
	})

	s.run("a column that no file has needs a default", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("a=1"))
		s.createTarget("dt String, tag String, platform String", "MergeTree PARTITION BY dt ORDER BY tag")
		s.refuses(allParquet).naming("platform")
		s.requireTags()
		s.exec("ALTER TABLE cdp.tags MODIFY COLUMN platform DEFAULT 'any'")
		s.imports(allParquet)
		s.requireRows("tag platform", "a any [1]")
	})

	s.run("text keys before an integer file stay distinct", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("007=1", "7=2"))
		s.write("tags/dt=2/0", "Parquet", rowWith("toInt32(8) AS tag", "3"))
		s.createTags(daily)
		s.imports(allParquet)
		s.requireTags("1 007 [1]", "1 7 [2]", "2 8 [3]")

		s.exec("DROP TABLE cdp.tags")
		s.imports(allParquet, "--create")
		s.requireTags("1 007 [1]", "1 7 [2]", "2 8 [3]")
	})

	// The server caches a file's schema and row count by its time, in whole seconds.
	s.run("a file rewritten within the same second", func(s server) {
		written := time.Now().Add(-time.Hour)
		s.createTarget("dt String, tag String, os String DEFAULT 'any'", "MergeTree PARTITION BY dt ORDER BY tag")
		for _, query := range []string{tags("a=1"), unionOf(rowWith("'a' AS tag, 'ios' AS os", "1"), rowWith("'b' AS tag, 'web' AS os", "2"))} {
			s.write("tags/dt=1/0", "Parquet", query)
			require.NoError(s.t, os.Chtimes(s.File("tags/dt=1/0"), written, written))
			s.imports(allParquet, "--replace")
		}
		s.requireRows("tag os", "a ios [1]", "b web [2]")
	})
}

func TestEveryFileIsAccountedFor(t *testing.T) {
	s := start(t)

	s.run("each file's format is found by itself", func(s server) {
		s.write("tags/dt=1/0", "ORC", tags("a=1"))
		s.write("tags/dt=2/0", "Parquet", tags("a=2"))
		s.write("tags/dt=2/1", "ORC", tags("b=3"))
		s.createTags(daily)
		s.imports("file('tags/*/*')")
		s.requireTags("1 a [1]", "2 a [2]", "2 b [3]")
	})

	s.run("ORC with a MAP column", func(s server) {
		s.write("tags/dt=1/0", "ORC", rowWith("'a' AS tag, map('os', 'ios') AS labels", "1"))
		for _, from := range []string{"file('tags/*/*', ORC)", "file('tags/*/*')"} {
			s.createTarget("dt String, tag String, labels Map(String, String)", "MergeTree PARTITION BY dt ORDER BY tag")
			s.imports(from)
			s.requireRows("tag labels", "a {'os':'ios'} [1]")

			s.createTags(daily)
			s.imports(from)
			s.requireTags("1 a [1]")
		}
	})

	s.run("a folder name in GBK", func(s server) {
		const beijing = "\xb1\xb1\xbe\xa9"
		s.write("tags/dt=1/0", "Parquet", tags("a=1"))
		s.write("tags/dt=city"+beijing+"/0", "Parquet", tags("a=2"))
		for _, from := range []string{allParquet, "file('tags/**', Parquet)", "file('tags/dt=*/*', Parquet)"} {
			s.createTags(daily)
			if result := s.finishes(s.importArgs(from)...); result.Code == 0 {
				s.requireTags("1 a [1]", "city"+beijing+" a [2]")
			} else {
				require.Equal(s.t, 1, result.Code, result.Stderr)
				require.Contains(s.t, result.Stderr, "dt=city")
				require.Equal(s.t, "0", s.text("SELECT count() FROM cdp.tags WHERE dt != '1'"))
			}
		}
	})

	s.run("a day whose one file has no rows", func(s server) {
		s.write("tags/dt=2027-01-01/0", "Parquet", tags("a=1")+" WHERE 0")
		s.write("tags/dt=2027-01-02/0", "Parquet", tags("a=2"))
		for _, flags := range [][]string{nil, {"--replace"}} {
			s.createTags(daily)
			s.insertRow("'2027-01-01', 'old'", "9")
			s.refuses("file('tags/dt=2027-01-01/*', Parquet)", flags...).naming("2027-01-01")
			s.refuses(allParquet, flags...).naming("2027-01-01")
			s.requireTags("2027-01-01 old [9]", "2027-01-02 a [2]")
		}
	})

	s.run("a file that was cut short", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("a=1"))
		s.write("tags/dt=2/0", "Parquet", tags("a=2"))
		s.write("tags/dt=2/cut-short", "Parquet", tags("b=3"))
		require.NoError(s.t, os.Truncate(s.File("tags/dt=2/cut-short"), 100))
		s.createTags(daily)
		s.insertRow("'2', 'old'", "9")
		s.refuses(allParquet, "--replace").naming("cut-short")
		s.requireTags("1 a [1]", "2 old [9]")

		// The file could hold rows of any tag.
		s.createTags("AggregatingMergeTree PARTITION BY tag ORDER BY dt")
		s.refuses(allParquet).naming("cut-short")
		s.requireTags()
	})

	s.run("a comment in a view", func(s server) {
		s.write("tags/0", "Parquet", tags("a=1", "t=2", "x  y=3"))
		s.createTags(daily)
		s.imports("view(SELECT '1' AS dt, tag, users FROM file('tags/0', Parquet) WHERE tag != '' -- a, b\n AND tag != 't' /* it's ) */ AND tag != 'x  y'\n)")
		s.requireTags("1 a [1]")
	})
}

// The file is renamed just before the first query that reads files, then before
// the second, and so on, until an import ends without reaching that query.
func TestFileRenamedDuringAnImport(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	s.write("tags/dt=2/0", "Parquet", tags("a=3"))
	failures := 0
	for moment := int32(1); ; moment++ {
		s.remove("tags/dt=1/renamed")
		s.write("tags/dt=1/listed", "Parquet", tags("b=2"))
		s.createTags(daily)
		s.insertRow("'1', 'b'", "9")

		var reads atomic.Int32
		tapped := s.through(s.Tap(t, func(sent []byte) bool {
			if bytes.Contains(sent, []byte("file(")) && reads.Add(1) == moment {
				if err := os.Rename(s.File("tags/dt=1/listed"), s.File("tags/dt=1/renamed")); err != nil {
					t.Error(err)
				}
			}
			return true
		}))
		result := s.finishes(tapped.importArgs(allParquet, "--replace")...)
		t.Logf("renamed before read %d: %s", moment, result.Stderr)
		if result.Code == 0 {
			s.requireTags("1 a [1]", "1 b [2]", "2 a [3]")
		} else {
			failures++
			require.Contains(t, result.Stderr, "dt=1")
			s.requireTags("1 b [9]", "2 a [3]")
		}
		if reads.Load() < moment {
			break
		}
	}
	require.NotZero(t, failures, "no rename came between the listing and the load")
}

func TestORCFileWithoutColumns(t *testing.T) {
	s := start(t)
	empty, err := base64.StdEncoding.DecodeString("T1JDCAMQACIICAwgACgAMAAwADoECABQAECQTkgBYgUyLjIuMggiEAAYgIAEIgIADCgAMAaC9AMDT1JDFw==") // struct<>, from Arrow's writer
	require.NoError(t, err)
	s.write("tags/dt=1/0", "ORC", tags("a=1"))
	s.writeFile("tags/dt=1/1", empty)
	for _, from := range []string{"file('tags/*/*', ORC)", "file('tags/*/*')"} {
		s.createTags(daily)
		s.imports(from)
		s.requireTags("1 a [1]")
	}
}
