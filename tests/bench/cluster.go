package main

import (
	"fmt"
	"log"
	"os"
	"regexp"
	"time"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

// timeCluster loads the same files through one server of a cluster, into a table of
// its own and into a Distributed table over two shards of two replicas.
func timeCluster() (figures []figure) {
	const days = 10
	cluster := must(harness.LaunchCluster(harness.ClusterOptions{}))
	defer cluster.Close()
	node := cluster.Nodes()[0]
	for _, shape := range corpus.Shapes()[:4] {
		if !regexp.MustCompile(*shapes).MatchString(shape.Name) {
			continue
		}
		log.Print("cluster: ", shape.Name)
		// Each byte is stored four times on one machine, so the days are smaller than in the import part.
		dayBytes := *size * 3 / 10
		writeDays(node, shape, days, dayBytes)
		t := timeClusterLoads(cluster, "file('"+shape.Name+"/*/*', Parquet)")
		check(os.RemoveAll(node.File(shape.Name)))

		single := t.ratio("single import", "single bare")
		figures = append(figures, figure{
			fmt.Sprintf("`import` of %d MB, %s, into one table on %s, over the bare INSERT (%.1f s)", dayBytes*days/1e6, shape.Name, node.Engine, t["single bare"].Seconds()),
			multiple(single),
		})
		for _, bare := range [][2]string{{"sharded bare", "the bare INSERT"}, {"sharded bare, replicated", "the bare INSERT and its replication"}} {
			sharded := t.ratio("sharded import", bare[0])
			figures = append(figures,
				figure{fmt.Sprintf("The same into 2 shards of 2 replicas, over %s (%.1f s)", bare[1], t[bare[0]].Seconds()), multiple(sharded)},
				figure{"That ratio over the one table's", multiple(sharded / single)})
		}
	}
	return figures
}

func timeClusterLoads(cluster *harness.Cluster, source string) times {
	node, t, sums := cluster.Nodes()[0], times{}, map[string]bool{}
	for _, layout := range []string{"single", "sharded"} {
		for _, job := range []string{"bare", "import"} {
			createClusterTables(cluster)
			time.Sleep(settleMemory)
			name, start := layout+" "+job, time.Now()
			if job == "import" {
				command(node, "import", "--from", source, "--to", "bench."+layout, "--bitmap", "users")
			} else {
				query(node, "INSERT INTO bench.%s SELECT dt, tag, bitmapFromRoaring(users) FROM %s SETTINGS distributed_foreground_insert = 1", layout, source)
			}
			t[name] = time.Since(start)
			if name == "sharded bare" {
				onEveryNode(cluster, "SYSTEM SYNC REPLICA bench.shard")
				t[name+", replicated"] = time.Since(start)
			}
			sums[query(node, "SELECT count(), sum(bitmapCardinality(users)) FROM bench.%s", layout)] = true
			checkReplicasAgree(cluster)
		}
	}
	if len(sums) != 1 {
		check(fmt.Errorf("the loads differ: %v", sums))
	}
	return t
}

func createClusterTables(cluster *harness.Cluster) {
	// Merges would slow whichever job they overlap. Stopping them would also stop SYSTEM SYNC REPLICA.
	const table = "CREATE TABLE bench.%s (dt UInt16, tag UInt64, users " + stateType + ") ENGINE = %s PARTITION BY dt ORDER BY tag SETTINGS max_bytes_to_merge_at_max_space_in_pool = 1"
	onEveryNode(cluster, "DROP DATABASE IF EXISTS bench SYNC")
	onEveryNode(cluster, "CREATE DATABASE bench")
	onEveryNode(cluster, table, "single", "AggregatingMergeTree")
	onEveryNode(cluster, table, "shard", "ReplicatedAggregatingMergeTree('/bench/{shard}', '{replica}')")
	onEveryNode(cluster, "CREATE TABLE bench.sharded AS bench.shard ENGINE = Distributed(%s, bench, shard, cityHash64(tag))", harness.Sharded)
}

func onEveryNode(cluster *harness.Cluster, sql string, args ...any) {
	for _, node := range cluster.Nodes() {
		query(node, sql, args...)
	}
}

func checkReplicasAgree(cluster *harness.Cluster) {
	const count = "SELECT count() FROM bench.shard"
	for _, replicas := range cluster.Shards {
		if first, second := query(replicas[0], count), query(replicas[1], count); first != second {
			check(fmt.Errorf("the replicas of a shard have %s and %s rows", first, second))
		}
	}
}
