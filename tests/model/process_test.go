package model

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
)

// A command that takes longer has hung.
const commandTimeout = 2 * time.Minute

// The server closes a connection when its last statement is over, unless a worker
// that it started has inherited the socket. By then the statement has at least begun.
const closingTime = time.Second

// ending is how a command ended.
type ending struct {
	code           int
	killed         bool
	stdout, stderr string
}

// killPoint is a moment for kill -9: a delay after the nth statement that writes.
// Counting statements lands near the same place on a replay, and on a busy machine.
type killPoint struct {
	statement int
	delay     time.Duration
}

// A load into a cluster has about this many more statements that write.
const clusterStatements = 8

func drawKillPoint(d dice) *killPoint {
	return &killPoint{d.upTo(7), time.Duration(d.IntN(3)*d.IntN(4000)) * time.Microsecond}
}

// run runs chroaring, and returns once the server has read all that it was sent.
func (s *server) run(t require.TestingT, user profile, args []string, point *killPoint) ending {
	deadline, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	alive, kill := context.WithCancel(deadline)
	defer kill()
	address := fmt.Sprint("127.0.0.1:", s.Port)
	if point != nil {
		relay := startKillingRelay(t, address, *point, kill)
		defer relay.drain()
		address = relay.listener.Addr().String()
	}
	command := exec.CommandContext(alive, s.Binary, args...)
	command.Env = append(os.Environ(), "CHROARING_DSN=clickhouse://"+user.user+"@"+address)
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	require.NotNil(t, command.ProcessState, err)
	require.NoError(t, deadline.Err(), "the command hung: %s", &stderr)
	return ending{command.ProcessState.ExitCode(), alive.Err() != nil && !command.ProcessState.Exited(), stdout.String(), stderr.String()}
}

// killingRelay passes a command's connections on, and watches for its kill point.
type killingRelay struct {
	listener   net.Listener
	point      killPoint
	kill       func()
	statements atomic.Int64
	open       sync.WaitGroup
}

func startKillingRelay(t require.TestingT, serverAddress string, point killPoint, kill func()) *killingRelay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	r := &killingRelay{listener: listener, point: point, kill: kill}
	r.open.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			r.open.Go(func() { r.pass(client, serverAddress) })
		}
	})
	return r
}

func (r *killingRelay) pass(client net.Conn, serverAddress string) {
	defer func() { _ = client.Close() }()
	upstream, err := net.Dial("tcp", serverAddress)
	if err != nil {
		return
	}
	defer func() { _ = upstream.Close() }()
	r.open.Go(func() {
		_, _ = io.Copy(upstream, io.TeeReader(client, r))
		_ = upstream.(*net.TCPConn).CloseWrite()
		_ = upstream.SetReadDeadline(time.Now().Add(closingTime))
	})
	_, _ = io.Copy(client, upstream)
	_, _ = io.Copy(io.Discard, upstream)
}

// The text of a query is never compressed.
var writingStatement = regexp.MustCompile(`(CREATE|ALTER|DROP|TRUNCATE|RENAME) TABLE|INSERT INTO`)

func (r *killingRelay) Write(sent []byte) (int, error) {
	if writingStatement.Match(sent) && r.statements.Add(1) == int64(r.point.statement) {
		time.AfterFunc(r.point.delay, r.kill)
	}
	return len(sent), nil
}

func (r *killingRelay) drain() {
	_ = r.listener.Close()
	r.open.Wait()
}
