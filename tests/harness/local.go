package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// localEngine starts a process for each query. It replays earlier statements
// first: clickhouse local of this age loads stored tables before it loads the
// functions that they call.
type localEngine struct {
	version, dir string
	options      []string
	history      string
}

func (l *localEngine) query(sql string) (string, error) {
	command, err := engineCommand(l.version, append(l.options, "--multiquery", "--output-format=TSVRaw", "--max_query_size="+largeQueries)...)
	if err := errors.Join(err, os.RemoveAll(filepath.Join(l.dir, "data"))); err != nil {
		return "", err
	}
	var stdout, stderr strings.Builder
	command.Dir, command.Stdin, command.Stdout, command.Stderr = l.dir, strings.NewReader(l.history+sql), &stdout, &stderr
	if err := command.Start(); err != nil {
		return "", err
	}
	defer time.AfterFunc(queryTimeout, func() { _ = command.Process.Kill() }).Stop()
	if err := command.Wait(); err != nil {
		return "", fmt.Errorf("%w: %s", err, &stderr)
	}
	if strings.Contains(stderr.String(), "Exception") {
		return "", errors.New(stderr.String())
	}
	if strings.HasPrefix(sql, "DROP DATABASE") {
		l.history = ""
	} else if !strings.HasPrefix(sql, "SELECT") {
		l.history += sql + ";\n"
	}
	return stdout.String(), nil
}

func (*localEngine) kill() {}
