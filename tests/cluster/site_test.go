// Package cluster tests import, verify and export on shards and replicas that are real servers.
package cluster

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

const (
	columns    = "(dt Date, tag Int32, users AggregateFunction(groupBitmap, UInt64), n SimpleAggregateFunction(sum, Int64))"
	keys       = " PARTITION BY toYYYYMM(dt) ORDER BY (dt, tag)"
	plain      = "AggregatingMergeTree" + keys
	replicated = "ReplicatedAggregatingMergeTree('/tables/DB/{shard}', '{replica}')" + keys
)

// site is a cluster as one test sees it: with a database and a folder of its own. In its SQL, DB stands for those.
type site struct {
	*harness.Cluster
	t        *testing.T
	database string
	node     *harness.Server // the one that commands connect to
	dsn      string
}

var databases atomic.Int32

func start(t *testing.T, options harness.ClusterOptions) site {
	return site{Cluster: harness.StartCluster(t, options), t: t}
}

func (s site) run(name string, test func(site)) {
	s.t.Run(name, func(t *testing.T) {
		s.t, s.database = t, fmt.Sprint("db", databases.Add(1))
		test(s.on(1, 1))
	})
}

func (s site) on(shard, replica int) site {
	s.node = s.Shards[shard-1][replica-1]
	s.dsn = s.node.DSN
	return s
}

func (s site) named(sql string) string { return strings.ReplaceAll(sql, "DB", s.database) }

func (s site) exec(statements ...string) {
	s.t.Helper()
	s.node.Exec(s.t, list.Map(statements, s.named)...)
}

func (s site) text(sql string) string {
	s.t.Helper()
	return s.node.Text(s.t, s.named(sql))
}

func (s site) everywhere(statements ...string) {
	s.t.Helper()
	for _, s.node = range s.Nodes() {
		s.exec(statements...)
	}
}

// distribute makes DB.local on each node, and DB.tags over them.
func (s site) distribute(engine, cluster, key string) {
	s.everywhere("CREATE DATABASE IF NOT EXISTS DB", "CREATE TABLE DB.local "+columns+" ENGINE = "+engine,
		"CREATE TABLE DB.tags AS DB.local ENGINE = Distributed("+strings.TrimSuffix(cluster+", DB, local, "+key, ", ")+")")
}

// write saves a folder on every node. Its rows are "tag=members", and each has n = 1.
func (s site) write(folder string, rows ...string) {
	s.t.Helper()
	tuples := list.Map(rows, func(row string) string {
		tag, set, _ := strings.Cut(row, "=")
		return fmt.Sprintf("(toInt32(%s), unhex('%x'))", tag, corpus.Legacy64(corpus.Buckets(corpus.Set(set), false)))
	})
	s.exec("INSERT INTO FUNCTION file('DB.scratch', Parquet) SETTINGS engine_file_truncate_on_insert = 1, output_format_parquet_string_as_string = 0 " +
		"SELECT r.1 AS tag, r.2 AS users, 1 AS n FROM (SELECT arrayJoin([" + strings.Join(tuples, ", ") + "]) AS r)")
	content, err := os.ReadFile(s.node.File(s.database + ".scratch"))
	require.NoError(s.t, err)
	for _, node := range s.Nodes() {
		require.NoError(s.t, os.MkdirAll(node.File(s.database, folder), 0o755))
		require.NoError(s.t, os.WriteFile(node.File(s.database, folder, "0"), content, 0o644))
	}
}

func (s site) args(command string, flags ...string) []string {
	return slices.Concat([]string{command, "--dsn", s.dsn, "--from", s.named("file('DB/**', Parquet)"), "--to", s.database + ".tags", "--bitmap", "users"}, list.Map(flags, s.named))
}

// ends requires an exit code, and returns all that the command printed.
func (s site) ends(code int, args []string) string {
	s.t.Helper()
	result := harness.Chroaring(s.t, args...)
	require.Equal(s.t, code, result.Code, result.Stdout+result.Stderr)
	return result.Stdout + result.Stderr
}

func (s site) imports(flags ...string) string {
	s.t.Helper()
	said := s.ends(0, s.args("import", flags...))
	require.Empty(s.t, s.text("SELECT name FROM system.tables WHERE database = 'DB' AND match(name, 'staging|lock')"))
	return said
}

func (s site) importFails(message string, flags ...string) {
	s.t.Helper()
	require.Contains(s.t, s.ends(1, s.args("import", flags...)), message)
}

func (s site) verifies(flags ...string) string {
	s.t.Helper()
	return s.ends(0, s.args("verify", flags...))
}

func (s site) verifyFails(message string) {
	s.t.Helper()
	require.Contains(s.t, s.ends(1, s.args("verify")), message)
}

// rows returns a table's rows on the connected node as "day tag members n", merged.
func (s site) rows(table string) string {
	s.t.Helper()
	return strings.ReplaceAll(s.text("SELECT toDayOfMonth(dt), assumeNotNull(tag), toString(arraySort(bitmapToArray(groupBitmapOrState(users)))), assumeNotNull(sum(n)) FROM DB."+table+" GROUP BY dt, tag ORDER BY dt, tag"), "\n", ", ")
}

// requireShards compares DB.local on every replica, and does not wait for any.
func (s site) requireShards(shards ...string) {
	s.t.Helper()
	for shard, want := range shards {
		for replica := range s.Shards[shard] {
			require.Equal(s.t, want, s.on(shard+1, replica+1).rows("local"), "shard %d, replica %d", shard+1, replica+1)
		}
	}
}

func (s site) waitFor(condition string) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); s.text("SELECT toUInt8(ifNull("+condition+", 0))") != "1"; time.Sleep(20 * time.Millisecond) {
		require.True(s.t, time.Now().Before(deadline), "never true: "+condition)
	}
}

// pauseAt starts an import, and holds up the first statement that has a text until resume says whether to send it.
func (s site) pauseAt(text string, flags ...string) (resume func(send bool) harness.Result) {
	reached, verdict, ended := make(chan struct{}), make(chan bool), make(chan harness.Result, 1)
	var seen atomic.Bool
	s.dsn = s.node.Tap(s.t, func(sent []byte) bool {
		if !strings.Contains(string(sent), s.named(text)) || seen.Swap(true) {
			return true
		}
		close(reached)
		return <-verdict
	})
	command := harness.Command(s.t, s.args("import", flags...)...)
	go func() { ended <- harness.Run(s.t, command) }()
	select {
	case <-reached:
	case result := <-ended:
		require.Fail(s.t, "the import never sent "+text, result.Stderr)
	}
	return func(send bool) harness.Result {
		if !send {
			require.NoError(s.t, command.Process.Kill())
		}
		verdict <- send
		return <-ended
	}
}

// holdUp starts an import from the first replica, which has to wait for the second until finish is called.
func (s site) holdUp(stored string, flags ...string) (finish func()) {
	second, ended := s.on(1, 2), make(chan harness.Result, 1)
	second.exec("SYSTEM STOP REPLICATION QUEUES " + stored)
	go func() { ended <- harness.Chroaring(s.t, s.args("import", flags...)...) }()
	second.waitFor("(SELECT count() FROM system.replication_queue WHERE database = 'DB' AND type = 'REPLACE_RANGE') > 0")
	return func() {
		second.exec("SYSTEM START REPLICATION QUEUES " + stored)
		result := <-ended
		require.Zero(s.t, result.Code, result.Stderr)
	}
}

// requireExport exports DB.tags, and compares the file's tags, members and sums.
func (s site) requireExport(want string) {
	s.t.Helper()
	s.ends(0, []string{"export", "--dsn", s.dsn, "--from", s.database + ".tags", "--to", s.named("file('DB.parquet')"), "--format", "legacy64", "--overwrite"})
	require.Equal(s.t, want, strings.ReplaceAll(s.text(
		"SELECT toDayOfMonth(assumeNotNull(dt)), assumeNotNull(tag), toString(bitmapToArray(bitmapFromRoaring(users))), assumeNotNull(n) FROM file('DB.parquet') ORDER BY dt, tag"), "\n", ", "))
}
