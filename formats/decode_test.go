package formats_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

func TestStateThatLostItsZerosIsNotANarrowerOne(t *testing.T) {
	var bitmap formats.Bitmap
	for _, c := range []struct {
		digits  string
		element formats.Element
		want    string
	}{
		{"0002 0500000001000007 0000000000000000", formats.UInt64, "UInt32 or Int32, not of UInt64"},
		{"0001 c800000000000000", formats.Int64, "UInt8 or Int8, not of Int64"},
		{"0002 01020304 00000000", formats.UInt32, "UInt16 or Int16, not of UInt32"},
	} {
		whole := corpus.Hex(c.digits)
		require.NoError(t, bitmap.DecodeAs(whole, formats.Auto, c.element))
		trimmed := bytes.TrimRight(whole, "\x00")
		err := bitmap.DecodeAs(trimmed, formats.Auto, c.element)
		require.ErrorIs(t, err, formats.ErrInvalid)
		require.ErrorContains(t, err, c.want)
		require.Zero(t, bitmap.Cardinality())

		require.NoError(t, bitmap.DecodeAs(trimmed, formats.ClickHouse, c.element))
		require.NoError(t, bitmap.DecodeAs(fmt.Appendf(nil, "%x", trimmed), formats.Auto, c.element))
	}
	require.ErrorContains(t, bitmap.DecodeAs(corpus.Hex("0001 0700000000000000"), formats.Auto, formats.UInt32), "UInt64 or Int64, not of UInt32")
}

func TestEveryResizedStateIsBlamedOnFixedString(t *testing.T) {
	random := rand.New(rand.NewPCG(2027, 11))
	var bitmap formats.Bitmap
	for range 5000 {
		element := formats.Elements()[random.IntN(4)]
		members := map[uint64]bool{}
		for range 1 + random.IntN(1+random.IntN(40)) {
			members[random.Uint64()>>(64-1-random.IntN(element.Bits()))] = true
		}
		state, err := decode(t, corpus.Portable64(corpus.Buckets(slices.Sorted(maps.Keys(members)), false)), formats.Auto).Append(nil, formats.ClickHouse, element)
		require.NoError(t, err)
		resized := [][]byte{bytes.TrimRight(state, "\x00")}
		if len(members) <= 32 {
			resized = append(resized, append(bytes.Clone(state), make([]byte, 1+random.IntN(300))...))
		}
		for _, blob := range resized {
			if len(blob) != len(state) {
				require.Regexp(t, `^clickhouse at .*FixedString.*substring\(blob, 1\)`, bitmap.DecodeAs(blob, formats.Auto, element), "%v %x", element, blob)
			}
		}
	}
	trimmed := corpus.Hex("0003 0100000000000000 0200000000000000 03")
	require.ErrorContains(t, bitmap.DecodeAs(trimmed, formats.ClickHouse, formats.UInt64), "has 17 bytes of values, but 3 of UInt64 take 24; if it comes from a FixedString")
	require.Contains(t, refusal(t, trimmed, formats.Auto), "17 bytes of values are not 3 different ones of any width; if it comes from a FixedString")
	// As a narrower state, this one has a repeat.
	require.ErrorContains(t, bitmap.DecodeAs(corpus.Hex("0002 0707"), formats.Auto, formats.UInt16), "UInt8 or Int8, not of UInt16")
	require.NotContains(t, bitmap.DecodeAs(corpus.Hex("0002 0707"), formats.Auto, formats.UInt8).Error(), "FixedString")
}

func TestBlobsWithNothingInThem(t *testing.T) {
	for _, format := range []formats.Format{formats.Auto, formats.Roaring32, formats.Doris} {
		for _, text := range []string{`\x`, `\\x`, "0x", "\\x\n"} {
			requireMembers(t, nil, decode(t, []byte(text), format))
		}
		require.Contains(t, refusal(t, []byte(" "), format), "only white space")
		refusal(t, []byte("\\x\x00\x00"), format)
	}
	for _, text := range []string{" ", "\n", "x"} {
		require.Contains(t, refusal(t, []byte(text), formats.Auto), "no known format")
	}
}

func TestSparksBitmapsArePointedToTheirFunction(t *testing.T) {
	for _, start := range []string{"4004", "01", "0001", "03", "ffffffffffffffffff", "0000000000000000000000000000000000000001"} {
		row := make([]byte, 4096)
		copy(row, corpus.Hex(start))
		for _, blob := range [][]byte{row, corpus.Spellings[0].Spell(row)} {
			require.Contains(t, refusal(t, blob, formats.Auto), "roaringFromSpark(bitmap, bucket)", start)
		}
	}
}

func TestStatesWhoseWidthIsNotInDoubt(t *testing.T) {
	var bitmap formats.Bitmap
	for _, element := range formats.Elements() {
		for digits, members := range map[string]string{"": "", "0000": "", "0112" + seven: "7"} {
			require.NoError(t, bitmap.DecodeAs(corpus.Hex(digits), formats.Auto, element))
			requireMembers(t, corpus.Set(members), &bitmap)
		}
	}
}
