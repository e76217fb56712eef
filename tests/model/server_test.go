package model

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

// A query of the model's that takes longer has hung.
const queryTimeout = time.Minute

// server is one ClickHouse, as the model reaches it over HTTP.
type server struct {
	*harness.Server
	web        *http.Client
	unanswered atomic.Pointer[error] // the first query that got no answer since it last started
}

// adopt gives a running server the model's users.
func adopt(t *testing.T, started *harness.Server) *server {
	// A connection that the server has let go of still looks open if a worker has inherited it, so ours go first.
	transport := &http.Transport{MaxIdleConnsPerHost: clusterCasesAtOnce, IdleConnTimeout: 2 * time.Second}
	s := &server{Server: started, web: &http.Client{Timeout: queryTimeout, Transport: transport}}
	require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "users.xml"), []byte(usersXML()), 0o644))
	// The embedded engine has no CREATE USER, and reads that file only when it starts.
	if s.Engine == harness.CurrentEngine {
		s.restart(t)
	} else if s.sql(t, "SYSTEM RELOAD CONFIG"); s.readFirstORC() != nil {
		s.restart(t)
	}
	s.requireProfilesApply(t)
	return s
}

func (s *server) restart(t *testing.T) {
	var err error
	for range 8 {
		require.NoError(t, s.Restart())
		s.unanswered.Store(nil)
		if err = s.readFirstORC(); err == nil {
			break
		}
	}
	require.NoError(t, err)
}

// readFirstORC gets past a crash that 25.8 sometimes has on its first ORC file.
func (s *server) readFirstORC() error {
	if _, err := s.query("default", "INSERT INTO FUNCTION file('first.orc') SETTINGS engine_file_truncate_on_insert = 1 SELECT 'a' AS tag, now64() AS seen"); err != nil {
		return err
	}
	_, err := s.query("default", "SELECT * FROM file('first.orc')")
	return err
}

func (s *server) requireProfilesApply(t *testing.T) {
	answer, err := s.query("limit", "SELECT number FROM numbers(5)")
	require.NoError(t, err)
	require.Equal(t, "0\n", answer, "the server ignores the users' profiles")
}

func (s *server) query(user, sql string) (string, error) {
	response, err := s.web.Post(fmt.Sprintf("http://127.0.0.1:%d/?wait_end_of_query=1&user=%s", s.HTTPPort, user), "text/plain", strings.NewReader(sql))
	if err != nil {
		err = fmt.Errorf("%.200s: %w", sql, err)
		s.unanswered.CompareAndSwap(nil, &err)
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), err
}

// sql runs a statement that must succeed, as a user with no profile.
func (s *server) sql(t require.TestingT, statement string) string {
	answer, err := s.query("default", statement)
	require.NoError(t, err, statement)
	return answer
}

// table splits an answer whose fields need no escapes.
func (s *server) table(t require.TestingT, query string) [][]string {
	var lines [][]string
	for line := range strings.Lines(s.sql(t, query+" FORMAT TSVRaw")) {
		lines = append(lines, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return lines
}

// The embedded engine aborts when a client is killed.
func (s *server) survivesKilledClients() bool { return s.Engine != harness.CurrentEngine }

// answers is false after a crash, and after one of the model's own queries has hung.
func (s *server) answers() bool {
	_, err := s.query("default", "SELECT 1")
	return err == nil && s.unanswered.Load() == nil
}

func (s *server) crashReport() string {
	log, _ := os.ReadFile(filepath.Join(s.Dir, "server.log"))
	running, _ := s.query("default", "SELECT round(elapsed), left(query, 200) FROM system.processes WHERE elapsed > 5")
	if err := s.unanswered.Load(); err != nil {
		running = fmt.Sprintln(*err) + running
	}
	return running + string(log[:min(len(log), 1200)])
}

func quote(text string) string {
	var literal strings.Builder
	for _, b := range []byte(text) {
		switch {
		case b == '\'' || b == '\\':
			literal.Write([]byte{'\\', b})
		case b < ' ' || b > '~':
			fmt.Fprintf(&literal, `\x%02x`, b)
		default:
			literal.WriteByte(b)
		}
	}
	return "'" + literal.String() + "'"
}
