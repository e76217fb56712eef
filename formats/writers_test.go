package formats_test

import (
	"bytes"
	"compress/zlib"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

func TestFilesFromOtherWriters(t *testing.T) {
	require.Len(t, corpus.Inputs(), 13)
	for _, input := range corpus.Inputs() {
		if input.Format == "parquet" {
			continue // tests/sql has ClickHouse open it
		}
		for _, blob := range [][]byte{input.Content, corpus.Spellings[0].Spell(input.Content)} {
			if input.Refusal != "" {
				require.Regexp(t, "^no known format.*this is .*"+input.Refusal+".*; ", refusal(t, blob, formats.Auto))
				require.Contains(t, refusal(t, blob, formats.Legacy64), input.Refusal)
				continue
			}
			requireMembers(t, input.Members, decode(t, blob, parse(t, input.Format)), input.Name)
			if input.Format != "auto" {
				require.Contains(t, refusal(t, blob, formats.Auto), "'"+input.Format+"'")
			}
		}
	}
}

func TestForeignKindsAreNamed(t *testing.T) {
	for _, level := range []int{zlib.NoCompression, zlib.BestSpeed, 4, zlib.DefaultCompression, zlib.BestCompression} {
		var blob bytes.Buffer
		writer, err := zlib.NewWriterLevel(&blob, level)
		require.NoError(t, err)
		_, _ = writer.Write(corpus.Hex(seven))
		require.NoError(t, writer.Close())
		require.Contains(t, refusal(t, blob.Bytes(), formats.Auto), "this is zlib data, which chroaring does not read; decompress it")
	}
	for digits, kind := range map[string]string{
		"0000303a 00000001 0000 0000 00000010 0007": "Kryo",
		"2301 0000303b 01 0000 0009 0001 0001 0009": "Kryo",
		"28b52ffd 2012 910000" + seven:              "Zstandard",
		"04224d18 6040 82 12000080" + seven:         "LZ4",
		"50464131 00000022 d1d33964":                "Iceberg",
	} {
		require.Contains(t, refusal(t, corpus.Hex(digits), formats.Auto), kind)
	}
}

func TestArt64IsWrittenAsJavaWritesIt(t *testing.T) {
	paimon := corpus.InputNamed("art64-wanted-on-export.bin")
	blob, err := decode(t, corpus.Legacy64(corpus.Buckets(paimon.Members, false)), formats.Auto).Append(nil, formats.Art64, formats.UInt64)
	require.NoError(t, err)
	require.Equal(t, paimon.Content, blob)
}

func TestArt64NodesOfEverySize(t *testing.T) {
	for children := uint64(1); children <= 256; children++ {
		var members []uint64
		for child := range children {
			members = append(members, 0x0102030405060708^(child*37%256)<<(16+8*(children%6)))
		}
		slices.Sort(members)
		requireConverts(t, decode(t, corpus.Portable64(corpus.Buckets(members, false)), formats.Auto), members, 64, formats.Art64, formats.UInt64)
	}
}

func TestOnlyAnObjectMayHaveAnyPadding(t *testing.T) {
	zeros := make([]byte, 1000)
	object := slices.Concat(corpus.JavaStream(corpus.Hex(seven), "org.roaringbitmap.RoaringBitmap"), zeros)
	bitmap := decode(t, object, formats.Auto)
	requireMembers(t, []uint64{7}, bitmap)
	require.Equal(t, formats.JavaStream|formats.ZeroPadding, bitmap.Wrappers())
	require.Contains(t, refusal(t, append(object, 1), formats.Auto), "not all zero")
	require.Contains(t, refusal(t, slices.Concat(corpus.JavaStream(corpus.Hex(seven), ""), zeros), formats.Auto), "more padding than detection allows")
}

func TestCRoaring(t *testing.T) {
	state, err := decode(t, corpus.Hex("01 01000000 ffffffff"), formats.CRoaring).Append(nil, formats.ClickHouse, formats.Int64)
	require.NoError(t, err)
	require.Equal(t, corpus.Hex("0001 ffffffffffffffff"), state, "its members are 32 bits wide")
	require.Contains(t, refusal(t, corpus.Hex("02"+seven), formats.Auto), "name the format 'doris' or 'starrocks' or 'croaring'")
	for digits, want := range map[string]string{
		"01 02000000 07000000":          "cut off",
		"01 02000000 07000000 07000000": "7 follows 7",
		"01 02000000 08000000 07000000": "7 follows 8",
		"01 01000000 07000000 08000000": "not all zero",
		"03" + seven:                    "starts with 1 or 2",
		"02":                            "cut off",
	} {
		require.Contains(t, refusal(t, corpus.Hex(digits), formats.CRoaring), want)
	}
}
