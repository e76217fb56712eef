package spark

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

var (
	codeBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	// A statement, then the comment lines that give its rows.
	statement = regexp.MustCompile(`(?s)(.*?);\n((?:-- [^\n]*\n)*)`)
)

func TestDocsRun(t *testing.T) {
	server := harness.Start(t, harness.Options{})
	spark := harness.StartSpark(t, server.File("warehouse"))
	inClickHouse := func(t testing.TB, sql string, _ ...any) string {
		if strings.HasPrefix(sql, "SELECT") { // as a client would print it
			sql = "SELECT replaceAll(formatRowNoNewline('TSVRaw', *), '\t', ' ') FROM (" + sql + ")"
		}
		return server.Text(t, sql)
	}
	checked := 0
	for _, page := range []string{"functions.md", "migration.md"} {
		text, err := os.ReadFile(filepath.Join(harness.Root(), "docs", page))
		require.NoError(t, err)
		for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
			if block[1] == "sh" {
				runCommand(t, server, spark, block[2])
				continue
			}
			run := inClickHouse
			if strings.HasPrefix(block[2], "-- In Hive") {
				run = spark.Text
			}
			for _, match := range statement.FindAllStringSubmatch(block[2], -1) {
				sql := strings.TrimSpace(regexp.MustCompile(`(?m)^--.*$`).ReplaceAllString(match[1], ""))
				require.Equal(t, strings.TrimSpace(strings.ReplaceAll(match[2], "-- ", "")), run(t, sql), sql)
				if match[2] != "" {
					checked++
				}
			}
		}
	}
	require.GreaterOrEqual(t, checked, 10, "results that the pages show")
}

// runCommand also runs the DDL that an export prints.
func runCommand(t *testing.T, server *harness.Server, spark *harness.Shell, script string) {
	binary, err := harness.Binary()
	require.NoError(t, err)
	command := exec.Command("sh", "-ec", script)
	command.Env = append(os.Environ(), "CHROARING_DSN="+server.DSN, "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	output, err := harness.Output(command)
	require.NoError(t, err)
	if strings.HasPrefix(script, "chroaring export") {
		declare(t, spark, 0, string(output))
	}
}
