package sql

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

func TestParquetFileOfSparksBitmaps(t *testing.T) {
	input := corpus.InputNamed("spark-construct-agg.parquet")
	var ids []uint64
	for _, row := range db.Rows(t, "SELECT hex(assumeNotNull(users)), assumeNotNull(bucket) AS number FROM format(Parquet, %s) ORDER BY number", literal(input.Content)) {
		bucket, err := strconv.ParseInt(row[1], 10, 64)
		require.NoError(t, err)
		var bitmap formats.Bitmap
		require.NoError(t, bitmap.DecodeSpark(corpus.Hex(row[0]), bucket))
		ids = slices.AppendSeq(ids, bitmap.Members())
	}
	require.Equal(t, input.Members, ids)
}

func TestAdviceOnDeletionVectorsWorks(t *testing.T) {
	input := corpus.InputNamed("iceberg-dv.bin")
	for blob, advice := range map[string]string{
		literal(input.Content):                           "substring(blob, 9, length(blob) - 12)",
		literal(input.Content[4 : len(input.Content)-4]): "substring(blob, 5)",
	} {
		from := " FROM (SELECT " + blob + " AS blob)"
		requireFails(t, "SELECT bitmapFromRoaring(blob)"+from, "read "+advice+" as portable64")
		require.Equal(t, fingerprintOf(input.Members), db.Text(t, "SELECT "+fingerprint("bitmapFromRoaringFormat("+advice+", 'portable64')")+from))
	}
}
