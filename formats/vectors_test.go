package formats_test

import (
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

func TestVectors(t *testing.T) {
	require.Len(t, corpus.Vectors(), 349)
	var bitmap formats.Bitmap // one for all, as in a worker
	for _, vector := range slices.Concat(corpus.Vectors(), corpus.SpecVectors()) {
		for _, format := range []formats.Format{formats.Auto, parse(t, vector.Format)} {
			require.NoError(t, bitmap.Decode(vector.Blob, format), vector.Name)
			requireMembers(t, vector.Members, &bitmap, vector.Name)
			require.Equal(t, vector.Format, bitmap.Format().String(), vector.Name)
			require.Equal(t, vector.JavaStream, bitmap.Wrappers()&formats.JavaStream != 0, vector.Name)
			require.Equal(t, vector.Padded, bitmap.Wrappers()&formats.ZeroPadding != 0, vector.Name)
		}
		if stats := bitmap.Stats(); len(vector.Members) > 0 {
			require.Equal(t, [2]uint64{vector.Members[0], slices.Max(vector.Members)}, [2]uint64{stats.Min, stats.Max}, vector.Name)
		}
		for _, format := range []formats.Format{formats.Portable64, formats.Legacy64, formats.Art64, formats.ClickHouse, formats.Doris} {
			blob, err := bitmap.Append(nil, format, formats.UInt64)
			require.NoError(t, err)
			requireSame(t, vector.Members, oracleMembers(t, blob, format, formats.UInt64), vector.Name)
		}
		for _, spelling := range corpus.Spellings {
			require.NoError(t, bitmap.Decode(spelling.Spell(vector.Blob), formats.Auto), "%s as %s", vector.Name, spelling.Name)
			requireMembers(t, vector.Members, &bitmap, vector.Name)
		}
	}
}

func TestPrefixesAreRefused(t *testing.T) {
	// Each of these is, byte for byte, a whole blob that some writer produces.
	undecidable := map[string]string{
		"00":                   "art64",      // starts legacy64, or portable64 with 256 buckets
		"0000":                 "clickhouse", // starts legacy64
		"000100":               "clickhouse", // these four start portable64 with 256 buckets,
		"00010000":             "clickhouse", // and are the state {0} at each width
		"000100000000":         "clickhouse",
		"00010000000000000000": "clickhouse",
		"0100000000":           "legacy64", // these three start portable64 with one bucket,
		"010000000000":         "legacy64", // and are an empty signed map, padded or not
		"01000000000000":       "legacy64",
		"3a30000000000000":     "roaring32", // these five start portable64 with 12346 buckets
		"3a3000000000000000":   "roaring32",
		"3a300000000000000000": "roaring32",

		"3a30000000000000000000":   "roaring32",
		"3a3000000000000000000000": "roaring32",
	}
	accepted := map[string]string{}
	var bitmap formats.Bitmap
	for _, vector := range corpus.Vectors() {
		for size := 1; size < len(vector.Blob); size++ {
			prefix := vector.Blob[:size:size]
			if formats.Accepts(&bitmap, prefix) && !slices.Equal(vector.Members, slices.Collect(bitmap.Members())) {
				accepted[hex.EncodeToString(prefix)] = bitmap.Format().String()
			}
		}
	}
	require.Equal(t, slices.Sorted(maps.Keys(undecidable)), slices.Sorted(maps.Keys(accepted)))
	require.Equal(t, undecidable, accepted)
}

func TestOutputIsCanonical(t *testing.T) {
	for _, vector := range corpus.Vectors() {
		bitmap := decode(t, vector.Blob, formats.Auto)
		state, err := bitmap.Append(nil, formats.ClickHouse, formats.UInt64)
		require.NoError(t, err)
		require.Equal(t, len(vector.Members) > 32, state[0] == 1, vector.Name)

		// Without runs a set has one canonical blob, and roaring/v2 writes it,
		// unless it makes a run of a full container.
		buckets := corpus.Buckets(vector.Members, false)
		if bitmap.Stats().Runs == 0 && !slices.ContainsFunc(buckets, func(b corpus.Bucket) bool { return b.Lows.HasRunCompression() }) {
			blob, err := bitmap.Append(nil, formats.Legacy64, formats.UInt64)
			require.NoError(t, err)
			require.True(t, slices.Equal(corpus.Legacy64(buckets), blob), vector.Name)
		}
	}
}

func TestFewMembersKeepTheirRuns(t *testing.T) {
	want := map[string]formats.Stats{"small-run-opt": {Runs: 1}, "tiny-ranges": {Arrays: 1, Runs: 2}}
	seen := 0
	for _, vector := range corpus.Vectors() {
		for name, kinds := range want {
			if vector.Format == "art64" && strings.Contains(vector.Name, "/"+name+".") {
				kinds.Min, kinds.Max = vector.Members[0], slices.Max(vector.Members)
				require.Equal(t, kinds, decode(t, vector.Blob, formats.Auto).Stats(), vector.Name)
				seen++
			}
		}
	}
	require.GreaterOrEqual(t, seen, len(want))
}
