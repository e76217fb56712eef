// Package cli tests the commands that need no server.
package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

var buckets = corpus.Buckets(corpus.Set("1-20 4294967301"), true)

func withStdin(t *testing.T, stdin []byte, args ...string) harness.Result {
	command := harness.Command(t, args...)
	command.Stdin = bytes.NewReader(stdin)
	return harness.Run(t, command)
}

func saved(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "blob")
	require.NoError(t, os.WriteFile(path, content, 0o644))
	return path
}

func TestConvert(t *testing.T) {
	want := harness.Result{Stdout: string(corpus.Portable64(buckets))}
	require.Equal(t, want, harness.Chroaring(t, "convert", "--to", "portable64", saved(t, corpus.Legacy64(buckets))))
	require.Equal(t, want, withStdin(t, corpus.Spellings[4].Spell(corpus.Legacy64(buckets)), "convert", "--to", "portable64"))
	require.Equal(t, harness.Result{Stdout: "\x00\x01\x01\x00"}, withStdin(t, []byte("AQEAAAA=\n"), "convert", "--from", "doris", "--to", "clickhouse", "--type", "uint16", "-"))
}

func TestConvertWritesNothingForABadBlob(t *testing.T) {
	blob := corpus.Legacy64(buckets)
	for message, result := range map[string]harness.Result{
		"the blob is cut off":             withStdin(t, blob[:len(blob)-1], "convert", "--to", "portable64"),
		"member 4294967301 does not fit":  withStdin(t, blob, "convert", "--to", "roaring32"),
		"over the limit of 10 bytes":      withStdin(t, blob, "convert", "--to", "doris", "--max-blob-size", "10"),
		"over the limit of 20 bytes":      harness.Chroaring(t, "convert", "--to", "doris", "--max-blob-size", "20", saved(t, blob)),
		"no such file or directory":       harness.Chroaring(t, "convert", "--to", "doris", "missing"),
		"the input is empty, so there is": withStdin(t, nil, "convert", "--to", "doris"),
	} {
		require.Equal(t, 1, result.Code, message)
		require.Empty(t, result.Stdout)
		require.Contains(t, result.Stderr, message)
	}
}

func TestInspect(t *testing.T) {
	blob := corpus.Spellings[0].Spell(corpus.JavaStream(corpus.Legacy64(buckets), ""))
	require.Equal(t, `-
  format       legacy64
  wrappers     java-stream, base64
  bytes        72
  cardinality  21
  min          1
  max          4294967301
  containers   1 array, 0 bitset, 1 run
  members      1 2 3 4 5 6 7 8 9 10 ...
`, withStdin(t, blob, "inspect").Stdout)

	bad := saved(t, []byte("[B@1b6d3586"))
	result := withStdin(t, blob, "inspect", "--json", bad, "-")
	require.Equal(t, 1, result.Code)
	lines := bytes.Split([]byte(result.Stdout), []byte("\n"))
	require.Regexp(t, `^\{"file":".*blob","error":".*byte\[\].*"\}$`, string(lines[0]))
	require.JSONEq(t, `{"file": "-", "format": "legacy64", "wrappers": ["java-stream", "base64"], "bytes": 72, "cardinality": 21, "min": 1, "max": 4294967301,
		"containers": {"array": 1, "bitset": 0, "run": 1}, "first": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}`, string(lines[1]))
}

func TestInspectPointsOutSuspectKeys(t *testing.T) {
	blob := corpus.InputNamed("doris-java-swapped-key.bin").Content
	const readings = "member 216172782113783813 as 'doris' is 12884901893 as 'doris-swapped'"
	require.Regexp(t, `(?m)^  warning +.*`+readings, withStdin(t, blob, "inspect", "--from", "doris").Stdout)
	require.Regexp(t, `"warning":".*`+readings, withStdin(t, blob, "inspect", "--from", "doris", "--json").Stdout)
	named := withStdin(t, blob, "inspect", "--from", "doris-swapped").Stdout
	require.Contains(t, named, "12884901893 12884901894")
	require.NotContains(t, named, "warning")
}

func TestConvertPointsOutSuspectKeys(t *testing.T) {
	blob := corpus.InputNamed("doris-java-swapped-key.bin").Content
	result := withStdin(t, blob, "convert", "--from", "doris", "--to", "legacy64")
	require.Zero(t, result.Code)
	require.Contains(t, result.Stderr, "is 12884901893 as 'doris-swapped'")
	require.Equal(t, corpus.Legacy64(corpus.Buckets(corpus.Set("216172782113783813-216172782113783814"), false)), []byte(result.Stdout))
	require.Empty(t, withStdin(t, blob, "convert", "--from", "doris-swapped", "--to", "legacy64").Stderr)
}

func TestConvertToArt64(t *testing.T) {
	paimon := corpus.InputNamed("art64-wanted-on-export.bin")
	require.Equal(t, harness.Result{Stdout: string(paimon.Content)},
		withStdin(t, corpus.Legacy64(corpus.Buckets(paimon.Members, false)), "convert", "--to", "art64"))
}

func TestUsageErrors(t *testing.T) {
	for _, args := range [][]string{
		{"frobnicate"}, {"convert"}, {"convert", "--to", "croaring"}, {"inspect", "--from", "x"}, {"check"}, {"check", "-dsn=clickhouse://ann:hunter2@127.0.0.1"}, {"check", "clickhouse://ann:hunter2@127.0.0.1"},
		{"export", "--dsn", "clickhouse://127.0.0.1", "--from", "a", "--to", "b"},
		{"import", "--dsn", "clickhouse://127.0.0.1", "--from", "a", "--to", "b", "--bitmap", "c", "--replace", "--append"},
	} {
		result := harness.Chroaring(t, args...)
		require.Equal(t, 2, result.Code, args)
		require.Contains(t, result.Stderr, "--help")
		require.NotContains(t, result.Stderr, "hunter2")
	}
}

func TestHelp(t *testing.T) {
	for _, name := range []string{"install", "uninstall", "check", "import", "export", "convert", "inspect"} {
		command := harness.Command(t, name, "--help")
		command.Env = append(command.Env, "CHROARING_DSN=clickhouse://ann:hunter2@127.0.0.1")
		help := harness.Run(t, command).Stdout
		require.Contains(t, help, "Examples:")
		require.NotContains(t, help, "hunter2")
	}
	require.Contains(t, harness.Chroaring(t, "--version").Stdout, "chroaring version ")
	require.Contains(t, harness.Chroaring(t, "__complete", "convert", "--to", "").Stdout, "portable64\nlegacy64\n")
}
