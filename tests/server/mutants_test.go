package server

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

type mutant struct {
	format  string
	blob    []byte
	members []uint64
	plain   bool
}

// acceptedMutants damages vectors at random until count distinct ones are still valid.
func acceptedMutants(count int) (mutants []mutant, tried int) {
	random := rand.New(rand.NewPCG(2027, 4))
	seeds := slices.DeleteFunc(slices.Clone(corpus.Vectors()), func(v corpus.Vector) bool { return len(v.Blob) > 9000 || len(v.Members) > 5000 })
	seen := map[string]bool{}
	var bitmap formats.Bitmap
	for ; len(mutants) < count; tried++ {
		seed := seeds[random.IntN(len(seeds))]
		blob := corpus.Mutate(random, seed.Blob)
		if !seen[string(blob)] && !slices.Equal(blob, seed.Blob) && bitmap.DecodeAs(blob, formats.Auto, formats.UInt64) == nil && bitmap.Cardinality() < 70_000 {
			seen[string(blob)] = true
			mutants = append(mutants, mutant{bitmap.Format().String(), blob, slices.Collect(bitmap.Members()), bitmap.Wrappers() == 0})
		}
	}
	return mutants, tried
}

// ClickHouse answers each of these by another path through a bitmap, and they
// disagree if its invariants are broken.
func TestAcceptedMutantsAreSound(t *testing.T) {
	mutants, tried := acceptedMutants(100_000)
	t.Logf("%d of %d mutants were accepted", len(mutants), tried)
	var rows []byte
	for _, m := range mutants {
		var sum uint64
		for _, member := range m.members {
			sum += member
		}
		rows = append(binary.AppendUvarint(rows, uint64(len(m.blob))), m.blob...)
		rows = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(rows, uint64(len(m.members))), sum)
	}
	s := start(t, harness.Options{})
	require.NoError(t, os.WriteFile(s.File("mutants"), rows, 0o644))
	require.Equal(t, fmt.Sprint(len(mutants)), s.Text(t, `SELECT countIf(length(a) = size AND arraySum(a) = total AND bitmapCardinality(b) = size AND a = arraySort(arrayDistinct(a))
			AND (empty(a) OR bitmapMin(b) = a[1] AND bitmapMax(b) = a[-1] AND bitmapContains(b, a[1]) AND bitmapContains(b, a[-1]) AND bitmapContains(b, a[1 + total %% greatest(size, 1)]))
			AND bitmapContains(b, toUInt64(a[1] + 1)) = has(a, toUInt64(a[1] + 1)) AND bitmapAndCardinality(b, bitmapBuild(a)) = size)
		FROM (SELECT bitmapFromRoaring(blob) AS b, bitmapToArray(b) AS a, size, total FROM file('mutants', RowBinary, 'blob String, size UInt64, total UInt64'))
		SETTINGS max_block_size = %d`, 2000))

	// Java must read the same members. A damaged tree of art64 can send it astray,
	// where we use only the leaves, so that format is left out.
	mutants = slices.DeleteFunc(mutants, func(m mutant) bool {
		return !m.plain || m.format == "art64" || m.format == "clickhouse" || len(m.members) > 500
	})
	var records [][]byte
	for _, m := range mutants {
		records = append(records, []byte(m.format), m.blob)
	}
	read, err := harness.Peer(harness.RoaringVersions[0], records, "read")
	harness.Need(t, err)
	require.Greater(t, len(read), 10_000)
	for i, m := range mutants {
		require.True(t, slices.Equal(m.members, harness.Longs(read[i])), "%x", m.blob)
	}
}
