package sql

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
	"github.com/chroaring/chroaring/udf"
)

func TestCorruptionFailsTheQuery(t *testing.T) {
	good := legacy("1 2 3")
	for i, c := range corpus.Corruptions() {
		// Every query costs a process on these engines, and the rules are the codec's.
		if db.StartsForEachQuery() && i%12 != 0 {
			continue
		}
		for _, place := range []struct{ row, of int }{{0, 1}, {0, 100_000}, {39_999, 100_000}, {99_999, 100_000}} {
			requireFails(t, fmt.Sprintf("SELECT sum(bitmapCardinality(bitmapFromRoaring(if(number = %d, %s, %s)))) FROM numbers(%d)", place.row, literal(c.Blob), good, place.of),
				fmt.Sprintf("bitmapFromRoaring: %s (blob of %d bytes, starting ", c.Message, len(c.Blob)))
		}
		require.Equal(t, "3000", db.Text(t, "SELECT sum(bitmapCardinality(bitmapFromRoaring(materialize(%s)))) FROM numbers(1000)", good))
	}
}

func TestCorruptStateIsNotExported(t *testing.T) {
	// ClickHouse 26.7 loads this unsorted array. An engine that refuses it is right too.
	unsorted := "01 16 3a300000 01000000 0000 0200 10000000 0300 0100 0200"
	requireFails(t, "SELECT bitmapToRoaring(CAST("+literal(corpus.Hex(unsorted))+" AS AggregateFunction(groupBitmap, UInt32)), 'legacy64')",
		"array values must strictly ascend", "failed alloc", "array elements not strictly increasing")
}

func TestInspectSetsBadRowsAside(t *testing.T) {
	buckets := corpus.Buckets(corpus.Set("3 9 4294967301"), false)
	blobs := [][]byte{corpus.Legacy64(buckets), corpus.Spellings[0].Spell(corpus.Legacy64(buckets)), corpus.Portable64(buckets), nil}
	for _, c := range corpus.Corruptions() {
		blobs = append(blobs, c.Blob)
	}
	table := harness.Blobs(blobs...)
	require.Equal(t, "4 9", db.Text(t, "SELECT count(), sum(bitmapCardinality(bitmapFromRoaring(blob))) FROM %s WHERE tupleElement(roaringInspect(blob), 'error') = ''", table))
	require.Equal(t, fmt.Sprintf(" %d\nlegacy64 2\nportable64 1", len(blobs)-3),
		db.Text(t, "SELECT tupleElement(roaringInspect(blob), 'format') AS f, count() FROM %s GROUP BY f ORDER BY f", table))
	require.Equal(t, "('legacy64',3,3,4294967301,'') ('',0,0,0,'') ('doris',1,1,1,'')",
		db.Text(t, "SELECT toString(roaringInspect(%s)), toString(roaringInspect(NULL)), toString(roaringInspectFormat('AQEAAAA=', 'doris'))", literal(blobs[0])))
}

func TestAdviceForAListOfIDsWorks(t *testing.T) {
	message := db.Text(t, "SELECT tupleElement(roaringInspect('5, 3,4294967301'), 'error')")
	advice := regexp.MustCompile(`bitmapBuild.*\)\)\)`).FindString(message)
	require.Equal(t, "[3,5,4294967301]", db.Text(t, "SELECT %s FROM (SELECT toNullable('5, 3,4294967301') AS column)", members(advice)))
}

func TestDigest(t *testing.T) {
	digest := func(blob, element string) string { return "roaringDigest(" + blob + ", 'auto', '" + element + "')" }
	blob := legacy("1-5000 70000")
	require.Equal(t, "1 0 5001", db.Text(t, "SELECT toUInt8(%[1]s = %[2]s), toUInt8(%[1]s = %[3]s), tupleElement(%[1]s, 'cardinality')",
		digest(blob, "UInt64"), digest("toString(bitmapFromRoaringInt32("+blob+"))", "Int32"), digest(legacy("1-5000 70001"), "UInt64")))
	require.Contains(t, db.Text(t, "SELECT tupleElement(%s, 'error')", digest(blob, "UInt16")), "member 70000 does not fit UInt16")
}

func TestStrictDigestRefusesSwappedKeys(t *testing.T) {
	// A Doris value of one bucket, whose key 3 is written both ways.
	const lows = "3a300000 01000000 0000 0100 10000000 0500 0600"
	sound, swapped := literal(corpus.Hex("04 01 03000000"+lows)), literal(corpus.Hex("04 01 00000003"+lows))
	digest := func(blob, format string) string {
		return db.Text(t, "SELECT d.1, d.2, d.3 FROM (SELECT roaringDigest(%s, '%s', 'UInt64') AS d)", blob, format)
	}
	for _, format := range []string{"doris", "starrocks"} {
		require.Regexp(t, `^2 \d+ $`, digest(swapped, format))
		require.Regexp(t, "^0 0 "+udf.SuspectPrefix+".*12884901893", digest(swapped, format+udf.StrictSuffix))
		require.Equal(t, digest(sound, format), digest(sound, format+udf.StrictSuffix))
		require.Equal(t, digest("'bad'", format), digest("'bad'", format+udf.StrictSuffix))
	}
}
