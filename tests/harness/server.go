package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"testing"

	"github.com/chroaring/chroaring/internal/clickhouse"
)

// A user that has a password, beside default, which has none.
const (
	User     = "loader"
	Password = "pa55-w0rd"
)

// Options describe a server. The zero value is the current engine, with
// chroaring installed, on free ports.
type Options struct {
	Engine         string
	Port, HTTPPort int
	Config         string // more elements for config.xml
	Binary         string // the chroaring to install, if not one built for the tests
	Bare           bool   // do not install chroaring
}

// Server is a ClickHouse of our own in a temporary folder.
type Server struct {
	*Database
	Options
	Dir    string
	daemon *daemon
}

const serverConfig = `<clickhouse>
  <path>%[1]s/data/</path>
  <user_files_path>%[1]s/files/</user_files_path>
  <user_scripts_path>%[1]s/scripts/</user_scripts_path>
  <user_defined_executable_functions_config>%[1]s/*_function.xml</user_defined_executable_functions_config>
  <users_config>%[1]s/users.xml</users_config>
  <listen_host>127.0.0.1</listen_host>
  <tcp_port>%[2]d</tcp_port>
  <http_port>%[3]d</http_port>
  %[4]s
</clickhouse>`

const usersConfig = `<clickhouse>
  <profiles><default/></profiles>
  <quotas><default/></quotas>
  <users>
    <default><password/><profile>default</profile><quota>default</quota><access_management>1</access_management></default>
    <` + User + `><password>` + Password + `</password><profile>default</profile><quota>default</quota></` + User + `>
  </users>
</clickhouse>`

// The embedded engine serves only while a query of its own runs.
const listenForever = "SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP; " +
	"SELECT sleepEachRow(1) FROM system.numbers SETTINGS max_block_size = 1 FORMAT Null"

// Launch starts a server. Close removes it.
func Launch(options Options) (*Server, error) {
	dir, err := os.MkdirTemp("", "chroaring-")
	if err != nil {
		return nil, err
	}
	options.Engine = cmp.Or(options.Engine, CurrentEngine)
	options.Port, options.HTTPPort = cmp.Or(options.Port, FreePort()), cmp.Or(options.HTTPPort, FreePort())
	s := &Server{Database: &Database{Version: options.Engine}, Options: options, Dir: dir}
	config := fmt.Sprintf(serverConfig, html.EscapeString(dir), s.Port, s.HTTPPort, s.Config)
	err = errors.Join(
		os.Mkdir(s.File(), 0o755),
		os.WriteFile(filepath.Join(dir, "config.xml"), []byte(config), 0o644),
		os.WriteFile(filepath.Join(dir, "users.xml"), []byte(usersConfig), 0o644))
	if err == nil && !s.Bare {
		err = s.install()
	}
	if err == nil {
		err = s.Restart()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Start starts a server for one test.
func Start(t testing.TB, options Options) *Server {
	s, err := Launch(options)
	Need(t, err)
	t.Cleanup(s.Close)
	return s
}

func (s *Server) install() error {
	var err error
	if s.Binary == "" {
		s.Binary, err = Binary()
	}
	if err == nil {
		_, err = runIn("", s.Binary, append([]string{"install", "--clickhouse-version", s.Engine}, s.Folders()...)...)
	}
	return err
}

// Folders returns the flags that point install and uninstall at this server.
func (s *Server) Folders() []string {
	return []string{"--config-dir", s.Dir, "--scripts-dir", filepath.Join(s.Dir, "scripts")}
}

// File returns a path in the folder that the file table function reads.
func (s *Server) File(elem ...string) string {
	return filepath.Join(append([]string{s.Dir, "files"}, elem...)...)
}

// Exited is closed when the server's process ends.
func (s *Server) Exited() <-chan struct{} { return s.daemon.exited }

// Restart kills the server, if it runs, and starts it on the same data and ports.
func (s *Server) Restart() error {
	s.Kill()
	options := []string{"--config-file=" + filepath.Join(s.Dir, "config.xml")}
	switch wheel, isWheel := wheels[s.Engine]; {
	case wheel.mode == localMode:
		s.piped = &localEngine{version: s.Engine, dir: s.Dir, options: options}
		return nil
	case wheel.mode == sessionMode:
		session, err := startSession(wheel, s.Dir)
		if err == nil {
			s.piped = session
		}
		return err
	case !isWheel:
		options = append(options, "--path="+filepath.Join(s.Dir, "data"), "--listen_host=127.0.0.1",
			fmt.Sprint("--tcp_port=", s.Port), fmt.Sprint("--http_port=", s.HTTPPort), "--query="+listenForever)
	}
	command, err := engineCommand(s.Engine, options...)
	if err != nil {
		return err
	}
	command.Dir, command.Env = s.File(), append(os.Environ(), "CLICKHOUSE_WATCHDOG_ENABLE=0", "AWS_EC2_METADATA_DISABLED=true")
	s.DSN = fmt.Sprintf("clickhouse://127.0.0.1:%d", s.Port)
	s.daemon, err = startDaemon(command, filepath.Join(s.Dir, "server.log"), func() (err error) {
		s.Client, err = clickhouse.Connect(context.Background(), s.DSN)
		return err
	})
	return err
}

// Kill ends the server and its workers as kill -9 does.
func (s *Server) Kill() {
	if s.piped != nil {
		s.piped.kill()
		s.piped = nil
	}
	if s.daemon != nil {
		s.daemon.kill()
		s.Client.Close()
		s.daemon = nil
	}
}

// Close kills the server and removes its folder.
func (s *Server) Close() {
	s.Kill()
	_ = os.RemoveAll(s.Dir)
}
