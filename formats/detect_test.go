package formats_test

import (
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

func TestBlobsWithTwoReadings(t *testing.T) {
	for _, c := range []struct{ digits, named, read, members string }{
		{"", "auto", "auto", ""},
		{"00", "auto", "art64", ""},
		{"00", "doris", "doris", ""},
		{"0000", "auto", "clickhouse", ""},
		{"0000000000", "auto", "legacy64", ""},
		{"0000000000 0000", "auto", "legacy64", ""},
		{"0000000000000000", "auto", "portable64", ""},
		{"0000000000000000 00000000", "auto", "portable64", ""},
		{strings.Repeat("00", 100), "art64", "art64", ""},
		{"0100000000", "auto", "legacy64", ""},
		{"0100000000 0000", "auto", "legacy64", ""},
		{"0100000000", "doris", "doris", "0"},
		{"0100000000 0000", "starrocks", "starrocks", "0"},
		{"0108 0000000000000000", "auto", "clickhouse", ""},
		{"0108 0000000000000000", "doris", "doris", "8"},
		{"0108 3a30 000000000000", "auto", "clickhouse", ""},
		{"0108 3a30 000000000000", "doris", "doris", "3160584"},
		{"0002 0102 0000", "auto", "clickhouse", "0 513"},
		{"0002 0102", "auto", "clickhouse", "1 2"},
		{"0001 ffffffff", "auto", "clickhouse", "4294967295"},
		{"0001 0000000000000000", "auto", "clickhouse", "0"},
		{"03 0500000001000000", "doris", "doris", "4294967301"},
		{"03 0500000001000000", "starrocks", "starrocks", "4294967301"},
	} {
		bitmap := decode(t, corpus.Hex(c.digits), parse(t, c.named))
		require.Equal(t, c.read, bitmap.Format().String(), c.digits)
		requireMembers(t, corpus.Set(c.members), bitmap, c.digits)
	}
}

func TestTargetDecidesTheSignOfAState(t *testing.T) {
	bitmap := decode(t, corpus.Hex("0001 ffffffff"), formats.Auto)
	for element, want := range map[formats.Element]string{
		formats.UInt64: "0001 ffffffff00000000", formats.Int64: "0001 ffffffffffffffff", formats.Int8: "0001 ff",
	} {
		state, err := bitmap.Append(nil, formats.ClickHouse, element)
		require.NoError(t, err)
		require.Equal(t, corpus.Hex(want), state)
	}
}

func oneInEachBucket(count uint64) []uint64 {
	members := make([]uint64, count)
	for i := range members {
		members[i] = uint64(i)<<32 | 1
	}
	return members
}

func TestBlobsThatBeginAsAnotherFormat(t *testing.T) {
	portable := func(buckets uint64) []byte { return corpus.Portable64(corpus.Buckets(oneInEachBucket(buckets), false)) }
	legacy := corpus.Legacy64(corpus.Buckets(oneInEachBucket(1), false))
	state, err := decode(t, portable(40), formats.Auto).Append(nil, formats.ClickHouse, formats.UInt64)
	require.NoError(t, err)
	for _, c := range []struct {
		blob    []byte
		buckets uint64
		format  string
		wrong   string
	}{
		{legacy, 1, "legacy64", "art64 doris clickhouse"},
		{slices.Concat([]byte{1}, legacy[1:]), 1, "legacy64", "doris"},
		{portable(1), 1, "portable64", "legacy64 doris"},
		{portable(256), 256, "portable64", "art64 doris clickhouse"},
		{portable(512), 512, "portable64", "art64 doris clickhouse"},
		{portable(3), 3, "portable64", "doris"},
		{portable(4), 4, "portable64", "doris"},
		{portable(5), 5, "portable64", "doris"},
		{portable(10), 10, "portable64", "doris starrocks"},
		{portable(12346), 12346, "portable64", "roaring32"},
		{portable(12347), 12347, "portable64", "roaring32"},
		{corpus.Art64(oneInEachBucket(3)), 3, "art64", "doris"},
		{state, 40, "clickhouse", "doris"},
	} {
		bitmap := decode(t, c.blob, formats.Auto)
		require.Equal(t, c.format, bitmap.Format().String())
		requireMembers(t, oneInEachBucket(c.buckets), bitmap)
		for wrong := range strings.FieldsSeq(c.wrong) {
			require.Contains(t, refusal(t, c.blob, parse(t, wrong)), "the blob is valid as "+c.format)
		}
	}
}

func TestStateOfTwelveThousandBuckets(t *testing.T) {
	// Its payload opens with a roaring32 cookie.
	for _, buckets := range []uint64{12346, 12347} {
		members := oneInEachBucket(buckets)
		state, err := decode(t, corpus.Portable64(corpus.Buckets(members, false)), formats.Auto).Append(nil, formats.ClickHouse, formats.UInt64)
		require.NoError(t, err)
		requireMembers(t, members, decode(t, state, formats.Auto))
	}
}

func TestDeletionVectorsAreRefused(t *testing.T) {
	const iceberg = "00000022 d1d33964 0100000000000000 00000000 3a300000 01000000 00000000 10000000 0700 01020304"
	for _, digits := range []string{iceberg, "01" + iceberg, iceberg[9 : len(iceberg)-9], "d0d33964 00000000"} {
		for _, name := range formats.Names(nil) {
			require.Contains(t, refusal(t, corpus.Hex(digits), parse(t, name)), "Delta deletion vector")
		}
	}
}

func TestCutOffBlobsAndPadding(t *testing.T) {
	refusal(t, corpus.Hex("00000000"), formats.Auto)
	refusal(t, corpus.Hex("0100000000000000"), formats.Auto)
	require.Equal(t, formats.Roaring32, decode(t, corpus.Hex("3a30000000000000"), formats.Auto).Format())
	refusal(t, corpus.Hex("3a30000000000000"), formats.Portable64)

	padded := corpus.Pad(corpus.Portable64(corpus.Buckets([]uint64{7}, false)))
	requireMembers(t, []uint64{7}, decode(t, padded, formats.Auto))
	padded = append(padded, 0)
	require.Contains(t, refusal(t, padded, formats.Auto), "valid as portable64 if you name that format")
	requireMembers(t, []uint64{7}, decode(t, padded, formats.Portable64))

	refusal(t, corpus.Hex("0002 0102 00"), formats.ClickHouse)
	require.Contains(t, refusal(t, corpus.Hex("0108 0000000000000000 00"), formats.ClickHouse), "a state takes no padding")
}

func TestNoVectorHasTwoReadings(t *testing.T) {
	for _, vector := range corpus.Vectors() {
		if valid, _ := formats.Readings(vector.Blob); !vector.JavaStream {
			require.Equal(t, 1, bits.OnesCount16(valid), vector.Name)
		}
	}
}

func TestTwoReadingsAreRefused(t *testing.T) {
	accepted, rule := formats.DetectAmong(corpus.Hex("0100000000"), formats.Legacy64, formats.Doris)
	require.False(t, accepted)
	require.Contains(t, rule, "valid both as legacy64 and as doris")
}

func TestDeclaredCountsAllocateNothing(t *testing.T) {
	for _, digits := range []string{
		"ffffffff00000000 00000000 3a300000 00000000",
		"00 ffffffff 00000000 3a300000 00000000",
		"3a300000 00000100 00000000",
		"3b30ffff 00000000",
		"aced0005 7a ffffffff 00",
		"01 ffffffffff000000 04000000 000000000000 00000000 00000000",
		"01 0100000000000000 04000000 000000000000 00000000 00000000 ffffffff fe ffffffff 00",
		"01 ffffffffffffff7f 3a300000 00000000",
		"0020 01",
		"0a ffffffff 00",
		"0c 01 ffffffff 00",
		"0d ffffffffffffff7f 00000000 01 00000000",
	} {
		for _, format := range []formats.Format{formats.Auto, formats.Portable64, formats.Doris} {
			blob := corpus.Hex(digits)
			require.Less(t, allocatedBytes(func() { refusal(t, blob, format) }), uint64(1<<20), digits)
		}
	}
}
