package formats_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

func TestCorruptionIsNamed(t *testing.T) {
	for _, c := range corpus.Corruptions() {
		for _, format := range []formats.Format{formats.Auto, parse(t, c.Format)} {
			want := fmt.Sprintf("%s (blob of %d bytes, starting %X)", c.Message, len(c.Blob), c.Blob[:min(32, len(c.Blob))])
			require.Equal(t, want, refusal(t, c.Blob, format), c.Name)
		}
	}
}

func TestOrderMustMatchTheLegacyFlag(t *testing.T) {
	buckets := corpus.Buckets([]uint64{1, 1 << 63}, false)
	flagged := corpus.Legacy64(buckets)
	flagged[0] = 1
	require.Contains(t, refusal(t, flagged, formats.Auto), "bucket keys must ascend")
	slices.Reverse(buckets)
	require.Contains(t, refusal(t, corpus.Legacy64(buckets), formats.Auto), "bucket keys must ascend")
}

func TestAccidentsAreNamed(t *testing.T) {
	blob := corpus.Legacy64(corpus.Buckets([]uint64{200, 40000}, false))
	mangled := string([]rune(string(blob)))
	for text, want := range map[string]string{
		mangled: "EF BF BD",
		base64.StdEncoding.EncodeToString([]byte(mangled)): "EF BF BD",
		"[B@1b6d3586":                        "toString() of a byte[]",
		"1,2,3":                              "bitmapBuild(",
		"[1, -2, 3]":                         "list of IDs",
		"{7}":                                "list of IDs",
		"12345678":                           "list of IDs",
		strings.Repeat("123456, ", 99) + "1": "list of IDs",
		`\N`:                                 "text of a NULL",
		":300000010000000000000010000000" + "0700": `its \x read as an escape`,
		"3a 30 0 0 1 0 0 0 0 0 0 0 10 0 0 0 7 0 ":  "no known format",
		`"AA=="`:             "in quotes",
		"\xff\xfeA\x00A\x00": "UTF-16",
		"AQEAAAA=":           "name the format 'doris' or 'starrocks'",
		"\xac\xed\x00\x05":   "was it flushed",
		"hello, world":       "no known format at offset 0",
		" \n":                "no known format",
		"AAAA":               "at offset",
		"====":               "at offset",

		string(corpus.JavaStream(blob, "org.roaringbitmap.RoaringArray")):                  "class does not write this format",
		string(corpus.JavaStream(blob, "java.util.BitSet")):                                "not one of org.roaringbitmap's bitmaps",
		string(corpus.JavaStream(blob, "org.roaringbitmap.RoaringBitmap")):                 "roaring32 inside java-stream at offset 0",
		base64.StdEncoding.EncodeToString(blob[:len(blob)-1]):                              "legacy64 inside base64 at offset 25: the blob is cut off",
		"\x01\x20" + string(corpus.Portable64(corpus.Buckets([]uint64{1, 2}, false)))[:30]: "clickhouse at offset 30: the blob is cut off",
		string(corpus.Hex("0114 3a300000 01000000 01000100 10000000 0a00")):                "clickhouse at offset 18: the blob is cut off",
	} {
		require.Contains(t, refusal(t, []byte(text), formats.Auto), want, "%q", text)
	}
}

func TestArtFaults(t *testing.T) {
	valid := corpus.Art64([]uint64{1, 2, 1 << 16})
	for _, c := range []struct {
		at    int
		value byte
		want  string
	}{
		{1, 3, "declares 3 leaves but has 2"},
		{17, 9, "does not start a tree node"},
		{26, 1, "leaf keys must strictly ascend"},
		{45, 0, "another leaf's"},
		{49, 1, "slot 1 of array 1"},
		{57, 0, "starts with FE"},
		{63, 3, "does not start a slot"},
		{68, 9, "array values must strictly ascend"},
	} {
		blob := slices.Clone(valid)
		blob[c.at] = c.value
		require.Contains(t, refusal(t, blob, formats.Art64), c.want)
	}
}

func TestMemberThatDoesNotFitIsNamed(t *testing.T) {
	for _, c := range []struct {
		members string
		format  formats.Format
		element formats.Element
		want    string
	}{
		{"1 256 300", formats.ClickHouse, formats.UInt8, "member 256 does not fit UInt8"},
		{"0-100 4294967301", formats.ClickHouse, formats.UInt32, "member 4294967301 does not fit UInt32"},
		{"0-200", formats.ClickHouse, formats.Int8, "member 128 does not fit Int8"},
		{"1 0xffffffffffffff7f", formats.ClickHouse, formats.Int8, "member -129 does not fit Int8"},
		{"4294967295", formats.ClickHouse, formats.Int32, "member 4294967295 does not fit Int32"},
		{"4294967296", formats.Roaring32, formats.UInt64, "member 4294967296 does not fit roaring32, which holds this type as UInt32"},
		{"2147483648", formats.Roaring32, formats.Int64, "member 2147483648 does not fit roaring32, which holds this type as Int32"},
	} {
		bitmap := decode(t, corpus.Portable64(corpus.Buckets(corpus.Set(c.members), true)), formats.Auto)
		out, err := bitmap.Append([]byte("kept"), c.format, c.element)
		require.ErrorIs(t, err, formats.ErrRange)
		require.ErrorContains(t, err, "portable64: "+c.want+" (blob of")
		require.Equal(t, "kept", string(out))
	}
}

func TestUnsupportedNames(t *testing.T) {
	_, err := formats.ParseFormat("portable")
	require.ErrorContains(t, err, `format "portable": use one of auto, portable64, legacy64`)
	_, err = formats.ParseElement("Float32")
	require.ErrorIs(t, err, formats.ErrUnsupported)
	_, err = new(formats.Bitmap).Append(nil, formats.CRoaring, formats.UInt64)
	require.ErrorIs(t, err, formats.ErrUnsupported)
	require.ErrorIs(t, new(formats.Bitmap).Decode(nil, 99), formats.ErrUnsupported)
}
