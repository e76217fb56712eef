package cluster

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

const day1, day2 = "dt=2027-01-01", "dt=2027-01-02"

// wholeLife takes a table that is sharded by its tag through each kind of load.
func wholeLife(s site) {
	s.write(day1, "0=1", "1=2", "2=3")
	s.write(day2, "0=4", "1=5")
	s.imports()
	s.requireShards("1 0 [1] 1, 1 2 [3] 1, 2 0 [4] 1", "1 1 [2] 1, 2 1 [5] 1")
	other := s.on(2, len(s.Shards[1]))
	require.Contains(s.t, other.imports(), "Already there: 1 partition")
	require.Contains(s.t, other.verifies(), "Verified 2 partitions")

	// The second shard gets no new row, and must lose its old one.
	s.write(day1, "2=6")
	s.importFails("holds other rows")
	other.imports("--replace")
	s.requireShards("1 2 [6] 1, 2 0 [4] 1", "2 1 [5] 1")

	// Only the ledger can tell these two hours apart, and a rerun from a new load.
	s.write("more/"+day2+"/hour=1", "0=4", "3=7")
	s.write("more/"+day2+"/hour=2", "0=4", "3=7")
	s.everywhere("ALTER TABLE DB.local DROP PARTITION 202701")
	for _, hour := range []string{"1", "2", "1", "*"} {
		s.imports("--append", "--from", "file('DB/more/*/hour="+hour+"/*', Parquet)")
		s, other = other, s
	}
	s.requireShards("2 0 [4] 2", "2 3 [7] 2")
	s.requireExport("2 0 [4] 2, 2 3 [7] 2")
}

func TestShards(t *testing.T) {
	s := start(t, harness.ClusterOptions{})
	for name, table := range map[string][2]string{
		"replicated":                          {replicated, "'{cluster}'"},
		"replicated, no internal replication": {replicated, harness.Mirrored},
		"plain copies":                        {plain, harness.Mirrored},
	} {
		s.run(name, func(s site) {
			s.distribute(table[0], table[1], "tag")
			wholeLife(s)
		})
	}

	s.run("paths written by hand on each node", func(s site) {
		for shard := range 2 {
			for replica := range 2 {
				s.on(shard+1, replica+1).exec("CREATE DATABASE DB",
					fmt.Sprintf("CREATE TABLE DB.local %s ENGINE = ReplicatedAggregatingMergeTree('/DB/s%d', 'r%d')%s", columns, shard, replica, keys),
					"CREATE TABLE DB.tags AS DB.local ENGINE = Distributed(sharded, DB, local, tag)")
			}
		}
		wholeLife(s)
	})

	s.run("each row goes where ClickHouse would put it", func(s site) {
		var rows []string
		for tag := -20; tag < 20; tag++ {
			rows = append(rows, fmt.Sprint(tag*7919, "=", tag+20))
		}
		s.write(day1, rows...)
		s.distribute(replicated, harness.Weighted, "tag")
		s.everywhere("CREATE TABLE DB.control " + columns + " ENGINE = Memory")
		for _, key := range []string{"tag", "toInt8(tag)", "toInt64(tag)", "cityHash64(dt, tag)", "intHash32(tag) % 3", "1"} {
			front := columns
			if strings.HasPrefix(key, "city") { // the key sees the Distributed table's type
				front = strings.Replace(columns, "Int32", "Int64", 1)
			}
			s.everywhere("TRUNCATE TABLE DB.control", "CREATE OR REPLACE TABLE DB.tags "+front+" ENGINE = Distributed(weighted, DB, local, "+key+")",
				"CREATE OR REPLACE TABLE DB.controls AS DB.tags ENGINE = Distributed(weighted, DB, control, "+key+")")
			s.imports("--replace")
			s.exec("INSERT INTO DB.controls SELECT * FROM DB.tags SETTINGS distributed_foreground_insert = 1, parallel_distributed_insert_select = 0")
			control := func(shard int) string { return s.on(shard, 1).rows("control") + s.on(shard, 2).rows("control") }
			s.requireShards(control(1), control(2))
			s.verifies()
		}
	})

	s.run("rand()", func(s site) {
		s.distribute(replicated, harness.Sharded, "rand()")
		var rows []string
		for tag := range 40 {
			rows = append(rows, fmt.Sprint(tag, "=", tag))
		}
		s.write(day1, rows...)
		s.imports()
		require.NotEmpty(s.t, s.on(1, 1).rows("local"))
		require.NotEmpty(s.t, s.on(2, 1).rows("local"))
		// Any shard will do for rows that somebody else has loaded.
		s.exec("CREATE TABLE DB.copy ENGINE = Memory AS SELECT * FROM DB.tags", "TRUNCATE TABLE DB.local ON CLUSTER sharded SETTINGS alter_sync = 2",
			"INSERT INTO DB.tags SELECT * FROM DB.copy SETTINGS distributed_foreground_insert = 1")
		require.Contains(s.t, s.imports("--append"), "Already there")
		s.verifies()
		require.Equal(s.t, "40 40", s.text("SELECT count(), sum(n) FROM DB.tags"))
	})

	s.run("no sharding key", func(s site) {
		s.write(day1, "0=1", "1=2")
		s.distribute(replicated, harness.Sharded, "")
		s.importFails("has 2 shards and no sharding key")
		s.everywhere("CREATE OR REPLACE TABLE DB.tags AS DB.local ENGINE = Distributed(first_shard, DB, local)")
		s.imports()
		s.requireShards("1 0 [1] 1, 1 1 [2] 1", "")
	})

	s.run("a node that has only the Distributed table", func(s site) {
		s.write(day1, "0=1", "1=2")
		for replica := range 2 {
			s.on(1, replica+1).exec("CREATE DATABASE DB", "CREATE TABLE DB.local "+columns+" ENGINE = "+replicated)
		}
		gateway := s.on(2, 1)
		gateway.exec("CREATE DATABASE DB", "CREATE TABLE DB.tags "+columns+" ENGINE = Distributed(first_shard, DB, local)")
		gateway.imports("--append")
		s.write(day1, "0=3")
		gateway.imports("--replace")
		gateway.verifies()
		gateway.requireExport("1 0 [3] 1")
		s.requireShards("1 0 [3] 1")
	})

	s.run("verify sees a row on the wrong shard, and --replace moves it", func(s site) {
		s.distribute(replicated, harness.Sharded, "tag")
		s.write(day1, "0=1", "1=2")
		s.exec("INSERT INTO DB.local SELECT '2027-01-01', number, bitmapBuild([number + 1]), 1 FROM numbers(2)")
		s.verifyFails("shard 1 has 1 row that the sharding key puts on shard 2")
		require.Contains(s.t, s.imports("--append"), "already there. Some older rows are on another shard")
		s.imports("--replace")
		s.requireShards("1 0 [1] 1", "1 1 [2] 1")
	})

	s.run("a rerun loads only the shard that lacks its rows", func(s site) {
		s.distribute(replicated, harness.Sharded, "tag")
		s.write(day1, "0=1", "1=2")
		s.imports()
		s.on(2, 1).exec("TRUNCATE TABLE DB.local SETTINGS alter_sync = 2")
		s.verifyFails("shard 2 has none of its rows")
		require.Contains(s.t, s.imports(), "already on shard 1")
		s.requireShards("1 0 [1] 1", "1 1 [2] 1")
	})

	s.run("a shard that refuses the rows is named", func(s site) {
		s.distribute(plain, harness.Mirrored, "tag")
		s.write(day1, "0=1", "1=2")
		resume := s.pauseAt("MOVE PARTITION")
		for replica := range 2 {
			s.on(2, replica+1).exec("ALTER TABLE DB.local ADD COLUMN obstacle UInt8")
		}
		result := resume(true)
		require.Equal(s.t, 1, result.Code)
		require.Contains(s.t, result.Stderr, "The new rows are on shard 1. The new rows are not yet on shard 2")
		s.requireShards("1 0 [1] 1", "")
		for replica := range 2 {
			s.on(2, replica+1).exec("ALTER TABLE DB.local DROP COLUMN obstacle")
		}
		s.imports()
		s.requireShards("1 0 [1] 1", "1 1 [2] 1")
	})

	s.run("no shard is touched until all have staged", func(s site) {
		s.distribute(replicated, harness.Sharded, "tag")
		s.write(day1, "0=1", "1=2")
		resume := s.pauseAt("AS __memberSum")
		require.Equal(s.t, 0, resume(true).Code)
		s.write(day1, "0=3", "1=4")
		resume = s.pauseAt("INSERT INTO FUNCTION", "--replace")
		second := s.on(2, 1)
		second.exec("INSERT INTO DB." + second.text("SELECT name FROM system.tables WHERE database = 'DB' AND name LIKE '%staging%'") + " SELECT '2027-01-01', 1, bitmapBuild([toUInt64(9)]), 1")
		require.Contains(s.t, resume(true).Stderr, "verification failed")
		s.requireShards("1 0 [1] 1", "1 1 [2] 1")
	})

	s.run("copies that differ", func(s site) {
		s.distribute(plain, harness.Mirrored, "tag")
		s.write(day1, "0=1", "1=2")
		s.imports()
		s.on(2, 2).exec("TRUNCATE TABLE DB.local")
		s.verifyFails(fmt.Sprintf("127.0.0.1:%d has 0 rows", s.Shards[1][1].Port))
		s.importFails("the replicas of shard 2 differ")
		s.importFails("the replicas of shard 2 differ", "--append")
		s.imports("--replace")
		s.requireShards("1 0 [1] 1", "1 1 [2] 1")
	})

	s.run("views on the shards, and on the Distributed table", func(s site) {
		for _, table := range []string{"local", "tags"} {
			s.everywhere("DROP DATABASE IF EXISTS DB SYNC")
			s.distribute(replicated, harness.Sharded, "tag")
			s.everywhere("CREATE MATERIALIZED VIEW DB.seen ENGINE = Memory AS SELECT tag FROM DB." + table)
			s.write(day1, "0=1", "1=2")
			s.importFails("feeds materialized views")
			s.imports("--allow-non-atomic")
			s.imports("--allow-non-atomic")
			s.requireShards("1 0 [1] 1", "1 1 [2] 1")
			require.Equal(s.t, "0\n1", s.text("SELECT tag FROM clusterAllReplicas(sharded, DB.seen) ORDER BY tag"))
			s.write(day1, "0=3")
			s.imports("--allow-non-atomic", "--replace")
			s.requireShards("1 0 [3] 1", "")
		}
	})

	// No kill can be timed for the middle of a move, so the test builds what it would leave.
	s.run("a node that crashed with half of its parts moved", func(s site) {
		s.distribute(plain, harness.Mirrored, "tag")
		s.write(day1, "0=9", "1=9")
		s.imports()
		s.write(day2, "0=1", "2=1", "1=2", "3=2")
		s.pauseAt("MOVE PARTITION", "--setting", "max_insert_threads=1")(false)
		staging := "DB." + s.text("SELECT name FROM system.tables WHERE database = 'DB' AND name LIKE '%staging%'")
		s.on(2, 1).exec("SYSTEM STOP MERGES DB.local", "TRUNCATE TABLE "+staging, "INSERT INTO "+staging+" SELECT '2027-01-02', 1, bitmapBuild([toUInt64(2)]), 1",
			"ALTER TABLE DB.local ATTACH PARTITION 202701 FROM "+staging, "INSERT INTO "+staging+" SELECT '2027-01-02', 3, bitmapBuild([toUInt64(2)]), 1",
			"ALTER TABLE DB.local MODIFY SETTING max_bytes_to_merge_at_max_space_in_pool = 0", "SYSTEM START MERGES DB.local")
		s.on(2, 2).exec("INSERT INTO DB.local SELECT '2027-01-09', 1, bitmapBuild([toUInt64(7)]), 1")
		s.on(2, 1).exec("INSERT INTO DB.local SELECT '2027-01-09', 1, bitmapBuild([toUInt64(7)]), 1")
		s.imports()
		s.requireShards("1 0 [9] 1, 2 0 [1] 1, 2 2 [1] 1", "1 1 [9] 1, 2 1 [2] 1, 2 3 [2] 1, 9 1 [7] 1")
	})

	s.run("a TTL on one shard", func(s site) {
		s.distribute(replicated, harness.Sharded, "tag")
		s.write("dt=2020-01-01", "0=1", "1=2")
		s.on(2, 1).exec("ALTER TABLE DB.local MODIFY TTL dt + INTERVAL 1 DAY SETTINGS alter_sync = 2")
		s.importFails("TTL would delete")
		s.requireShards("", "")
	})

	s.run("a table as the source", func(s site) {
		s.distribute(replicated, harness.Sharded, "tag")
		s.exec("SYSTEM STOP FETCHES DB.local")
		s.on(1, 2).exec("INSERT INTO DB.local SELECT '2027-01-01', 0, bitmapBuild([toUInt64(1)]), 1")
		s.importFails("both keep their rows in", "--from", "DB.local", "--replace")
		copying := []string{"--from", "DB.tags", "--to", "DB.copy", "--create", "--setting", "receive_timeout=2"}
		s.importFails("has not caught up", copying...)
		s.exec("SYSTEM START FETCHES DB.local")
		s.imports(copying[:5]...)
		require.Equal(s.t, "1 0 [1] 1", s.rows("copy"))
	})

	s.run("what cannot be right is refused", func(s site) {
		s.write(day1, "0=1")
		s.distribute(plain, harness.Sharded, "tag")
		s.importFails("internal_replication on")
		s.everywhere("DROP DATABASE DB SYNC")
		s.distribute(strings.Replace(replicated, "/{shard}', '", "', '{shard}", 1), harness.Sharded, "tag")
		s.importFails("are replicas of each other")
		s.everywhere("DROP DATABASE DB SYNC")
		s.distribute(replicated, harness.Sharded, "toUInt64(n)")
		s.importFails("another shard each time")
		s.exec("CREATE OR REPLACE TABLE DB.tags AS DB.local ENGINE = Distributed(sharded, '', local, tag)")
		s.importFails("names no database")
		s.exec("CREATE OR REPLACE TABLE DB.tags AS DB.local ENGINE = Distributed(sharded, DB, local, tag)")
		s.exec("SYSTEM STOP DISTRIBUTED SENDS DB.tags", "INSERT INTO DB.tags SELECT '2027-01-01', number, bitmapBuild([toUInt64(9)]), 1 FROM numbers(2)")
		s.importFails("SYSTEM FLUSH DISTRIBUTED", "--replace")
		s.everywhere("ALTER TABLE DB.local ADD COLUMN IF NOT EXISTS id UInt32 DEFAULT rand()")
		s.exec("CREATE OR REPLACE TABLE DB.tags AS DB.local ENGINE = Distributed(sharded, DB, local, id)")
		s.importFails("whose default gives another value each time")
		s.exec("ALTER TABLE DB.tags MODIFY COLUMN id UInt32 DEFAULT tag")
		s.importFails("Say what to store with --column id=")
		s.importFails("holds a dot", "--to", "`DB.x`.tags", "--create", "--cluster", harness.Sharded)
		s.exec("CREATE OR REPLACE TABLE DB.tags AS DB.local ENGINE = Distributed(sharded, DB, local, tag)")
		s.on(2, 2).exec("DROP TABLE DB.local SYNC")
		s.importFails("of shard 2 has no table")
	})

	s.run("--create --cluster", func(s site) {
		s.write(day1, "0=1", "1=2", "2=3", "3=4")
		s.write(day2, "0=1", "1=2", "2=3", "3=4")
		s.importFails("has no cluster 'nope'", "--create", "--cluster", "nope")
		s.on(2, 1).importFails("is not in the cluster", "--create", "--cluster", harness.FirstShard)
		s.imports("--create", "--cluster", "{cluster}")
		require.Equal(s.t, "tags Distributed\ntags_local ReplicatedAggregatingMergeTree", s.on(2, 2).text("SELECT name, engine FROM system.tables WHERE database = 'DB' ORDER BY name"))
		require.Equal(s.t, "8 4", s.text("SELECT count(), uniqExact(tag, _shard_num) FROM DB.tags"))
		s.on(2, 2).verifies()
		// As after a kill between the two tables.
		s.everywhere("DROP TABLE DB.tags")
		require.Contains(s.t, s.imports("--create", "--cluster", harness.Sharded), "Already there: 2")
	})

	s.run("--split-bits shards by range", func(s site) {
		s.write(day1, "0=1 65536 131072", "1=2 196608")
		s.imports("--create", "--cluster", harness.Sharded, "--split-bits", "16")
		const pieces = "SELECT assumeNotNull(tag) AS t, range, toString(bitmapToArray(users)) FROM DB.tags_local ORDER BY t, range"
		require.Equal(s.t, "0 0 [1]\n0 2 [131072]\n1 0 [2]", s.on(1, 2).text(pieces))
		require.Equal(s.t, "0 1 [65536]\n1 3 [196608]", s.on(2, 2).text(pieces))
		s.verifies("--split-bits", "16")
	})

	s.run("a dry run's script", func(s site) {
		s.write(day1, "0=1", "1=2")
		s.write(day2, "0=3", "1=4")
		s.runScript("--create", "--cluster", harness.Sharded, "--partition-by", "left(dt, 7)")
		s.verifies()
		s.write(day1, "1=5")
		s.runScript("--replace")
		s.verifies()
	})
}

// runScript runs what a dry run prints, as clickhouse-client would.
func (s site) runScript(flags ...string) {
	s.t.Helper()
	result := harness.Chroaring(s.t, s.args("import", append(flags, "--dry-run")...)...)
	require.Zero(s.t, result.Code, result.Stderr)
	var lines []string
	for line := range strings.Lines(result.Stdout) {
		if !strings.HasPrefix(line, "--") {
			lines = append(lines, line)
		}
	}
	for statement := range strings.SplitSeq(strings.TrimSuffix(strings.Join(lines, ""), ";\n"), ";\n") {
		response, err := http.Post(fmt.Sprintf("http://127.0.0.1:%d/?wait_end_of_query=1&session_id=%s", s.node.HTTPPort, s.database), "text/plain", strings.NewReader(statement))
		require.NoError(s.t, err)
		answer, err := io.ReadAll(response.Body)
		require.NoError(s.t, errors.Join(err, response.Body.Close()))
		require.Equal(s.t, http.StatusOK, response.StatusCode, "%s\n%s", statement, answer)
	}
}

// Without a keeper there is no ON CLUSTER, so the command connects to each node.
func TestShardsWithoutAKeeper(t *testing.T) {
	for _, engine := range []string{"25.8", harness.CurrentEngine} {
		s := start(t, harness.ClusterOptions{Options: harness.Options{Engine: engine}, NoKeeper: true})
		s.run(engine, func(s site) {
			s.distribute(plain, harness.Mirrored, "tag")
			wholeLife(s)
		})
		s.run("a node that lacks the functions", func(s site) {
			s.distribute(plain, harness.Mirrored, "tag")
			s.write(day1, "0=1", "1=2")
			last := s.Shards[1][1]
			s.ends(0, append([]string{"uninstall", "--dsn", last.DSN}, last.Folders()...))
			s.importFails(fmt.Sprintf(":%d: the config is not loaded", last.Port))
			s.ends(0, append([]string{"install", "--dsn", last.DSN}, last.Folders()...))
		})
		if engine == harness.CurrentEngine { // which aborts when a client is killed
			continue
		}
		for _, cut := range [][2]int{{1, 2}, {2, 1}, {2, 2}} {
			s.run(fmt.Sprint("killed before the node ", cut), func(s site) { cutBetweenNodes(s, cut) })
		}
		s.Close()
	}
}

// cutBetweenNodes leaves an append as a kill does when the nodes before one have taken their rows.
func cutBetweenNodes(s site, next [2]int) {
	s.distribute(plain, harness.Mirrored, "tag")
	s.write(day1+"/hour=1", "0=1", "1=2")
	s.imports("--append")
	s.write(day1+"/hour=2", "0=1", "1=2")
	s.pauseAt("MOVE PARTITION", "--append")(false)
	staging := s.text("SELECT name FROM system.tables WHERE database = 'DB' AND name LIKE '%staging%'")
	for _, s.node = range s.Nodes()[:(next[0]-1)*2+next[1]-1] {
		s.exec("ALTER TABLE DB." + staging + " MOVE PARTITION 202701 TO TABLE DB.local")
	}
	s.on(2, 2).imports("--append")
	s.requireShards("1 0 [1] 2", "1 1 [2] 2")
}
