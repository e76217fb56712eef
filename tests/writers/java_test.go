// Package writers holds the codec to other systems' real libraries.
package writers

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

func membersOf(t *testing.T, blob []byte, format formats.Format) []uint64 {
	var bitmap formats.Bitmap
	require.NoError(t, bitmap.Decode(blob, format))
	return slices.Collect(bitmap.Members())
}

// randomSets adds sets whose keys fill each size of tree node, at each depth.
func randomSets(seed uint64) (sets [][]uint64) {
	random := rand.New(rand.NewPCG(2027, seed))
	for range 200 {
		sets = append(sets, corpus.RandomSet(random, 64))
	}
	for _, children := range []int{2, 4, 5, 16, 17, 48, 49, 256} {
		for shift := 16; shift < 64; shift += 8 {
			var set []uint64
			base := random.Uint64()
			for _, keyByte := range random.Perm(256)[:children] {
				set = append(set, base^uint64(keyByte)<<shift)
			}
			sets = append(sets, slices.Sorted(slices.Values(set)))
		}
	}
	return sets
}

// edited is what the peer's ArtUser makes of a set.
func edited(set []uint64) []uint64 {
	grown := slices.Clone(set)
	for _, member := range set[:min(len(set), 20)] {
		for bit := 16; bit < 64; bit += 8 {
			grown = append(grown, member^1<<bit)
		}
	}
	slices.Sort(grown)
	return slices.Compact(grown)
}

func TestJavaUsesOurArt64(t *testing.T) {
	sets := randomSets(1)
	var blobs [][]byte
	for i, set := range sets {
		var bitmap formats.Bitmap
		require.NoError(t, bitmap.Decode(corpus.Portable64(corpus.Buckets(set, i%2 == 0)), formats.Auto))
		blob, err := bitmap.Append(nil, formats.Art64, formats.UInt64)
		require.NoError(t, err)
		blobs = append(blobs, blob)
	}
	check := func(name, version string, args ...string) {
		t.Run(name, func(t *testing.T) {
			records, err := harness.Peer(version, blobs, args...)
			harness.Need(t, err)
			require.Len(t, records, 2*len(sets))
			for i, set := range sets {
				require.True(t, slices.Equal(set, harness.Longs(records[2*i])), "set %d", i)
				require.True(t, slices.Equal(edited(set), membersOf(t, records[2*i+1], formats.Art64)), "set %d, edited", i)
			}
		})
	}
	check("0.9.0", harness.RoaringVersions[0], "old", "art")
	for _, version := range harness.RoaringVersions {
		check(version, version, "art")
	}
}

// allWithin reports whether the members, as signed numbers, are from -2^bits up to 2^bits.
func allWithin(members []uint64, bits int) bool {
	return !slices.ContainsFunc(members, func(member uint64) bool { return int64(member)>>bits != int64(member)>>63 })
}

func TestStatesFromClickHouseBitmap040(t *testing.T) {
	sets := randomSets(2)
	var below48 [][]uint64
	for _, set := range sets {
		below48 = append(below48, slices.DeleteFunc(slices.Clone(set), func(member uint64) bool { return member>>48 != 0 }))
	}
	// The same IDs beside -1, and negated.
	for _, set := range below48 {
		negated := list.Map(list.Filter(set, func(member uint64) bool { return member>>32 != 0xffff }), func(member uint64) uint64 { return ^member })
		slices.Reverse(negated)
		sets = append(sets, set, append(slices.Clone(set), math.MaxUint64), negated)
	}
	sets = append(sets, corpus.Set("13800000001-13800000049 0xffffffffffffffff"), corpus.Set("0xfffffffed5fa0e00-0xfffffffed5fa0e31"))
	var packed [][]byte
	for _, set := range sets {
		record, err := binary.Append(nil, binary.BigEndian, set)
		require.NoError(t, err)
		packed = append(packed, record)
	}
	states, err := harness.Peer(harness.RoaringVersions[0], packed, "old", "states")
	harness.Need(t, err)
	require.Len(t, states, len(sets))

	for i, set := range sets {
		require.True(t, slices.Equal(set, membersOf(t, states[i], formats.ClickHouseSwapped)), "set %d", i)
		var bitmap formats.Bitmap
		err := bitmap.Decode(states[i], formats.Auto)
		switch {
		case len(set) <= 32 || allWithin(set, 32): // no key changes when it is swapped
			require.True(t, slices.Equal(set, slices.Collect(bitmap.Members())), "set %d: %v", i, err)
		case allWithin(set, 48) || err != nil: // larger IDs can give keys that ascend either way
			require.ErrorContains(t, err, "'clickhouse-swapped'", "set %d", i)
		}
	}
}
