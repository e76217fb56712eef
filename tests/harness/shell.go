package harness

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// hadoopJava prepares a JVM for a module of tests/java that needs Hadoop.
func hadoopJava(t testing.TB, module string, args ...string) *exec.Cmd {
	path, err := classPath(module, RoaringVersions[0])
	Need(t, err)
	options := []string{"-Xmx2g", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-cp", path}
	for _, pkg := range []string{
		"java.lang", "java.lang.invoke", "java.io", "java.net", "java.nio", "java.util", "java.util.concurrent", "java.util.concurrent.atomic",
		"java.util.regex", "sun.nio.ch", "sun.util.calendar",
	} {
		options = append(options, "--add-opens=java.base/"+pkg+"=ALL-UNNAMED")
	}
	command := exec.Command("java", append(options, args...)...)
	command.Dir = t.TempDir()
	command.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "LC_ALL=C.UTF-8")
	return command
}

// Shell runs SQL in Hive or in Spark.
type Shell struct {
	in  io.Writer
	out *bufio.Reader
}

func startShell(t testing.TB, module, warehouse, zone string) *Shell {
	command := hadoopJava(t, module, "-Duser.timezone="+zone, "chroaring."+module+".Shell", warehouse)
	in, err := command.StdinPipe()
	Need(t, err)
	out, err := command.StdoutPipe()
	Need(t, err)
	var log strings.Builder
	command.Stderr = &log
	Need(t, command.Start())
	t.Cleanup(func() {
		_, _ = command.Process.Kill(), command.Wait()
		if t.Failed() {
			t.Logf("The log of %s ends:\n%s", module, log.String()[max(0, log.Len()-2000):])
		}
	})
	return &Shell{in, bufio.NewReader(out)}
}

// Try runs a statement, and returns its rows as Database.Text does.
func (s *Shell) Try(sql string) (string, error) {
	if _, err := fmt.Fprintln(s.in, strings.ReplaceAll(sql, "\n", " ")); err != nil {
		return "", err
	}
	var rows []string
	for {
		line, err := s.out.ReadString('\n')
		if err != nil {
			return "", err
		}
		switch row, isRow := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "row "); {
		case isRow:
			rows = append(rows, row)
		case row == "done":
			return strings.Join(rows, "\n"), nil
		default:
			return "", errors.New(row)
		}
	}
}

// Text is Try for a statement that must succeed. With arguments, sql is a format.
func (s *Shell) Text(t testing.TB, sql string, args ...any) string {
	t.Helper()
	if len(args) > 0 {
		sql = fmt.Sprintf(sql, args...)
	}
	text, err := s.Try(sql)
	require.NoError(t, err, sql)
	return text
}

// Script runs statements that each end in a semicolon and a line break, as export prints them.
func (s *Shell) Script(t testing.TB, script string) {
	t.Helper()
	for statement := range strings.SplitSeq(strings.TrimSuffix(script, ";\n"), ";\n") {
		s.Text(t, statement)
	}
}
