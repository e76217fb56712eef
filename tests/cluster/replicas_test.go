package cluster

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

// replicate makes DB.tags on the first shard's replicas, with no Distributed table, and DB.local as a view of it.
func (s site) replicate() {
	for replica := range 2 {
		s.on(1, replica+1).exec("CREATE DATABASE DB", "CREATE TABLE DB.tags "+columns+" ENGINE = "+replicated, "CREATE VIEW DB.local AS SELECT * FROM DB.tags")
	}
}

// bothKinds runs a test on a replicated table, and on a Distributed one whose rows all go to the first shard. stored is the replicated table.
func (s site) bothKinds(name string, test func(s site, stored string)) {
	s.run(name+", replicated", func(s site) {
		s.replicate()
		test(s, "DB.tags")
	})
	s.run(name+", Distributed", func(s site) {
		s.distribute(replicated, harness.Sharded, "0")
		test(s, "DB.local")
	})
}

func TestReplicas(t *testing.T) {
	s := start(t, harness.ClusterOptions{})

	s.bothKinds("deduplication swallows no load", func(s site, stored string) {
		s.write(day1, "0=1")
		for _, flags := range [][]string{nil, {"--append"}, {"--replace"}} {
			s.imports(flags...)
			s.requireShards("1 0 [1] 1")
			s.exec("DELETE FROM " + stored + " WHERE tag = 0")
			s.requireShards("")
		}
		// The third repeats the first one's parts exactly.
		for _, member := range []string{"1", "2", "1"} {
			s.write(day1, "0="+member)
			s.imports("--replace")
			s.requireShards("1 0 [" + member + "] 1")
		}
	})

	s.bothKinds("a rerun from the other replica adds nothing twice", func(s site, _ string) {
		hour := func(n string) []string {
			return []string{"--append", "--from", "file('DB/*/hour=" + n + "/*', Parquet)"}
		}
		for _, n := range []string{"1", "2", "3"} {
			s.write(day1+"/hour="+n, "0=1")
		}
		s.imports(hour("1")...)
		s.on(1, 2).imports(hour("2")...)
		s.on(1, 2).imports(hour("1")...)
		s.imports(hour("2")...)
		s.requireShards("1 0 [1] 2")
	})

	s.bothKinds("two imports do not both run", func(s site, stored string) {
		s.write(day1, "0=1")
		finish := s.holdUp(stored)
		s.on(1, 2).importFails("another import into")
		s.on(1, 2).importFails("another import into", "--to", stored)
		finish()
		s.requireShards("1 0 [1] 1")

		// Of two that start at once, one may be refused or find the rows there.
		s.write(day2, "0=2")
		codes := make(chan int)
		for replica := range 2 {
			go func() { codes <- harness.Chroaring(s.t, s.on(1, replica+1).args("import")...).Code }()
		}
		require.Less(s.t, <-codes+<-codes, 2)
		s.requireShards("1 0 [1] 1, 2 0 [2] 1")
	})

	s.bothKinds("exit 0 waits for each live replica", func(s site, stored string) {
		s.write(day1, "0=1")
		slow := s.on(1, 2)
		slow.exec("SYSTEM STOP REPLICATION QUEUES " + stored)
		for range 2 {
			s.importFails(fmt.Sprintf("(127.0.0.1:%d) has not caught up", slow.node.Port), "--setting", "receive_timeout=2")
			// On a cluster, the stopped replica may be the one that runs the ALTER.
			if stored == "DB.local" {
				break
			}
		}
		s.verifyFails("DIFFERENT")
		time.AfterFunc(2*time.Second, func() { slow.exec("SYSTEM START REPLICATION QUEUES " + stored) })
		s.imports()
		s.requireShards("1 0 [1] 1")
	})

	s.bothKinds("a replica that is down is named, and catches up", func(s site, stored string) {
		s.write(day1, "0=1")
		s.write(day2, "0=2")
		s.imports("--append")
		down := s.Shards[0][0]
		down.Kill()
		s = s.on(1, 2)
		s.write(day1, "0=3")
		require.Contains(s.t, s.imports("--replace"), fmt.Sprintf("(127.0.0.1:%d). It catches up by itself", down.Port))
		s.write("dt=2027-01-03", "0=4")
		s.imports("--append")
		require.Contains(s.t, s.verifies(), "It was not compared")
		s.requireExport("1 0 [3] 1, 2 0 [2] 1, 3 0 [4] 1")

		require.NoError(s.t, down.Restart())
		s.on(1, 1).waitFor("(SELECT NOT is_readonly FROM system.replicas WHERE database || '.' || table = '" + stored + "')")
		s.on(1, 1).exec("SYSTEM SYNC REPLICA " + stored)
		s.requireShards("1 0 [3] 1, 2 0 [2] 1, 3 0 [4] 1")
		require.Contains(s.t, s.on(1, 1).imports("--append"), "Already there")
	})

	s.run("a replica that missed the staging does not publish", func(s site) {
		s.distribute(replicated, harness.Sharded, "tag")
		s.write(day1, "1=1")
		s.write(day2, "1=2")
		s.imports()
		early, late := s.Shards[1][0], s.Shards[1][1]
		early.Kill()
		s.write(day1, "1=3")
		resume := s.pauseAt("REPLACE PARTITION", "--replace")
		late.Kill()
		require.Contains(s.t, resume(true).Stderr, "The new rows are on shard 1. No answer came from shard 2")

		require.NoError(s.t, early.Restart())
		s.waitFor(fmt.Sprint("(SELECT countIf(status = 'Finished') FROM system.distributed_ddl_queue WHERE query LIKE '%DB%REPLACE PARTITION%' AND port = ", early.Port, ")"))
		require.NoError(s.t, late.Restart())
		s.on(2, 2).waitFor("(SELECT NOT max(is_readonly) FROM system.replicas WHERE database = 'DB')")
		s.requireShards("", "1 1 [1] 1, 2 1 [2] 1")
		s.imports("--replace")
		s.requireShards("", "1 1 [3] 1, 2 1 [2] 1")
	})

	s.run("a shard that is down", func(s site) {
		s.distribute(replicated, harness.Sharded, "tag")
		s.write(day1, "0=1", "1=2")
		for _, node := range s.Shards[1] {
			node.Kill()
		}
		s.importFails("shard 2 has no replica that is up")
		s.verifyFails("shard 2 has no replica that is up")
		require.Empty(s.t, s.rows("local"))

		s.exec("CREATE TABLE DB.lenient AS DB.local ENGINE = Distributed(sharded, DB, local) SETTINGS skip_unavailable_shards = 1",
			"INSERT INTO DB.local SELECT '2027-01-01', 0, bitmapBuild([toUInt64(1)]), 1")
		require.Equal(s.t, "1 0 [1] 1", s.rows("lenient"))
		const view = "view(SELECT * FROM DB.lenient)"
		s.importFails("connection tries failed", "--from", view, "--to", "DB.copy", "--create")
		require.Contains(s.t, s.ends(1, []string{"export", "--dsn", s.dsn, "--from", s.named(view), "--to", "file('half.parquet')", "--format", "legacy64"}), "connection tries failed")
	})
}
