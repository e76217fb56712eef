package sql

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

func blobsOf(vectors []corpus.Vector, spell func([]byte) []byte) string {
	blobs := make([][]byte, len(vectors))
	for i, vector := range vectors {
		blobs[i] = spell(vector.Blob)
	}
	return harness.Blobs(blobs...)
}

// requireLoads checks ClickHouse's reading of each vector against its members.
func requireLoads(t *testing.T, vectors []corpus.Vector) {
	rows := db.Rows(t, "SELECT %s FROM %s ORDER BY id", fingerprint("bitmapFromRoaring(blob)"), blobsOf(vectors, slices.Clone))
	require.Len(t, rows, len(vectors))
	for i, vector := range vectors {
		require.Equal(t, fingerprintOf(vector.Members), rows[i][0], vector.Name)
	}
}

// requireJavaReads takes each vector through ClickHouse and back into Java.
// A state of 64-bit members becomes a narrower one only if its format is named.
func requireJavaReads(t *testing.T, vectors []corpus.Vector) {
	rows := db.Rows(t, `SELECT hex(bitmapToRoaring(b, 'legacy64')), hex(bitmapToRoaring(b, 'portable64')),
		hex(bitmapToRoaring(bitmapFromRoaringFormatUInt32(if(tupleElement(found, 'max') < 4294967296, blob, ''),
			if(tupleElement(found, 'format') = 'clickhouse', 'clickhouse', 'auto')), 'roaring32')), hex(bitmapToRoaring(b, 'art64'))
		FROM (SELECT id, blob, bitmapFromRoaring(blob) AS b, roaringInspect(blob) AS found FROM %s) ORDER BY id`, blobsOf(vectors, slices.Clone))
	var records [][]byte
	for _, row := range rows {
		for i, format := range []string{"legacy64", "portable64", "roaring32", "art64"} {
			records = append(records, []byte(format), corpus.Hex(row[i]))
		}
	}
	for _, version := range harness.RoaringVersions {
		read, err := harness.Peer(version, records, "read")
		harness.Need(t, err)
		require.Len(t, read, 4*len(vectors))
		for i, record := range read {
			want := vectors[i/4].Members
			if i%4 == 2 && len(want) > 0 && slices.Max(want)>>32 != 0 {
				want = nil
			}
			require.True(t, slices.Equal(want, harness.Longs(record)), "%s as %s in Java %s", vectors[i/4].Name, records[2*i], version)
		}
	}
}

func TestVectorsBothWays(t *testing.T) {
	vectors := slices.Concat(corpus.Vectors(), corpus.SpecVectors())
	requireLoads(t, vectors)
	requireJavaReads(t, vectors)
}

func TestVectorsAsText(t *testing.T) {
	// TestVectorsBothWays holds the raw blobs to their members.
	const states = "SELECT hex(MD5(toString(bitmapFromRoaring(blob)))) FROM %s ORDER BY id"
	want := db.Rows(t, states, blobsOf(corpus.Vectors(), slices.Clone))
	require.Len(t, want, 349)
	for _, spelling := range corpus.Spellings {
		require.Equal(t, want, db.Rows(t, states, blobsOf(corpus.Vectors(), spelling.Spell)), spelling.Name)
	}
}

func TestRandomBitmapsFromJava(t *testing.T) {
	var vectors []corpus.Vector
	for _, version := range harness.RoaringVersions {
		records, err := harness.Peer(version, nil, "write", "2027", "400")
		harness.Need(t, err)
		for record := range slices.Chunk(records, 3) {
			vectors = append(vectors, corpus.Vector{Name: version + " " + string(record[0]), Blob: record[1], Members: harness.Longs(record[2])})
		}
	}
	require.Len(t, vectors, 1200)
	suspects, vectors := list.Filter(vectors, looksSwapped), slices.DeleteFunc(slices.Clone(vectors), looksSwapped)
	requireLoads(t, vectors)
	requireJavaReads(t, vectors[:200])

	rows := db.Rows(t, "SELECT tupleElement(roaringInspect(blob), 'error'), %s FROM %s ORDER BY id",
		fingerprint("bitmapFromRoaringFormat(blob, 'clickhouse')"), blobsOf(suspects, slices.Clone))
	require.NotEmpty(t, rows)
	for i, vector := range suspects {
		require.Contains(t, rows[i][0], "clickhouse-swapped", vector.Name)
		require.Equal(t, fingerprintOf(vector.Members), rows[i][1], vector.Name)
	}
}

// looksSwapped is true for a large state that detection refuses.
func looksSwapped(vector corpus.Vector) bool {
	return strings.HasSuffix(vector.Name, "clickhouse") && vector.Blob[0] == 1 && corpus.LookSwapped(vector.Members)
}

func TestEdgesBothWays(t *testing.T) {
	var vectors []corpus.Vector
	for _, set := range []string{
		"", "7", "1-31", "1-32", "1-33", "1 4294967301", "1-40 4294967301",
		"2147483647-2147483648", "2147483600-2147483700", "4294967295-4294967296", "4294967200-4294967400",
		"0x7fffffffffffffff-0x8000000000000000", "0x7fffffffffffffc0-0x8000000000000040", "0 0xffffffffffffffff",
	} {
		buckets := corpus.Buckets(corpus.Set(set), false)
		for _, blob := range [][]byte{corpus.Legacy64(buckets), corpus.Portable64(buckets)} {
			vectors = append(vectors, corpus.Vector{Name: set, Blob: blob, Members: corpus.Set(set)})
		}
		// Here ClickHouse builds the state, in descending order.
		array := strings.ReplaceAll(fmt.Sprint(corpus.Set(set)), " ", ",")
		exported := db.Text(t, "SELECT hex(bitmapToRoaring(bitmapBuild(arrayReverse(CAST('%s' AS Array(UInt64)))), 'legacy64'))", array)
		read, err := corpus.Read(corpus.Hex(exported), "legacy64", 0)
		require.NoError(t, err)
		require.Equal(t, corpus.Set(set), corpus.Members(read))
	}
	requireLoads(t, vectors)
	requireJavaReads(t, vectors)
}

// The worker lends its output's pages to the pipe, so this holds only while the
// server copies from the pipe. One chunk goes round the worker's ring many times.
func TestLongAnswersArriveUnchanged(t *testing.T) {
	require.Equal(t, "120 0", db.Text(t, `SELECT count(), sum(bitmapXorCardinality(bitmap, bitmapFromRoaring(bitmapToRoaring(bitmap, 'legacy64'))))
		FROM (SELECT bitmapBuild(arrayMap(i -> i * 50 + modulo(cityHash64(i, number), 50), range(toUInt64(40 + number * 1300)))) AS bitmap FROM numbers(120))`))
}
