package harness

import (
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// Tap stands between clients and the server's native port, and returns its own
// DSN. It shows forward whatever a client sends, the text of queries included,
// before the server gets it. Once forward returns false, that connection stalls:
// it stays open, and the server hears no more from it.
func (s *Server) Tap(t testing.TB, forward func(sent []byte) bool) (dsn string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Need(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go s.relay(client, forward)
		}
	}()
	return "clickhouse://" + listener.Addr().String()
}

func (s *Server) relay(client net.Conn, forward func([]byte) bool) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", s.Port))
	if err != nil {
		return
	}
	var stalled atomic.Bool
	// The embedded engine aborts on a reset, so its answers are read to their end.
	go func() {
		if _, err := io.Copy(client, server); !stalled.Load() || err != nil {
			_ = client.Close()
		}
		_, _ = io.Copy(io.Discard, server)
		_ = server.Close()
	}()
	defer func() { _ = server.(*net.TCPConn).CloseWrite() }()
	for buffer := make([]byte, 1<<20); ; {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		if !forward(buffer[:n]) {
			stalled.Store(true)
			_, _ = io.Copy(io.Discard, client)
			return
		}
		if _, err := server.Write(buffer[:n]); err != nil {
			return
		}
	}
}
