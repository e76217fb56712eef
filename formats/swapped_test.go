package formats_test

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

func TestSwappedFormats(t *testing.T) {
	random := rand.New(rand.NewPCG(2027, 5))
	var bitmap formats.Bitmap
	for range 200 {
		members := corpus.RandomSet(random, 64)
		buckets := corpus.Buckets(members, true)
		rank := []func(key uint32) int{
			func(key uint32) int { return int(key) },
			func(key uint32) int { return int(int32(key)) },               // a signedLongs map
			func(key uint32) int { return int(bits.ReverseBytes32(key)) }, // a server that misread them
		}[random.IntN(3)]
		slices.SortFunc(buckets, func(a, b corpus.Bucket) int { return rank(a.Key) - rank(b.Key) })
		for _, c := range []struct {
			format formats.Format
			blob   []byte
		}{{formats.ClickHouseSwapped, corpus.SwappedState(buckets)}, {formats.DorisSwapped, corpus.SwappedDoris(buckets)}} {
			require.NoError(t, bitmap.Decode(wrap(random, c.blob, formats.ClickHouse), c.format))
			requireMembers(t, members, &bitmap)
			require.Equal(t, corpus.LookSwapped(members), bitmap.SuspectKeys() != "")
			requireConverts(t, &bitmap, members, 64, writable[random.IntN(len(writable))], formats.Elements()[random.IntN(8)])
		}
	}
}

func TestSwappedFormatsReadBlobsWithoutKeysAsTheyAre(t *testing.T) {
	requireMembers(t, []uint64{1<<32 + 5}, decode(t, corpus.Hex("0001 0500000001000000"), formats.ClickHouseSwapped))
	requireMembers(t, []uint64{7}, decode(t, corpus.Hex("0112"+seven), formats.ClickHouseSwapped))
	requireMembers(t, []uint64{1<<32 + 5}, decode(t, corpus.Hex("03 0500000001000000"), formats.DorisSwapped))
	require.Contains(t, refusal(t, corpus.Hex("0d 01 01000000 02"+seven), formats.DorisSwapped), "type code 13")
}

func TestSwappedKeysInNoOrder(t *testing.T) {
	buckets := corpus.Buckets(corpus.Set("0x100000000 0x200000000 0x300000000"), false)
	for _, order := range [][3]int{{0, 2, 1}, {0, 1, 1}} {
		state := corpus.SwappedState([]corpus.Bucket{buckets[order[0]], buckets[order[1]], buckets[order[2]]})
		require.Regexp(t, "bucket keys must .*, but 2 ", refusal(t, state, formats.ClickHouseSwapped))
	}
}

func TestDetectionRefusesKeysThatLookSwapped(t *testing.T) {
	const readings = "the bucket keys look byte-swapped: member 72057594037927941 as 'clickhouse' is 4294967301 as 'clickhouse-swapped'"
	for _, set := range []string{"4294967301", "1-40 4294967301", "4294967301-4294967400 0xff00000000", "4294967301 0xffff00000000"} {
		state := corpus.SwappedState(corpus.Buckets(corpus.Set(set), false))
		for _, blob := range [][]byte{state, corpus.Spellings[0].Spell(state), corpus.JavaStream(state, "")} {
			require.Contains(t, refusal(t, blob, formats.Auto), readings, set)
			require.Contains(t, decode(t, blob, formats.ClickHouse).SuspectKeys(), readings, set)
		}
	}
}

func TestKeysThatAreNotSuspect(t *testing.T) {
	emptyHigh := corpus.Buckets(corpus.Set("1-40 0x1000000000000"), false)
	emptyHigh[1].Lows.Clear()
	requireMembers(t, corpus.Set("1-40"), decode(t, corpus.SwappedState(emptyHigh), formats.Auto))

	for _, set := range []string{"1-40", "1-40 4294967301", "1-40 0x1000000000000 0x1000100000000", "0x1000100000000",
		"1-40 0xffffffffffffffff", "1-40 0xffff00000000", "0xffffffffffffff00-0xffffffffffffffff", "0xfffffffed5fa0e00-0xfffffffed5fa0eff 13800000000"} {
		bitmap := decode(t, corpus.Portable64(corpus.Buckets(corpus.Set(set), false)), formats.Auto)
		require.Empty(t, bitmap.SuspectKeys())
		for format, named := range map[formats.Format]formats.Format{formats.ClickHouse: formats.Auto, formats.Doris: formats.Doris} {
			blob, err := bitmap.Append(nil, format, formats.UInt64)
			require.NoError(t, err)
			written := decode(t, blob, named)
			// Writing gives loose values keys, but they are not the blob's.
			requireConverts(t, written, corpus.Set(set), 64, formats.Doris, formats.UInt64)
			require.Empty(t, written.SuspectKeys(), set)
		}
	}
	require.Empty(t, decode(t, corpus.Hex("0d 01 00000100 02"+seven), formats.Doris).SuspectKeys())
}

func TestNegativeIDsDoNotHideSwappedKeys(t *testing.T) {
	for set, readings := range map[string]string{
		"13800000001-13800000049 0xffffffffffffffff": "member 216172783028881921 as 'clickhouse' is 13800000001 as",
		"0xfffffffed5fa0e00-0xfffffffed5fa0e31":      "member -72057594742960640 as 'clickhouse' is -5000000000 as",
	} {
		state := corpus.SwappedState(corpus.Buckets(corpus.Set(set), false))
		require.Contains(t, refusal(t, state, formats.Auto), readings)
		require.Empty(t, decode(t, state, formats.ClickHouseSwapped).SuspectKeys())
	}
}

func TestSwappedFormatsSuspectSoundKeys(t *testing.T) {
	// The keys of the second ascend only as they were meant.
	for _, set := range []string{"13800000000-13800000040", "13800000000-13800000040 0x10000000000", "13800000000-13800000040 0xffffffffffffffff"} {
		sound := decode(t, corpus.Portable64(corpus.Buckets(corpus.Set(set), false)), formats.Auto)
		for format, swapped := range map[formats.Format]formats.Format{formats.ClickHouse: formats.ClickHouseSwapped, formats.Doris: formats.DorisSwapped} {
			blob, err := sound.Append(nil, format, formats.UInt64)
			require.NoError(t, err)
			require.Regexp(t, "look sound without swapping: .* as '"+swapped.String()+"' is (13800000000|1099511627776) as '"+format.String()+"'", decode(t, blob, swapped).SuspectKeys(), set)
		}
	}
}

func TestSmallStatesAreSuspectedByTheirMembers(t *testing.T) {
	for _, format := range []formats.Format{formats.Auto, formats.ClickHouse, formats.ClickHouseSwapped} {
		require.Contains(t, decode(t, corpus.Hex("0002 0700000000000000 0500000000000003"), format).SuspectKeys(), "216172782113783813 may stand for 12884901893")
		require.Empty(t, decode(t, corpus.Hex("0002 0500000003000000 ffffffffffffffff"), format).SuspectKeys())
		require.Empty(t, decode(t, corpus.Hex("0002 05000000 00000003"), format).SuspectKeys())
	}
	// No server has rewritten a lone Doris member.
	require.Empty(t, decode(t, corpus.Hex("03 0500000000000003"), formats.Doris).SuspectKeys())
}

func TestErrorsSayWhetherKeysAreTheCause(t *testing.T) {
	swapped := func(set string) []byte { return corpus.SwappedState(corpus.Buckets(corpus.Set(set), false)) }
	unordered := swapped("0x200000000 0x10000000000")
	for _, c := range []struct {
		blob   []byte
		format formats.Format
		want   bool
	}{
		{swapped("0x200000000"), formats.Auto, true}, {unordered, formats.Auto, true}, {unordered, formats.ClickHouse, true},
		{unordered, formats.Legacy64, false}, {unordered[:len(unordered)-1], formats.ClickHouse, false},
	} {
		var refused *formats.Error
		require.ErrorAs(t, new(formats.Bitmap).Decode(c.blob, c.format), &refused)
		require.Equal(t, c.want, refused.Swapped, refused)
	}
}

func TestDorisIsObeyedButSuspected(t *testing.T) {
	blob := corpus.InputNamed("doris-java-swapped-key.bin").Content
	for _, format := range []formats.Format{formats.Doris, formats.StarRocks} {
		bitmap := decode(t, blob, format)
		requireMembers(t, []uint64{3<<56 + 5, 3<<56 + 6}, bitmap)
		require.Contains(t, bitmap.SuspectKeys(), "member 216172782113783813 as '"+format.String()+"' is 12884901893 as 'doris-swapped'")
	}
	require.Contains(t, refusal(t, blob, formats.Auto), "name the format 'doris' or 'starrocks' or 'doris-swapped' (")
	require.Contains(t, refusal(t, corpus.Hex("04 01 03000000"+seven), formats.Auto), "name the format 'doris' or 'starrocks' (")
}

func TestKeysThatAscendOnlyIfSwapped(t *testing.T) {
	buckets := corpus.Buckets(corpus.Set("0x200000000 0x10000000000 0x10100000000"), false)
	for _, format := range []formats.Format{formats.Auto, formats.ClickHouse} {
		require.Regexp(t, "keys must ascend.*name the format 'clickhouse-swapped'", refusal(t, corpus.SwappedState(buckets), format))
	}
	for _, format := range []formats.Format{formats.Doris, formats.StarRocks} {
		require.Regexp(t, "keys must ascend.*name the format 'doris-swapped'", refusal(t, corpus.SwappedDoris(buckets), format))
	}
}
