// Package release tests what is shipped, and the other ways to get chroaring running.
package release

import (
	"archive/zip"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

// in runs a program in a folder. Leading NAME=value words set its environment.
func in(t *testing.T, dir string, words ...string) string {
	t.Helper()
	env := os.Environ()
	for strings.Contains(words[0], "=") {
		env, words = append(env, words[0]), words[1:]
	}
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = dir, env
	output, err := harness.Output(command)
	harness.Need(t, err)
	return string(output)
}

// requireInstalls removes the binary's folder before the server converts anything.
func requireInstalls(t *testing.T, binary string) (version string) {
	s := harness.Start(t, harness.Options{Bare: true})
	in(t, t.TempDir(), append([]string{binary, "install", "--dsn", s.DSN}, s.Folders()...)...)
	require.NoError(t, os.RemoveAll(filepath.Dir(binary)))
	require.NoError(t, s.Restart())
	require.Equal(t, "[3,4,100,13243,56454545]", s.Text(t, "SELECT toString(bitmapToArray(bitmapFromRoaring('AAUDAAAABAAAAGQAAAC7MwAAkW1dAw==')))"))
	return s.Text(t, "SELECT chroaringVersion('')")
}

// Hive 2 and 3 run on Java 8.
func requireHiveJar(t *testing.T, path string) {
	const java8 = 52
	jar, err := zip.OpenReader(path)
	require.NoError(t, err)
	for _, name := range []string{"GroupBitmap", "GroupBitmapStream", "BitmapToString", "Bitmaps"} {
		class, err := fs.ReadFile(jar, "chroaring/hive/"+name+".class")
		require.NoError(t, err)
		require.EqualValues(t, java8, binary.BigEndian.Uint16(class[6:]), name)
	}
	require.NoError(t, jar.Close())
}

func TestDist(t *testing.T) {
	dist := t.TempDir()
	in(t, harness.Root(), "make", "dist", "VERSION=v1.2.3", "DIST="+dist)
	require.Equal(t, 7, strings.Count(in(t, dist, "sha256sum", "--check", "checksums.txt"), ": OK"))
	requireHiveJar(t, filepath.Join(dist, "chroaring-hive-1.2.3.jar"))

	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		name := "chroaring_1.2.3_linux_" + arch
		for line := range strings.Lines(in(t, dist, "tar", "-xvvzf", name+".tar.gz")) {
			require.Regexp(t, `^([d-]rwxr-xr-x 0/0 .*(/|/chroaring)|-rw-r--r-- 0/0 .*)\n$`, line)
		}
		file, err := elf.Open(filepath.Join(dist, name, "chroaring"))
		require.NoError(t, err)
		require.Equal(t, machine, file.Machine)
		require.Nil(t, file.Section(".interp"), "the binary must be static")
		require.NoError(t, file.Close())
		require.Regexp(t, `-rwxr-xr-x root/root .* \./usr/bin/chroaring\n`, in(t, dist, "dpkg-deb", "--contents", "chroaring_1.2.3_"+arch+".deb"))
	}
	require.Equal(t, "v1.2.3", requireInstalls(t, filepath.Join(dist, "chroaring_1.2.3_linux_"+runtime.GOARCH, "chroaring")))
	require.Regexp(t, `-rwxr-xr-x +1 root +root .* /usr/bin/chroaring\n`, in(t, dist, "rpm", "--query", "--list", "--verbose", "--package", "chroaring-1.2.3-1.x86_64.rpm"))
}

func TestGoInstallFromAClone(t *testing.T) {
	work := t.TempDir()
	in(t, work, "git", "clone", "--quiet", "file://"+harness.Root(), "clone")
	in(t, filepath.Join(work, "clone"), "GOBIN="+filepath.Join(work, "bin"), "CGO_ENABLED=0", "go", "install", "-trimpath", "./cmd/chroaring")
	require.NoError(t, os.RemoveAll(filepath.Join(work, "clone")))
	require.NotEmpty(t, requireInstalls(t, filepath.Join(work, "bin", "chroaring")))
}

func TestCodecOnArm64(t *testing.T) {
	qemu, err := exec.LookPath("qemu-aarch64")
	harness.Need(t, err)
	in(t, harness.Root(), "GOARCH=arm64", "CGO_ENABLED=0", "go", "test", "-count=1", "-exec", qemu, "-skip", "Prefixes|Alloc", "./formats/...", "./udf/...")
}

func TestDemo(t *testing.T) {
	var results []string
	for line := range strings.Lines(in(t, harness.Root(), "make", "--silent", "demo")) {
		if result, found := strings.CutPrefix(strings.TrimSpace(line), "=> "); found {
			results = append(results, result)
		}
	}
	tag2 := fmt.Sprintf("%X", corpus.Legacy64(corpus.Buckets([]uint64{1, 5, 6}, false)))
	require.Equal(t, []string{"tag1  [1,2,3,4,6]", "tag2  [1,5,6]", "[1,6]", "[1,2,3,4,5,6]", tag2}, results)
}

type composeService struct {
	Build       struct{ Dockerfile, Target string }
	Environment map[string]string
	Volumes     []struct{ Source string }
	Ports       []struct {
		HostIP string `json:"host_ip"`
	}
}

// composeServices checks what all of a profile's services must meet. No Docker
// engine is needed for this, and none is run.
func composeServices(t *testing.T, profile string) map[string]composeService {
	compose, err := harness.CondaProgram("docker-compose", "docker-compose")
	harness.Need(t, err)
	var config struct{ Services map[string]composeService }
	require.NoError(t, json.Unmarshal([]byte(in(t, harness.Root(), "CLICKHOUSE_PASSWORD=x", compose, "--profile", profile, "config", "--format", "json")), &config))
	for name, service := range config.Services {
		if name != "keeper" {
			dockerfile, err := os.ReadFile(filepath.Join(harness.Root(), service.Build.Dockerfile))
			require.NoError(t, err)
			require.Contains(t, string(dockerfile), " AS "+service.Build.Target+"\n")
		}
		for _, port := range service.Ports {
			require.Equal(t, "127.0.0.1", port.HostIP)
		}
		for _, volume := range service.Volumes {
			require.FileExists(t, volume.Source)
		}
	}
	return config.Services
}

func TestComposeFile(t *testing.T) {
	services := composeServices(t, "tests")
	require.Len(t, services, 2)
	require.Len(t, services["clickhouse"].Ports, 2)
}

func TestComposeCluster(t *testing.T) {
	services := composeServices(t, "cluster")
	require.Empty(t, services["keeper"].Ports)
	var config struct {
		Shards []struct {
			Hosts []string `xml:"replica>host"`
		} `xml:"remote_servers>sharded>shard"`
	}
	text, err := os.ReadFile(services["shard1-a"].Volumes[0].Source)
	require.NoError(t, err)
	require.NoError(t, xml.Unmarshal(text, &config))
	require.Len(t, config.Shards, 2)
	for i, shard := range config.Shards {
		require.Len(t, shard.Hosts, 2)
		for _, host := range shard.Hosts {
			environment := services[host].Environment
			require.Equal(t, []string{fmt.Sprint(i + 1), host, "x"}, []string{environment["SHARD"], environment["REPLICA"], environment["CLICKHOUSE_PASSWORD"]})
		}
	}
}

// This is what the compose file's two services do.
func TestSuiteAgainstAGivenServer(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	dsn := fmt.Sprintf("clickhouse://%s:%s@127.0.0.1:%d", harness.User, harness.Password, s.Port)
	require.Contains(t, in(t, s.Dir, "CHROARING_DSN="+dsn, filepath.Join(s.Dir, "scripts", "chroaring"), "check"), "works on ClickHouse")
	in(t, harness.Root(), "CHROARING_TEST_DSN="+dsn, "CHROARING_TEST_ENGINE=none", "go", "test", "-count=1", "./tests/sql", "-run", "Edges|Mutation")
}
