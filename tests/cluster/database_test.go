package cluster

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

const quietly = " SETTINGS distributed_ddl_output_mode = 'none'"

func TestReplicatedDatabase(t *testing.T) {
	// Its own queue is all that such a database needs.
	s := start(t, harness.ClusterOptions{NoDDL: true})
	create := func(s site, nodes []*harness.Server, statements ...string) {
		for _, node := range nodes {
			node.Exec(s.t, s.named("CREATE DATABASE DB ENGINE = Replicated('/databases/DB', '{shard}', '{replica}')"))
		}
		for _, node := range nodes {
			node.Exec(s.t, s.named("SYSTEM SYNC DATABASE REPLICA DB"))
		}
		for _, statement := range statements {
			s.exec(statement + quietly)
		}
	}
	for name, table := range map[string][2]string{
		"its own cluster":     {"Replicated" + plain, "DB"},
		"a cluster in config": {"Replicated" + plain, harness.Sharded},
		"plain copies":        {plain, harness.Mirrored},
	} {
		s.run(name, func(s site) {
			create(s, s.Nodes(), "CREATE TABLE DB.local "+columns+" ENGINE = "+table[0], "CREATE TABLE DB.tags AS DB.local ENGINE = Distributed("+table[1]+", DB, local, tag)")
			wholeLife(s)
		})
	}

	for _, engine := range []string{"Replicated" + plain, plain} {
		s.run("one shard's table, "+engine[:10], func(s site) {
			create(s, s.Nodes(), "CREATE TABLE DB.tags "+columns+" ENGINE = "+engine)
			second := s.on(2, 1)
			s.write(day1, "1=2")
			second.imports("--append")
			s.write(day1, "0=1")
			s.imports()
			s.write(day1, "0=3")
			s.importFails("drop their rows too", "--replace")
			require.Equal(s.t, "1 0 [1] 1", s.rows("tags"))
			require.Equal(s.t, "1 1 [2] 1", second.rows("tags"))
		})
	}

	s.run("a Distributed table over some of the shards", func(s site) {
		create(s, s.Nodes(), "CREATE TABLE DB.local "+columns+" ENGINE = Replicated"+plain, "CREATE TABLE DB.tags AS DB.local ENGINE = Distributed(first_shard, DB, local)")
		s.write(day1, "1=2")
		s.on(2, 1).imports("--to", "DB.local")
		s.write(day1, "0=1")
		s.imports()
		s.write(day1, "0=3")
		s.importFails("drop their rows too", "--replace")
		s.requireShards("1 0 [1] 1", "1 1 [2] 1")
	})

	s.run("--replace empties a partition on every shard", func(s site) {
		create(s, s.Nodes(), "CREATE TABLE DB.local "+columns+" ENGINE = ReplicatedAggregatingMergeTree PARTITION BY tag < 2 ORDER BY (dt, tag)",
			"CREATE TABLE DB.tags AS DB.local ENGINE = Distributed(DB, DB, local, tag)")
		s.write(day1, "0=1", "1=2")
		s.imports()
		s.write(day1, "2=3")
		s.imports("--replace")
		s.requireShards("1 2 [3] 1", "")
	})

	s.run("one shard", func(s site) {
		create(s, s.Shards[0])
		s.write(day1, "0=1")
		s.imports("--create", "--column", "dt=toDate(dt)")
		s.write(day1, "0=2")
		finish := s.holdUp("DB.tags", "--replace")
		s.on(1, 2).importFails("another import into")
		finish()
		require.Equal(s.t, "1 0 [2] 1", s.on(1, 2).rows("tags"))
	})

	s.run("--create --cluster", func(s site) {
		create(s, s.Nodes())
		s.write(day1, "0=1", "1=2", "2=3", "3=4")
		s.imports("--create", "--cluster", "DB")
		s.on(2, 2).verifies()
		require.Equal(s.t, "4", s.text("SELECT count() FROM DB.tags"))
	})
}
