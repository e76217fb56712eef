package harness

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

// CurrentEngine is the version of ClickHouse that tests use unless told otherwise.
const CurrentEngine = "26.7"

const currentRelease = "26.7.3-stable.1"

// A query that takes longer has hung.
const queryTimeout = 100 * time.Second

// Tests put their data into the text of a query.
const largeQueries = "1000000000"

// wheel is one of chDB's Python packages, from which the other versions come.
type wheel struct{ project, release, mode string }

// How a wheel can be run.
const (
	localMode   = "local"   // a process for each query
	serverMode  = "server"  // the whole of clickhouse-server
	sessionMode = "session" // one process that cannot listen
)

var wheels = map[string]wheel{
	"23.6":  {"chdb", "0.15.0", localMode},
	"23.10": {"chdb", "1.0.2", localMode},
	"24.8":  {"chdb", "3.2.0", serverMode},
	"25.8":  {"chdb", "3.7.2", serverMode},
	"26.12": {"chdb-core", "26.12.0", sessionMode},
}

//go:embed engine/wheel.py
var wheelDriver string

var engineBinary = sync.OnceValues(func() (string, error) { return build("./tests/harness/engine") })

// engineCommand returns a command that runs ClickHouse with the given options.
func engineCommand(version string, options ...string) (*exec.Cmd, error) {
	if version == CurrentEngine {
		library, err := currentLibrary()
		binary, buildErr := engineBinary()
		return exec.Command(binary, append([]string{library}, options...)...), errors.Join(err, buildErr)
	}
	wheel, known := wheels[version]
	if !known {
		return nil, fmt.Errorf("no engine for ClickHouse %q", version)
	}
	library, err := wheel.library()
	return exec.Command("python3", append([]string{"-c", wheelDriver, library, wheel.mode}, options...)...), err
}

func currentLibrary() (string, error) {
	platform := runtime.GOOS + "-" + map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH]
	if runtime.GOOS == "linux" {
		platform += "-gnu"
	}
	pkg := "@chdb/lib-" + platform
	dir, err := cached("chdb-"+currentRelease, func(dir string) error {
		_, err := runIn("", "npm", "install", "--ignore-scripts", "--no-save", "--prefix", dir, pkg+"@"+currentRelease)
		return err
	})
	return filepath.Join(dir, "node_modules", pkg, "libchdb.so"), err
}

func (w wheel) install() (folder string, err error) {
	return cached(w.project+"-"+w.release, func(dir string) error {
		_, err := runIn("", "python3", "-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:", "--target", dir, w.project+"=="+w.release)
		return err
	})
}

func (w wheel) library() (string, error) {
	dir, err := w.install()
	if err != nil {
		return "", err
	}
	libraries, _ := filepath.Glob(filepath.Join(dir, "chdb", "_chdb*.so"))
	if len(libraries) == 0 {
		return "", fmt.Errorf("chdb %s: %w", w.release, os.ErrNotExist)
	}
	return libraries[0], nil
}
