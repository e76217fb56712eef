// Package hive tests import, verify and export against Hive 2.3.9 itself.
package hive

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

// Hive's clock. It is not the server's, so a time that is read in the wrong zone shows.
const zone = "Asia/Shanghai"

func startServer(t *testing.T) *harness.Server {
	server := harness.Start(t, harness.Options{Engine: os.Getenv("CHROARING_TEST_ENGINE")})
	server.Exec(t, "CREATE DATABASE cdp")
	return server
}

func addBitmapFunctions(t *testing.T, shell *harness.Shell) *harness.Shell {
	shell.Text(t, "CREATE TEMPORARY FUNCTION rbm_group_bitmap AS 'chroaring.hive.GroupBitmap'")
	shell.Text(t, "CREATE TEMPORARY FUNCTION rbm_bitmap_to_str AS 'chroaring.hive.BitmapToString'")
	return shell
}

// chroaring runs a command that must succeed, and returns its stdout.
func chroaring(t *testing.T, server *harness.Server, args ...string) string {
	t.Helper()
	result := harness.Chroaring(t, append(args, "--dsn", server.DSN)...)
	require.Zero(t, result.Code, result.Stderr)
	return result.Stdout
}

// sortedLines spares Hive the MapReduce job that an ORDER BY starts.
func sortedLines(text string) []string { return slices.Sorted(strings.SplitSeq(text, "\n")) }
