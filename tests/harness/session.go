package harness

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

//go:embed engine/session.py
var sessionDriver string

// sessionEngine is a ClickHouse that cannot listen, but takes one query after
// another on stdin. It exits when that closes, so it never outlives the tests.
type sessionEngine struct {
	mutex   sync.Mutex
	command *exec.Cmd
	queries io.Writer
	answers *bufio.Reader
}

// startSession runs a wheel on the config.xml in dir.
func startSession(w wheel, dir string) (*sessionEngine, error) {
	folder, err := w.install()
	if err != nil {
		return nil, err
	}
	command := exec.Command("python3", "-c", sessionDriver, folder, "data?config-file=config.xml&max_query_size="+largeQueries)
	command.Dir, command.Stderr = dir, os.Stderr
	queries, inErr := command.StdinPipe()
	answers, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	return &sessionEngine{command: command, queries: queries, answers: bufio.NewReader(answers)}, nil
}

func (s *sessionEngine) query(sql string) (string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	defer time.AfterFunc(queryTimeout, func() { _ = s.command.Process.Kill() }).Stop()
	if _, err := fmt.Fprintf(s.queries, "%d\n%s", len(sql), sql); err != nil {
		return "", err
	}
	var status string
	var size int
	if _, err := fmt.Fscanln(s.answers, &status, &size); err != nil {
		return "", err
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(s.answers, body); err != nil {
		return "", err
	}
	if status != "ok" {
		return "", errors.New(string(body))
	}
	return string(body), nil
}

func (s *sessionEngine) kill() { _, _ = s.command.Process.Kill(), s.command.Wait() }
