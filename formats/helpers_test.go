package formats_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

var writable = []formats.Format{formats.Portable64, formats.Legacy64, formats.Roaring32, formats.Art64, formats.ClickHouse, formats.Doris, formats.StarRocks}

func decode(t testing.TB, blob []byte, format formats.Format) *formats.Bitmap {
	t.Helper()
	bitmap := new(formats.Bitmap)
	require.NoError(t, bitmap.Decode(blob, format))
	return bitmap
}

func refusal(t *testing.T, blob []byte, format formats.Format) string {
	t.Helper()
	var bitmap formats.Bitmap
	err := bitmap.Decode(blob, format)
	require.ErrorIs(t, err, formats.ErrInvalid)
	require.Zero(t, bitmap.Cardinality())
	require.NotContains(t, err.Error(), "\n")
	return err.Error()
}

func parse(t testing.TB, name string) formats.Format {
	format, err := formats.ParseFormat(name)
	require.NoError(t, err)
	return format
}

func requireMembers(t testing.TB, want []uint64, bitmap *formats.Bitmap, context ...any) {
	t.Helper()
	requireSame(t, want, slices.Collect(bitmap.Members()), context...)
	require.EqualValues(t, len(want), bitmap.Cardinality(), context...)
}

// requireSame spares large equal sets the cost of reflection.
func requireSame(t testing.TB, want, got []uint64, context ...any) {
	t.Helper()
	if !slices.Equal(want, got) {
		require.Equal(t, want, got, context...)
	}
}

func oracleMembers(t testing.TB, blob []byte, format formats.Format, element formats.Element) []uint64 {
	t.Helper()
	buckets, err := corpus.ReadWritten(blob, format.String(), element.Bits()/8)
	require.NoError(t, err)
	return corpus.Members(buckets)
}

// looksSwapped reports whether detection must refuse a UInt64 state of these members.
func looksSwapped(members []uint64) bool { return len(members) > 32 && corpus.LookSwapped(members) }
