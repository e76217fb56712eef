package formats_test

import (
	"bytes"
	"fmt"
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
		{"0002 0500000001000007 0000000000000000", formats.UInt64, "UInt32, not of UInt64"},
		{"0001 c800000000000000", formats.Int64, "Int8, not of Int64"},
		{"0002 01020304 00000000", formats.UInt32, "UInt16, not of UInt32"},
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
	require.ErrorContains(t, bitmap.DecodeAs(corpus.Hex("0001 0700000000000000"), formats.Auto, formats.UInt32), "UInt64, not of UInt32")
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
