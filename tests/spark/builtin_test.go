package spark

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

// Both sides of each border between buckets, the ends of BIGINT, NULL, and IDs at random.
const builtInIDs = `CREATE TEMPORARY VIEW ids AS
	SELECT 'edges' AS tag, explode(array(0L, 1L, -1L, 32767L, 32768L, 32769L, -32767L, -32768L, -32769L, 65536L, -65536L,
		4294967295L, 4294967296L, 4294967297L, -4294967295L, -4294967296L, -4294967297L,
		9223372036854775807L, -9223372036854775807L, -9223372036854775808L, NULL)) AS uid
	UNION ALL SELECT 'dense', id - 40000 FROM range(80000)
	UNION ALL SELECT 'half', hash(id) % 70000 FROM range(60000)
	UNION ALL SELECT 'hashed', xxhash64(id) FROM range(500)
	UNION ALL SELECT 'none', NULL`

func TestSparksOwnBitmaps(t *testing.T) {
	server := harness.Start(t, harness.Options{})
	spark := harness.StartSpark(t, server.File("warehouse"))
	spark.Text(t, builtInIDs)
	spark.Text(t, `CREATE TABLE buckets STORED AS PARQUET AS
		SELECT tag, bitmap_bucket_number(uid) AS bucket, bitmap_construct_agg(bitmap_bit_position(uid)) AS bitmap FROM ids GROUP BY 1, 2`)
	want := spark.Text(t, "SELECT tag, count(DISTINCT uid), md5(array_join(sort_array(collect_set(uid)), ',')) FROM ids GROUP BY tag ORDER BY tag")
	require.Len(t, strings.Split(want, "\n"), 5)

	require.Equal(t, want, server.Text(t, `SELECT tag, length(members), lower(hex(MD5(arrayStringConcat(members, ',')))) FROM (
		SELECT tag, arraySort(bitmapToArray(groupBitmapOrState(bitmapFromRoaringInt64(roaringFromSpark(bitmap, bucket))))) AS members
		FROM file('warehouse/buckets/part-*', Parquet) GROUP BY tag) ORDER BY tag`))
}
