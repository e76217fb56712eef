package migrate

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

// startShards starts two servers as the shards of the cluster "pair".
func startShards(t *testing.T, engine, zookeeper string) [2]server {
	ports := [2]int{harness.FreePort(), harness.FreePort()}
	const shard = "<shard><replica><host>127.0.0.1</host><port>%d</port></replica></shard>"
	var shards [2]server
	for i, port := range ports {
		config := fmt.Sprintf("<remote_servers><pair>"+shard+shard+"</pair></remote_servers><macros><cluster>pair</cluster><node>%d</node></macros>", ports[0], ports[1], i)
		if zookeeper != "" {
			config += zookeeper + fmt.Sprintf(`<distributed_ddl><path>/ddl</path></distributed_ddl><interserver_listen_host>127.0.0.1</interserver_listen_host>
				<interserver_http_host>127.0.0.1</interserver_http_host><interserver_http_port>%d</interserver_http_port>`, harness.FreePort())
		}
		shards[i] = startWith(t, harness.Options{Engine: engine, Port: port, Config: config})
	}
	return shards
}

func distribute(shards [2]server, shardingKey string) {
	for _, s := range shards {
		s.exec("CREATE OR REPLACE TABLE cdp.local (dt String, tag String, users " + state + ") ENGINE = " + daily)
		s.createTags("Distributed('{cluster}', cdp, local, " + shardingKey + ")")
	}
}

func TestDistributedTarget(t *testing.T) {
	shards := startShards(t, "", "")
	s := shards[0]
	distribute(shards, "length(tag)")
	s.write("tags/dt=1/0", "Parquet", tags("a=1", "bb=2"))
	s.write("tags/dt=2/0", "Parquet", tags("a=3", "a=4", "bb=5"))

	s.importFails("cdp.tags is Distributed", allParquet)
	shards[1].succeeds(append([]string{"uninstall", "--dsn", shards[1].DSN}, shards[1].Folders()...)...)
	s.importFails(fmt.Sprintf(":%d: the config is not loaded", shards[1].Port), allParquet, "--allow-non-atomic")
	s.requireTags()
	shards[1].succeeds(append([]string{"install", "--dsn", shards[1].DSN}, shards[1].Folders()...)...)

	s.imports(allParquet, "--allow-non-atomic")
	for _, shard := range shards {
		shard.exec("OPTIMIZE TABLE cdp.local FINAL")
		require.Equal(t, "2", shard.text("SELECT count() FROM cdp.local"))
	}
	require.Contains(t, s.imports(allParquet, "--allow-non-atomic"), "Already there: 2 partitions")
	s.requireTags("1 a [1]", "1 bb [2]", "2 a [3,4]", "2 bb [5]")

	s.succeeds(s.exportArgs("file('out.parquet')")...)
	require.Equal(t, "4 5", s.text("SELECT count(), sum(bitmapCardinality(bitmapFromRoaring(users))) FROM file('out.parquet')"))

	s.write("tags/dt=1/0", "Parquet", tags("c=6"))
	s.importFails("holds other rows", allParquet, "--allow-non-atomic")
	for range 2 {
		s.imports("file('tags/dt=1/*', Parquet)", "--allow-non-atomic", "--append")
		s.requireTags("1 a [1]", "1 bb [2]", "1 c [6]", "2 a [3,4]", "2 bb [5]")
	}
}

// Only the whole server, as the 25.8 wheel has it, runs replication and ON CLUSTER.
func TestClusterWithZooKeeper(t *testing.T) {
	shards := startShards(t, "25.8", harness.StartZooKeeper(t))
	s := shards[0]
	load := func() {
		s.write("tags/dt=1/0", "Parquet", tags("a=1", "bb=2"))
		s.imports(allParquet, "--allow-non-atomic")
		s.write("tags/dt=1/0", "Parquet", tags("a=3", "cc=4"))
		s.imports(allParquet, "--allow-non-atomic", "--replace")
		s.requireTags("1 a [3]", "1 cc [4]")
	}
	distribute(shards, "length(tag)")
	load()

	for _, replica := range shards {
		replica.exec("DROP TABLE cdp.tags", "CREATE TABLE cdp.tags (dt String, tag String, users "+state+
			") ENGINE = ReplicatedAggregatingMergeTree('/tags', '{node}') PARTITION BY dt ORDER BY tag")
	}
	s.importFails("cdp.tags is replicated", allParquet)
	load()
	shards[1].exec("SYSTEM SYNC REPLICA cdp.tags")
	shards[1].requireTags("1 a [3]", "1 cc [4]")

	// Replicated tables drop a part that they have seen before, unless it was removed.
	s.exec("ALTER TABLE cdp.tags DROP PARTITION '1'")
	s.imports(allParquet, "--allow-non-atomic")
	s.requireTags("1 a [3]", "1 cc [4]")

	s.exec("CREATE DATABASE shared ENGINE = Replicated('/shared', 'a', 'a')")
	s.importFails("Replicated database", allParquet, "--to", "shared.tags", "--create")
}
