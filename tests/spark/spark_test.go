// Package spark takes tables from Spark SQL into ClickHouse and back.
package spark

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

func chroaring(t *testing.T, server *harness.Server, args ...string) string {
	result := harness.Chroaring(t, append(args, "--dsn", server.DSN)...)
	require.Zero(t, result.Code, result.Stderr)
	return result.Stdout
}

// Users of four kinds: dense, beyond 2^32, hashed (half of them negative), and a run.
const events = `CREATE TABLE events STORED AS PARQUET AS
	SELECT CASE id % 4 WHEN 0 THEN pmod(hash(id), 40000) WHEN 1 THEN 4294967296 + pmod(hash(id), 9000) WHEN 2 THEN xxhash64(id % 3000) ELSE 100000 + id div 40 END AS uid,
		element_at(array('北京', 'it\'s', 'a b', NULL), pmod(hash(id, 1), 4) + 1) AS city,
		CAST(pmod(hash(id, 2), 3) AS INT) AS level,
		element_at(array('2027-01-01', '12:30/x=y', NULL), pmod(hash(id, 3), 3) + 1) AS dt
	FROM range(200000)`

func TestSparkToClickHouseAndBack(t *testing.T) {
	server := harness.Start(t, harness.Options{})
	spark := harness.StartSpark(t, server.File("warehouse"))
	for function, class := range map[string]string{"rbm_group_bitmap": "GroupBitmap", "rbm_group_bitmap_stream": "GroupBitmapStream", "rbm_bitmap_to_str": "BitmapToString"} {
		spark.Text(t, "CREATE TEMPORARY FUNCTION %s AS 'chroaring.hive.%s'", function, class)
	}
	spark.Text(t, events)

	// For each dimension: the users in any of a value's groups, and those in all of them.
	const groups = "(SELECT %s AS d, coalesce(city, '') AS c, level, coalesce(dt, '') AS t, uid FROM events)"
	dimensions := []string{"coalesce(city, '')", "CAST(level AS String)", "coalesce(dt, '')"}
	var want []string
	for _, dimension := range dimensions {
		want = append(want, spark.Text(t, `SELECT d, count(DISTINCT uid), count(DISTINCT if(seen = total, uid, NULL))
			FROM (SELECT d, uid, count(DISTINCT c, level, t) AS seen FROM %[1]s GROUP BY d, uid)
			JOIN (SELECT d, count(DISTINCT c, level, t) AS total FROM %[1]s GROUP BY d) USING (d) GROUP BY d ORDER BY d`, fmt.Sprintf(groups, dimension)))
	}
	require.Regexp(t, `[1-9]\d*$`, want[0], "the intersections must not be empty")

	for _, source := range []struct{ table, storage, function, format string }{
		{"in_parquet", "PARQUET", "rbm_group_bitmap", "Parquet"},
		{"in_orc", "ORC", "rbm_group_bitmap_stream", "ORC"},
		{"in_text", "TEXTFILE", "rbm_group_bitmap", "HiveText, 'city String, level Int32, users String'"},
	} {
		spark.Text(t, "CREATE TABLE %s (City STRING, level INT, users BINARY) PARTITIONED BY (dt STRING) STORED AS %s", source.table, source.storage)
		spark.Text(t, "INSERT OVERWRITE TABLE %s PARTITION (dt) SELECT city, level, %s(uid), dt FROM events GROUP BY city, level, dt", source.table, source.function)
		server.Exec(t, "CREATE DATABASE IF NOT EXISTS cdp", "CREATE TABLE cdp."+source.table+
			" (dt String, city String, level UInt8, users AggregateFunction(groupBitmap, Int64)) ENGINE = AggregatingMergeTree PARTITION BY dt ORDER BY (city, level)")
		chroaring(t, server, "import", "--from", fmt.Sprintf("file('warehouse/%s/*/*', %s)", source.table, source.format), "--to", "cdp."+source.table, "--bitmap", "users")
		for i, dimension := range dimensions {
			require.Equal(t, want[i], server.Text(t, "SELECT %s AS d, groupBitmapOr(users), groupBitmapAnd(users) FROM cdp.%s GROUP BY d ORDER BY d", dimension, source.table), source.table)
		}
	}

	const members = "SELECT coalesce(dt, '') AS d, coalesce(city, '') AS c, level, md5(rbm_bitmap_to_str(users)) FROM %s ORDER BY d, c, level"
	original := spark.Text(t, members, "in_parquet")
	require.Len(t, strings.Split(original, "\n"), 36)
	for i, to := range [][]string{{"file('out0/a.parquet', Parquet)"}, {"file('out1/a.orc', ORC)"}, {"file('out2', Parquet)", "--partition-by=dt"}, {"file('out3', ORC)", "--partition-by=dt", "--partition-by=level"}} {
		declare(t, spark, i, chroaring(t, server, append([]string{"export", "--from", "cdp.in_orc", "--format", "legacy64", "--to"}, to...)...))
		require.Equal(t, original, spark.Text(t, members, "in_orc"), to)
	}
}

// declare runs the DDL that export printed, in a database of its own.
func declare(t *testing.T, spark *harness.Shell, number int, ddl string) {
	spark.Text(t, "CREATE DATABASE back%d", number)
	spark.Text(t, "USE back%d", number)
	spark.Script(t, ddl)
}
