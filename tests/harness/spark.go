package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// StartSpark starts Spark SQL, with Hive support, for one test. Its tables go
// into the given folder, and its clock shows UTC.
func StartSpark(t testing.TB, warehouse string) *Shell { return StartSparkIn(t, warehouse, "UTC") }

// StartSparkIn is StartSpark in another time zone.
func StartSparkIn(t testing.TB, warehouse, zone string) *Shell {
	return startShell(t, "spark", warehouse, zone)
}

// StartZooKeeper starts the ZooKeeper that comes with Spark, and returns the
// element of config.xml that points to it.
func StartZooKeeper(t testing.TB) string {
	port := FreePort()
	command := hadoopJava(t, "spark", "org.apache.zookeeper.server.ZooKeeperServerMain", "zoo.cfg")
	config := fmt.Sprintf("dataDir=data\nclientPortAddress=127.0.0.1\nclientPort=%d\nadmin.enableServer=false\n", port)
	Need(t, os.WriteFile(filepath.Join(command.Dir, "zoo.cfg"), []byte(config), 0o644))
	d, err := startDaemon(command, filepath.Join(command.Dir, "log"), accepts(port))
	Need(t, err)
	t.Cleanup(d.kill)
	return fmt.Sprintf("<zookeeper><node><host>127.0.0.1</host><port>%d</port></node></zookeeper>", port)
}
