package sql

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/corpus"
)

// piecesOf returns "RANGE MEMBERS" for each piece, in the function's order.
func piecesOf(t *testing.T, blob, bits string) string {
	t.Helper()
	return db.Text(t, "SELECT tupleElement(piece, 'range'), %s FROM (SELECT arrayJoin(roaringSplit(%s, %s)) AS piece)",
		members("bitmapFromRoaringFormat(tupleElement(piece, 'blob'), 'portable64')"), blob, bits)
}

func TestSplitBitsOfAnyIntegerType(t *testing.T) {
	blob := legacy("1 255 256 65536 4294967301 0xffffffffffffffff")
	const by16 = "0 [1,255,256]\n1 [65536]\n65536 [4294967301]\n281474976710655 [18446744073709551615]"
	for bits, want := range map[string]string{
		"0":                                    "1 [1]\n255 [255]\n256 [256]\n65536 [65536]\n4294967301 [4294967301]\n18446744073709551615 [18446744073709551615]",
		"materialize(toInt8(8))":               "0 [1,255]\n1 [256]\n256 [65536]\n16777216 [4294967301]\n72057594037927935 [18446744073709551615]",
		"16":                                   by16,
		"materialize(toUInt16(16))":            by16,
		"materialize(toNullable(toInt32(16)))": by16,
		"toLowCardinality(toUInt64(32))":       "0 [1,255,256,65536]\n1 [4294967301]\n4294967295 [18446744073709551615]",
		"toInt64(64)":                          "0 [1,255,256,65536,4294967301,18446744073709551615]",
	} {
		require.Equal(t, want, piecesOf(t, blob, bits), bits)
	}
	require.Equal(t, "0 [1]\n1 [2,3]", piecesOf(t, "hex("+legacy("1-3")+")", "1"))
	require.Equal(t, "0 0 0", db.Text(t, "SELECT length(roaringSplit(NULL, 16)), length(roaringSplit('', 16)), length(roaringSplit(%s, 16))", legacy("")))
	require.Equal(t, "1\n2\n4", db.Text(t, "SELECT length(roaringSplit(%s, 2 - number)) FROM numbers(3)", legacy("0-3")))
}

func TestSplitRefusals(t *testing.T) {
	split := func(blob, bits string) string { return fmt.Sprintf("SELECT length(roaringSplit(%s, %s))", blob, bits) }
	requireFails(t, split(legacy("1"), "65"), "number of bits 65: use 0 to 64")
	requireFails(t, split(legacy("1"), "-1"), "number of bits -1: use 0 to 64")
	requireFails(t, split(legacy("1"), "NULL"), "argument bits: it is NULL")
	requireFails(t, split(legacy("1"), "18446744073709551615"), "does not fit Int64", "cannot be safely converted")
	requireFails(t, split(legacy("1"), "1.5"), "expected an integer", "cannot be safely converted")
	requireFails(t, split(legacy("0-200000"), "1"), "gives more than 65536 pieces")
	requireFails(t, split("unhex('3A30000001000000000001001000000003000100')", "16"), "roaringSplit: roaring32 at offset 18: array values must strictly ascend")
}

func TestSplitVectors(t *testing.T) {
	vectors := corpus.Vectors()
	for _, bits := range []int{12, 17, 33} {
		var want []string
		for id, vector := range vectors {
			for rest := vector.Members; len(rest) > 0; {
				size, _ := slices.BinarySearchFunc(rest, rest[0]>>bits+1, func(member, next uint64) int { return int(member>>bits) - int(next) })
				want, rest = append(want, fmt.Sprint(id, " ", rest[0]>>bits, " ", fingerprintOf(rest[:size]))), rest[size:]
			}
		}
		got := db.Text(t, "SELECT id, piece.1, %s FROM (SELECT id, roaringSplit(blob, %d) AS pieces FROM %s) ARRAY JOIN pieces AS piece, arrayEnumerate(pieces) AS place ORDER BY id, place",
			fingerprint("bitmapFromRoaring(piece.2)"), bits, blobsOf(vectors, slices.Clone))
		require.True(t, slices.Equal(want, strings.Split(got, "\n")), "%d bits", bits)
	}
}

func TestSplitInAColumnsDefault(t *testing.T) {
	table := database(t) + ".pieces"
	db.Exec(t, "CREATE TABLE "+table+" (blob String, bits Nullable(UInt8), pieces UInt64 DEFAULT length(roaringSplit(blob, bits))) ENGINE = MergeTree ORDER BY tuple()",
		"INSERT INTO "+table+" (blob, bits) SELECT "+legacy("1 70000")+", 16")
	require.Equal(t, "2", db.Text(t, "SELECT pieces FROM "+table))
}
