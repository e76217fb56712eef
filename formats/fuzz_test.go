package formats_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

// Small seeds mutate faster; a few with a bitset keep that path in reach.
func seed(f *testing.F, keep func(corpus.Vector) bool, spell func(corpus.Vector) []byte) {
	for _, vector := range corpus.Vectors() {
		if keep(vector) && (len(vector.Blob) < 1500 || strings.Contains(vector.Name, "bitset")) {
			f.Add(spell(vector))
		}
	}
}

func raw(vector corpus.Vector) []byte { return vector.Blob }

func every(corpus.Vector) bool { return true }

func requireSameBuckets(t *testing.T, want, got []corpus.Bucket) {
	require.True(t, slices.EqualFunc(want, got, func(a, b corpus.Bucket) bool { return a.Key == b.Key && a.Lows.Equals(b.Lows) }))
}

// checkAccepted holds a blob that we accept to roaring/v2's reading of it, where
// that library has one, and to its reading of all that we write from it.
func checkAccepted(t *testing.T, blob []byte, format formats.Format) *formats.Bitmap {
	bitmap, before := new(formats.Bitmap), slices.Clone(blob)
	err := bitmap.Decode(blob[:len(blob):len(blob)], format)
	require.True(t, bytes.Equal(before, blob))
	if err != nil {
		require.ErrorIs(t, err, formats.ErrInvalid)
		require.NotContains(t, err.Error(), "%!")
		return nil
	}
	portable, err := bitmap.Append(nil, formats.Portable64, formats.UInt64)
	require.NoError(t, err)
	ours, err := corpus.Read(portable, "portable64", 0)
	require.NoError(t, err)
	var cardinality uint64
	for _, bucket := range ours {
		cardinality += bucket.Lows.GetCardinality()
	}
	require.Equal(t, cardinality, bitmap.Cardinality())

	if bitmap.Wrappers()&^formats.ZeroPadding == 0 {
		if theirs, err := corpus.Read(blob, bitmap.Format().String(), stateWidth(blob, bitmap)); !errors.Is(err, errors.ErrUnsupported) {
			require.NoError(t, err)
			requireSameBuckets(t, theirs, ours)
		}
	}
	element := formats.Elements()[len(blob)%8]
	for _, format := range writable {
		out, err := bitmap.Append(nil, format, element)
		if err != nil {
			require.ErrorIs(t, err, formats.ErrRange)
			continue
		}
		written, err := corpus.ReadWritten(out, format.String(), element.Bits()/8)
		require.NoError(t, err)
		if !element.Signed() {
			requireSameBuckets(t, ours, written)
		}
		want, _ := bitmap.Digest(element)
		got, err := decode(t, out, format).Digest(element)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	return bitmap
}

func stateWidth(blob []byte, bitmap *formats.Bitmap) int {
	if strings.HasPrefix(bitmap.Format().String(), "clickhouse") && blob[0] == 0 && blob[1] > 0 {
		return (len(blob) - 2) / int(blob[1])
	}
	if _, err := corpus.Read(blob, bitmap.Format().String(), 8); err == nil {
		return 8
	}
	return 4
}

func FuzzDetect(f *testing.F) {
	seed(f, every, raw)
	for _, corruption := range corpus.Corruptions() {
		f.Add(corruption.Blob)
	}
	f.Fuzz(func(t *testing.T, blob []byte) {
		valid, proposed := formats.Readings(blob)
		require.Zero(t, valid&^proposed, "detection skipped a format that fits")
		require.Zero(t, valid&(valid-1), "two formats fit")
		if bitmap := checkAccepted(t, blob, formats.Auto); bitmap != nil && len(blob) > 0 && bitmap.Wrappers()&^formats.ZeroPadding == 0 {
			require.Equal(t, uint16(1)<<bitmap.Format(), valid, "the short way and the readers disagree")
			require.NotContains(t, bitmap.SuspectKeys(), "keys look")
		}
	})
}

func FuzzBuckets(f *testing.F) {
	seed(f, func(v corpus.Vector) bool { return v.Format != "art64" && !v.JavaStream }, raw)
	f.Fuzz(func(t *testing.T, blob []byte) {
		for _, format := range []formats.Format{formats.Portable64, formats.Legacy64, formats.Roaring32} {
			checkAccepted(t, blob, format)
		}
	})
}

func FuzzArt64(f *testing.F) {
	seed(f, func(v corpus.Vector) bool { return v.Format == "art64" && !v.JavaStream }, raw)
	f.Fuzz(func(t *testing.T, blob []byte) { checkAccepted(t, blob, formats.Art64) })
}

func fuzzWritten(f *testing.F, format formats.Format, elements ...formats.Element) {
	for _, element := range elements {
		seed(f, func(v corpus.Vector) bool { return strings.HasPrefix(v.Name, "portable") }, func(v corpus.Vector) []byte {
			blob, _ := decode(f, v.Blob, formats.Auto).Append(nil, format, element)
			return blob
		})
	}
	f.Fuzz(func(t *testing.T, blob []byte) { checkAccepted(t, blob, format) })
}

func FuzzState(f *testing.F) {
	fuzzWritten(f, formats.ClickHouse, formats.UInt64, formats.Int32, formats.UInt8)
}

func FuzzDoris(f *testing.F) {
	for digits := range dorisOnlyRead {
		f.Add(corpus.Hex(digits))
	}
	fuzzWritten(f, formats.Doris, formats.UInt64)
}

// fuzzBuckets seeds a format that is only read with the vectors' sets.
func fuzzBuckets(f *testing.F, format formats.Format, write func([]corpus.Bucket) []byte) {
	seed(f, func(v corpus.Vector) bool { return strings.HasPrefix(v.Name, "portable") && len(v.Members) > 0 },
		func(v corpus.Vector) []byte {
			return write(corpus.Buckets(v.Members, strings.Contains(v.Name, "-opt")))
		})
	asMisread := corpus.Buckets(corpus.Set("0x100000007 0x200000007-0x200000030 0x10000000007"), true)
	f.Add(write([]corpus.Bucket{asMisread[2], asMisread[0], asMisread[1]}))
	f.Fuzz(func(t *testing.T, blob []byte) { checkAccepted(t, blob, format) })
}

func FuzzSwappedState(f *testing.F) { fuzzBuckets(f, formats.ClickHouseSwapped, corpus.SwappedState) }

func FuzzSwappedDoris(f *testing.F) { fuzzBuckets(f, formats.DorisSwapped, corpus.SwappedDoris) }

func FuzzCRoaring(f *testing.F) {
	fuzzBuckets(f, formats.CRoaring, func(buckets []corpus.Bucket) []byte { return corpus.CRoaring(buckets[0].Lows) })
}

// FuzzSpark builds a row from its two ends, where the containers meet, and a filler.
func FuzzSpark(f *testing.F) {
	for _, bucket := range sparkBuckets {
		f.Add([]byte{1}, []byte{0x80}, byte(0), bucket)
		f.Add([]byte{0xfe, 3}, []byte{}, byte(0x11), bucket)
	}
	var bitmap formats.Bitmap
	f.Fuzz(func(t *testing.T, start, end []byte, filler byte, bucket int64) {
		row := bytes.Repeat([]byte{filler}, 4096)
		copy(row, start)
		copy(row[max(0, len(row)-len(end)):], end)
		checkSparkRow(t, &bitmap, row, bucket)
	})
}

var hexPrefix = regexp.MustCompile(`^(0|\\\\?)x`)

// FuzzWrappers holds the vector base64 decoder to the standard library's, and
// runs the object stream's parser.
func FuzzWrappers(f *testing.F) {
	seed(f, func(v corpus.Vector) bool { return v.JavaStream }, raw)
	for _, input := range corpus.Inputs() {
		f.Add(input.Content)
	}
	for _, spelling := range corpus.Spellings {
		seed(f, func(v corpus.Vector) bool { return strings.Contains(v.Name, "/edges-32.") }, func(v corpus.Vector) []byte { return spelling.Spell(v.Blob) })
	}
	f.Fuzz(func(t *testing.T, blob []byte) {
		bitmap := checkAccepted(t, blob, formats.Auto)
		if bitmap == nil || bitmap.Wrappers()&(formats.Base64|formats.Hex) == 0 {
			return
		}
		text := strings.TrimSpace(strings.TrimRight(strings.TrimPrefix(string(blob), "\ufeff"), "\x00"))
		text = strings.Join(strings.Fields(text), "")
		readings := 0
		for _, decode := range []func() ([]byte, error){
			func() ([]byte, error) { return hex.DecodeString(hexPrefix.ReplaceAllString(text, "")) },
			func() ([]byte, error) {
				return base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(text, "=")))
			},
		} {
			if inner, err := decode(); err == nil && len(inner) > 0 {
				if plain := checkAccepted(t, inner, formats.Auto); plain != nil {
					readings++
					want, _ := plain.Digest(formats.UInt64)
					got, _ := bitmap.Digest(formats.UInt64)
					require.Equal(t, want, got)
				}
			}
		}
		require.Equal(t, 1, readings)
	})
}
