package server

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

func configFile(s *harness.Server) string { return filepath.Join(s.Dir, "chroaring_function.xml") }

// startWithRevision1 runs this binary under the XML that the first release installed.
func startWithRevision1(t *testing.T, oldAndNew ...string) *harness.Server {
	s := start(t, harness.Options{})
	xml, err := os.ReadFile("testdata/revision1.xml")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(configFile(s), []byte(strings.NewReplacer(oldAndNew...).Replace(string(xml))), 0o644))
	require.NoError(t, s.Restart())
	return s
}

// failOnMemory runs queries whose limit is too low for the buffers of a worker's pipes.
func failOnMemory(t *testing.T, s *harness.Server, queries int) {
	for range queries {
		_, err := s.Try(ownRows(1, 1, 1) + " SETTINGS max_memory_usage = 2000000, max_untracked_memory = 0")
		require.Regexp(t, `(?i)memory limit`, err)
	}
}

func TestFailedQueriesDoNotUseUpThePool(t *testing.T) {
	for name, launch := range map[string]func(*testing.T) *harness.Server{
		"fresh": func(t *testing.T) *harness.Server { return start(t, harness.Options{}) },
		"upgraded": func(t *testing.T) *harness.Server {
			s := startWithRevision1(t)
			mustInstall(t, s)
			return s
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := launch(t)
			failOnMemory(t, s, 300)
			require.Equal(t, "1000", s.Text(t, ownRows(1, 1000, 1000)))
			requireIdleWorkers(t, s, 1)
		})
	}
}

// This shows that failOnMemory provokes the server's fault, and what mends it.
func TestFailedQueriesUseUpALimitedPool(t *testing.T) {
	// The server waits ten times this many seconds for a place.
	s := startWithRevision1(t, "<max_command_execution_time>120<", "<max_command_execution_time>0<")
	failOnMemory(t, s, 16)
	_, err := s.Try(ownRows(1, 1, 1))
	require.ErrorContains(t, err, "Could not get process from pool")
	mustInstall(t, s)
	require.Equal(t, "1", s.Text(t, ownRows(1, 1, 1)))
}

func requireIdleWorkers(t *testing.T, s *harness.Server, most int) {
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		pids := workers(s, "bitmapFromRoaring")
		assert.NotEmpty(t, pids)
		assert.LessOrEqual(t, len(pids), most)
		for _, pid := range pids {
			assert.Less(t, resident(pid, "VmRSS"), allowance)
		}
	}, 10*time.Second, 50*time.Millisecond)
}

func TestWorkersNumberNoMoreThanCallsAtOnce(t *testing.T) {
	s := start(t, harness.Options{})
	for _, callers := range []int{1, 3, 20} {
		var group sync.WaitGroup
		for caller := range callers {
			group.Go(func() {
				for range 5 {
					_, err := s.Try(ownRows(caller, 70_000, 70_000))
					assert.NoError(t, err)
				}
			})
		}
		group.Wait()
		requireIdleWorkers(t, s, callers)
	}
}

func TestAChosenPoolSizeIsKept(t *testing.T) {
	s := startWithRevision1(t, "<pool_size>16<", "<pool_size>8<")
	for _, step := range []struct{ flags, size string }{{"", "8"}, {"--pool-size=16", "16"}, {"", "16"}, {"--pool-size=0", "0"}, {"", "0"}} {
		result := run(t, s, "install", strings.Fields(step.flags)...)
		require.Zero(t, result.Code, result.Stderr)
		require.Equal(t, step.size != "0", strings.Contains(result.Stdout, "To lift the limit"), step)
		xml, err := os.ReadFile(configFile(s))
		require.NoError(t, err)
		require.Equal(t, strings.Count(string(xml), "<pool_size>"), strings.Count(string(xml), "<pool_size>"+step.size+"<"), step)
	}
}

// In the middle of an upgrade, the binary is new and the XML is old.
func TestEveryFunctionOfRevision1Works(t *testing.T) {
	s := startWithRevision1(t)
	blob := "materialize(" + legacy("1 100") + ")"
	for _, suffix := range []string{"", "UInt8", "UInt16", "UInt32", "UInt64", "Int8", "Int16", "Int32", "Int64"} {
		require.Equal(t, "[1,100] [1,100]", s.Text(t,
			"SELECT toString(bitmapToArray(bitmapFromRoaring%[1]s(%[2]s))), toString(bitmapToArray(bitmapFromRoaringFormat%[1]s(%[2]s, 'legacy64')))", suffix, blob))
	}
	for call, want := range map[string]string{
		"bitmapToRoaring(bitmapBuild([1, 100]), 'legacy64') = %s": "1",
		"roaringInspect(%s)":                   "('legacy64',2,1,100,'')",
		"roaringInspectFormat(%s, 'legacy64')": "('legacy64',2,1,100,'')",
		"roaringDigest(%s, 'auto', 'UInt8')":   "(2,6046333711225556634,'')", // as the first release gave it
		"notEmpty(chroaringVersion(%s))":       "1",
	} {
		require.Equal(t, want, s.Text(t, "SELECT toString(%s)", fmt.Sprintf(call, blob)), call)
	}
	require.Contains(t, run(t, s, "check").Stderr, "the XML is from another version and lacks roaringFromSpark, roaringSplit")
}
