package migrate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMessages(t *testing.T) {
	s := start(t)
	const rerunAdvice = `(?i)same command|\bagain\b`

	s.run("a fault of the data does not advise a rerun", func(s server) {
		s.createTarget("dt String, tag UInt8", daily)
		s.insertRow("'3', 1", "9")
		s.write("tags/dt=1/0", "Parquet", tags("1=bad"))
		s.write("tags/dt=2/0", "Parquet", tags("300=1"))
		s.write("tags/dt=3/0", "Parquet", tags("2=1"))
		for _, dt := range []string{"1", "2", "3", "*"} {
			require.NotRegexp(s.t, rerunAdvice, s.refuses("file('tags/dt="+dt+"/*', Parquet)").text)
		}
	})

	s.run("nor does a table of rejects with the wrong columns", func(s server) {
		s.createTags(daily)
		s.exec("CREATE TABLE cdp.bad (n UInt8) ENGINE = MergeTree ORDER BY n")
		s.write("tags/dt=1/0", "Parquet", tags("a=1", "b=bad"))
		require.NotRegexp(s.t, rerunAdvice, s.refuses(allParquet, "--rejects", "cdp.bad").naming(`cdp.\W?bad`).text)
		s.requireTags()
	})

	s.run("a bad row is short, with the reason first", func(s server) {
		s.createTarget("dt String, tag String, note String", "MergeTree PARTITION BY dt ORDER BY (tag, note)")
		s.write("tags/dt=1/broken", "Parquet", "SELECT 'culprit' AS tag, repeat('z', 5000) AS note, 'not a bitmap!' AS users")
		text := s.refuses(allParquet).naming("users", "dt=1/broken").text
		require.Regexp(s.t, "no known format.*culprit", text)
		require.NotContains(s.t, text, strings.Repeat("z", 200))
	})

	s.run("a value that does not fit is cut short", func(s server) {
		s.createTarget("dt String, tag String, note UInt8", plainDaily)
		s.write("tags/dt=1/0", "Parquet", rowWith("'a' AS tag, repeat('z', 5000) AS note", "1"))
		require.NotContains(s.t, s.refuses(allParquet).naming("note", "zzz").text, strings.Repeat("z", 200))
	})
}
