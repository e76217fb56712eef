// Package install puts chroaring into a ClickHouse server, takes it out, and
// checks that it works.
package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	config "github.com/chroaring/chroaring/clickhouse-config"
	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
)

// A packaged server's folders.
const (
	DefaultConfigDir  = "/etc/clickhouse-server"
	DefaultScriptsDir = "/var/lib/clickhouse/user_scripts"
)

// Location is where a server looks for functions. The zero value is a packaged server's.
type Location struct{ ConfigDir, ScriptsDir string }

func (l Location) configFile() string {
	return filepath.Join(cmp.Or(l.ConfigDir, DefaultConfigDir), config.FileName)
}

func (l Location) binaryFile() string {
	return filepath.Join(cmp.Or(l.ScriptsDir, DefaultScriptsDir), "chroaring")
}

// Install copies the running binary and the XML into place, each atomically:
// a query in flight keeps the worker that it has. With a session, it also fits
// the XML to that server, reloads and checks.
func Install(ctx context.Context, location Location, settings Settings, session *clickhouse.Session, out io.Writer) error {
	if session != nil {
		versions, err := session.Column(ctx, "SELECT version()")
		if err != nil {
			return err
		}
		settings.ServerVersion = versions[0]
	}
	if err := location.placeFiles(settings, out); errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; run install as root, or as the owner of the server's folders", err)
	} else if err != nil {
		return err
	}
	fmt.Fprintf(out, "Installed %s and %s\n", location.binaryFile(), location.configFile())
	if session == nil {
		fmt.Fprintln(out, "A running server loads them within seconds. Test it with: chroaring check --dsn clickhouse://localhost")
		return nil
	}
	// A reload also fails for other people's broken functions, so the check decides.
	reloadErr := session.Change(ctx, "SYSTEM RELOAD FUNCTIONS")
	err := Check(ctx, session, "", out)
	if err != nil && reloadErr != nil {
		return fmt.Errorf("%w\nSYSTEM RELOAD FUNCTIONS failed too: %w", err, reloadErr)
	}
	return err
}

func (l Location) placeFiles(settings Settings, out io.Writer) error {
	// Making a server's own folders as root would stop it from starting later.
	for _, folder := range [][3]string{{l.ConfigDir, DefaultConfigDir, "--config-dir"}, {l.ScriptsDir, filepath.Dir(DefaultScriptsDir), "--scripts-dir"}} {
		if _, err := os.Stat(folder[1]); folder[0] == "" && errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s does not exist: run install on the ClickHouse server, or name its folder with %s", folder[1], folder[2])
		}
	}
	installed, err := os.ReadFile(l.configFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	xml, err := settings.render(string(installed))
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	// The binary goes first, so that the XML never names a function that it lacks.
	if err := replaceFile(l.binaryFile(), binary, 0o755); err != nil {
		return err
	}
	if err := replaceFile(l.configFile(), []byte(xml), 0o644); err != nil {
		return err
	}
	if size := valueOf(poolSizeField(), xml); size != unlimitedPoolSize {
		fmt.Fprintf(out, "Each function has at most %[1]s workers, so %[1]s queries that fail on a memory limit can block it until SYSTEM RELOAD FUNCTIONS. To lift the limit: --pool-size 0\n", size)
	}
	return nil
}

// replaceFile ignores the umask: the server runs as another user.
func replaceFile(path string, content []byte, mode fs.FileMode) error {
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	old, statErr := os.Stat(path)
	pending, err := renameio.NewPendingFile(path, renameio.WithStaticPermissions(mode), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	if _, err := pending.Write(content); err != nil {
		return err
	}
	if err := pending.CloseAtomicallyReplace(); err != nil {
		return err
	}
	// ClickHouse notices a change by the file's time, in whole seconds.
	if statErr == nil && old.ModTime().Unix() >= time.Now().Unix()-1 {
		return os.Chtimes(path, time.Time{}, old.ModTime().Add(2*time.Second))
	}
	return nil
}

func makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o755); err != nil {
		return err
	}
	return os.Chmod(path, 0o755)
}

// Uninstall removes the XML and the binary. With a session it also reloads, and
// unless forced it refuses while a table's definition calls our functions:
// without them the server cannot load that table.
func Uninstall(ctx context.Context, location Location, force bool, session *clickhouse.Session, out io.Writer) error {
	if session != nil && !force {
		pattern := `\b(` + strings.Join(functionNames(), "|") + `)\(`
		tables, err := session.Column(ctx, "SELECT database || '.' || name FROM system.tables WHERE match(create_table_query, "+chsql.Quote(pattern)+") ORDER BY 1")
		if err != nil {
			return err
		}
		if len(tables) > 0 {
			return fmt.Errorf("these tables call chroaring's functions and would stop working: %s; alter or drop them, or pass --force", strings.Join(tables, ", "))
		}
	}
	for _, path := range []string{location.configFile(), location.binaryFile()} {
		switch err := os.Remove(path); {
		case err == nil:
			fmt.Fprintln(out, "Removed", path)
		case errors.Is(err, fs.ErrNotExist):
			fmt.Fprintln(out, "Not there:", path)
		default:
			return err
		}
	}
	if session == nil {
		return nil
	}
	return session.Change(ctx, "SYSTEM RELOAD FUNCTIONS")
}
