package sql

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// A row of bitmap_construct_agg with the positions 0 and 32767. tests/spark has Spark's own rows.
const sparkRow = "concat(char(1), repeat(char(0), 4094), char(128))"

func fromSpark(bitmap, bucket string) string {
	return members("bitmapFromRoaringFormatInt64(roaringFromSpark(" + bitmap + ", " + bucket + "), 'portable64')")
}

func TestSparkBucketTypes(t *testing.T) {
	for bucket, want := range map[string]string{
		"1":                                   "[1,32768]",
		"0":                                   "[-32767,0]",
		"-1":                                  "[-65535,-32768]",
		"materialize(toUInt8(200))":           "[6520833,6553600]",
		"materialize(toInt16(-200))":          "[-6586367,-6553600]",
		"materialize(toNullable(toInt32(2)))": "[32769,65536]",
		"toLowCardinality(toUInt64(131073))":  "[4294967297,4295000064]",
	} {
		require.Equal(t, want, db.Text(t, "SELECT "+fromSpark(sparkRow, bucket)), bucket)
	}
	require.Equal(t, "[] [] []", db.Text(t, "SELECT %s, %s, %s", fromSpark("NULL", "1"), fromSpark("''", "NULL"), fromSpark("repeat(char(0), 4096)", "NULL")))
}

func TestSparkRowInAFixedString(t *testing.T) {
	for _, fixed := range []string{"toFixedString(unhex('03'), 4096)", "materialize(toNullable(toFixedString(unhex('03'), 4096)))"} {
		require.Equal(t, "[-1,0]", db.Text(t, "SELECT "+fromSpark(fixed, "0")))
	}
}

func TestSparkRefusals(t *testing.T) {
	requireFails(t, "SELECT "+fromSpark(sparkRow, "NULL"), "argument bucket: it is NULL")
	requireFails(t, "SELECT "+fromSpark(sparkRow, "18446744073709551615"), "does not fit Int64", "cannot be safely converted")
	requireFails(t, "SELECT "+fromSpark(sparkRow, "281474976710656"), "outside Int64")
	requireFails(t, "SELECT "+fromSpark(sparkRow, "1.5"), "expected an integer", "cannot be safely converted")
	requireFails(t, "SELECT "+fromSpark(legacy("1 2"), "1"), "4096")
	requireFails(t, "SELECT bitmapFromRoaring("+sparkRow+")", "roaringFromSpark(bitmap, bucket)")
}
