package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Keeper is the ZooKeeper that comes with Spark.
type Keeper struct {
	dir    string
	port   int
	daemon *daemon
}

// A killed server counts as active until its session ends, so sessions are short.
const (
	zooConfig    = "dataDir=data\nclientPortAddress=127.0.0.1\nclientPort=%d\nadmin.enableServer=false\ntickTime=500\nmaxSessionTimeout=60000\nforceSync=no\n"
	keeperConfig = "<zookeeper><node><host>127.0.0.1</host><port>%d</port></node><session_timeout_ms>8000</session_timeout_ms></zookeeper>"
)

// LaunchKeeper starts a keeper. Close removes it.
func LaunchKeeper() (*Keeper, error) {
	dir, err := os.MkdirTemp("", "chroaring-keeper-")
	if err != nil {
		return nil, err
	}
	k := &Keeper{dir: dir, port: FreePort()}
	if err = os.WriteFile(filepath.Join(dir, "zoo.cfg"), fmt.Appendf(nil, zooConfig, k.port), 0o644); err == nil {
		err = k.Restart()
	}
	if err != nil {
		k.Close()
		return nil, err
	}
	return k, nil
}

// Config returns the element of config.xml that points to the keeper.
func (k *Keeper) Config() string { return fmt.Sprintf(keeperConfig, k.port) }

// Restart kills the keeper, if it runs, and starts it on the same data and port.
func (k *Keeper) Restart() error {
	k.Kill()
	path, err := classPath("spark", RoaringVersions[0])
	if err != nil {
		return err
	}
	command := exec.Command("java", "-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", path, "org.apache.zookeeper.server.ZooKeeperServerMain", "zoo.cfg")
	command.Dir = k.dir
	k.daemon, err = startDaemon(command, filepath.Join(k.dir, "log"), accepts(k.port))
	return err
}

// Kill ends the keeper as kill -9 does.
func (k *Keeper) Kill() {
	if k.daemon != nil {
		k.daemon.kill()
		k.daemon = nil
	}
}

// Close kills the keeper and removes its folder.
func (k *Keeper) Close() {
	k.Kill()
	_ = os.RemoveAll(k.dir)
}

// StartZooKeeper starts a keeper for one test, and returns its Config.
func StartZooKeeper(t testing.TB) string {
	k, err := LaunchKeeper()
	Need(t, err)
	t.Cleanup(k.Close)
	return k.Config()
}
