package migrate

import (
	"bytes"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

func TestDSNWithoutADatabase(t *testing.T) {
	s := startWithAccounts(t, harness.Account{Name: "analyst", Database: "cdp"})
	s.exec("CREATE TABLE cdp.raw ENGINE = MergeTree ORDER BY tag AS " + rowWith("'1' AS dt, 'a' AS tag", "1"))
	s.succeeds("import", "--dsn", s.as("analyst").DSN, "--from", "raw", "--to", "tags", "--bitmap", "users", "--create")
	s.requireTags("1 a [1]")

	s.succeeds("import", "--dsn", s.as("analyst").DSN+"/default", "--from", "cdp.raw", "--to", "tags", "--bitmap", "users", "--create")
	require.Equal(t, "cdp\ndefault", s.text("SELECT database FROM system.tables WHERE name = 'tags' ORDER BY database"))
}

func TestStalledConnection(t *testing.T) {
	// Little happens here but waiting.
	t.Parallel()
	for name, stallsAll := range map[string]bool{"one connection": false, "every connection": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The embedded 26.7 aborts if a client gives up with an answer unread.
			s := startWith(t, harness.Options{Engine: "25.8"})
			s.write("tags/dt=1/0", "Parquet", tags("a=1"))
			s.createTags(daily)
			s.insertRow("'1', 'old'", "9")
			var stalled atomic.Bool
			tapped := s.through(s.Tap(t, func(sent []byte) bool {
				if bytes.Contains(sent, []byte("INSERT INTO")) && !stalled.Swap(true) {
					return false
				}
				return !stallsAll || !stalled.Load()
			}))

			result := s.finishes(tapped.importArgs(allParquet, "--replace")...)
			require.True(t, stalled.Load())
			require.Equal(t, 1, result.Code, result.Stderr)
			require.Regexp(t, "(?i)stall|silent|nothing|no answer|not answer|timeout|timed out", result.Stderr)
			s.requireTags("1 old [9]")

			s.imports(allParquet, "--replace")
			s.requireTags("1 a [1]")
		})
	}
}

func TestServerThatDiesInAQuery(t *testing.T) {
	s := start(t)
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	s.createTags(daily)
	s.insertRow("'1', 'old'", "9")
	// The worker holds the conversion up until the server is dead.
	restore := s.wrapWorker("touch " + s.File("converting") + "; sleep 60")
	wait := s.launch(s.importArgs(allParquet, "--replace")...)
	require.Eventually(t, func() bool {
		_, err := os.Stat(s.File("converting"))
		return err == nil
	}, patience, 10*time.Millisecond)
	s.Kill()

	result := wait()
	require.Equal(t, 1, result.Code, result.Stderr)
	require.NotContains(t, result.Stderr, "Imported and verified")
	refusal{t, result.Stderr}.naming("server", "crash|restart|died")

	require.NoError(t, s.Restart())
	s.requireTags("1 old [9]")
	restore()
	s.imports(allParquet, "--replace")
	s.requireTags("1 a [1]")
}
