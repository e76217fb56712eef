package server

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

// ownRows is a query in which each row's one member names its query and row. It
// counts the rows that got their own member back. A row from badRow on is corrupt.
func ownRows(query, rows, badRow int) string {
	return fmt.Sprintf(`SELECT countIf(bitmapToArray(bitmapFromRoaring(if(number >= %d, 'corrupt!', concat('\0\x01', reinterpretAsFixedString(member))))) = [member])
		FROM (SELECT number, toUInt64(%d * 4294967296 + number) AS member FROM numbers(%d))`, badRow, query, rows)
}

func requireHealthy(t *testing.T, s *harness.Server) {
	var group sync.WaitGroup
	for query := range 20 {
		group.Go(func() {
			rows, err := s.Try(ownRows(1000+query, 70_000, 70_000))
			if assert.NoError(t, err) {
				assert.Equal(t, "70000", rows[0][0])
			}
		})
	}
	group.Wait()
}

// workers returns the IDs of the server's processes for a function.
func workers(s *harness.Server, function string) (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if command, _ := os.ReadFile(path); strings.HasPrefix(string(command), s.Dir) && strings.Contains(string(command), "\x00"+function+"\x00") {
			pid, _ := strconv.Atoi(strings.Split(path, "/")[2])
			pids = append(pids, pid)
		}
	}
	return pids
}

// procNumber reads a field of a file under /proc/PID, or 0 if the process is gone.
func procNumber(pid int, file, field string) int {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	match := regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(content)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(string(match[1]))
	return number
}

func TestConcurrentGoodAndBadQueries(t *testing.T) {
	s := start(t, harness.Options{})
	// Fewer workers than queries, so that they change hands.
	mustInstall(t, s, "--pool-size", "16")
	var group sync.WaitGroup
	for query := range 32 {
		group.Go(func() {
			for round := range 6 {
				rows := 30_000 + 4000*query
				if (query+round)%3 == 0 {
					_, err := s.Try(ownRows(query, rows, rows*round/6))
					assert.ErrorContains(t, err, "bitmapFromRoaring: no known format")
				} else if result, err := s.Try(ownRows(query, rows, rows)); assert.NoError(t, err) {
					assert.Equal(t, strconv.Itoa(rows), result[0][0])
				}
			}
		})
	}
	group.Wait()
	require.LessOrEqual(t, len(workers(s, "bitmapFromRoaring")), 16)
	requireHealthy(t, s)
}

// inMidChunk starts a query of one long chunk, stops its worker part of the way
// through, and calls fault. It returns the query's error.
func inMidChunk(t *testing.T, s *harness.Server, fault func(worker int, cancel func())) error {
	const rows = 5_000_000
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error, 1)
	go func() {
		_, err := s.Client.Collect(ctx, ch.Query{Body: fmt.Sprintf("%s SETTINGS max_block_size = %d", ownRows(1, rows, rows), rows)})
		done <- err
	}()
	var worker int
	require.Eventually(t, func() bool {
		if pids := workers(s, "bitmapFromRoaring"); len(pids) > 0 {
			worker = pids[0]
		}
		// Lent pages do not count as written, but after this much input many have gone out.
		return procNumber(worker, "io", "rchar") > 4<<20
	}, time.Minute, time.Millisecond)
	require.NoError(t, syscall.Kill(worker, syscall.SIGSTOP))
	require.Less(t, procNumber(worker, "io", "rchar"), 10*rows, "the chunk was over too soon")
	fault(worker, cancel)
	return <-done
}

func TestQueryCancelledInMidChunk(t *testing.T) {
	s := start(t, harness.Options{})
	err := inMidChunk(t, s, func(worker int, cancel func()) {
		cancel()
		require.Eventually(t, func() bool { return s.Text(t, "SELECT count() FROM system.processes WHERE is_cancelled") == "1" }, time.Minute, time.Millisecond)
		require.NoError(t, syscall.Kill(worker, syscall.SIGCONT))
	})
	require.ErrorIs(t, err, context.Canceled)
	requireHealthy(t, s)
}

func TestWorkerKilledInMidChunk(t *testing.T) {
	s := start(t, harness.Options{})
	require.Error(t, inMidChunk(t, s, func(worker int, _ func()) { require.NoError(t, syscall.Kill(worker, syscall.SIGKILL)) }))
	requireHealthy(t, s)
}

func TestStdinCutInsideARow(t *testing.T) {
	s := start(t, harness.Options{})
	binary := filepath.Join(s.Dir, "scripts", "chroaring")
	require.NoError(t, os.Rename(binary, binary+".real"))
	require.NoError(t, os.WriteFile(binary, []byte("#!/bin/sh\nhead -c 200 | exec \"$0.real\" \"$@\"\n"), 0o755))
	_, err := s.Try(ownRows(1, 100, 100))
	require.ErrorContains(t, err, "the input ended inside a chunk")

	require.NoError(t, os.Rename(binary+".real", binary))
	requireHealthy(t, s)
}

func TestInstallOverABusyServer(t *testing.T) {
	s := start(t, harness.Options{})
	var installed atomic.Bool
	var queries atomic.Int32
	var group sync.WaitGroup
	for query := range 4 {
		group.Go(func() {
			for ; !installed.Load(); queries.Add(1) {
				if rows, err := s.Try(ownRows(query, 100_000, 100_000)); assert.NoError(t, err) {
					assert.Equal(t, "100000", rows[0][0])
				}
			}
		})
	}
	defer group.Wait()
	defer installed.Store(true)
	for round := 0; round < 8 || queries.Load() < 40; round++ {
		mustInstall(t, s, "--pool-size", strconv.Itoa(3+round))
	}
}
