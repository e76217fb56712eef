package chsql

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStateLayout(t *testing.T) {
	const plain = "AggregateFunction(groupBitmap, Int8)"
	for name, want := range map[string]StateLayout{
		plain: {Element: "Int8"},
		"SimpleAggregateFunction(anyLast, " + plain + ")":                  {Element: "Int8"},
		"AggregateFunction(groupBitmap, Nullable(UInt32))":                 {Element: "UInt32", NullFlag: true},
		"AggregateFunction(groupBitmap, LowCardinality(Nullable(UInt32)))": {Element: "UInt32", NullFlag: true},
		"AggregateFunction(groupBitmapIf, UInt64, Nullable(UInt8))":        {Element: "UInt64"},
		"AggregateFunction(groupBitmapArray, Array(Nullable(UInt64)))":     {Element: "UInt64", NullFlag: true},
		"AggregateFunction(groupBitmapOr, " + plain + ")":                  {Element: "Int8"},
		"AggregateFunction(1, groupBitmapXorIf, " + plain + ", UInt8)":     {Element: "Int8", InitFlag: true},
	} {
		layout, known := ParseType(name).StateLayout()
		require.True(t, known, name)
		require.Equal(t, want, layout, name)
	}
	for _, name := range []string{
		"String", "Array(" + plain + ")", "AggregateFunction(sum, UInt64)", "AggregateFunction(groupBitmap)",
		"AggregateFunction(groupBitmapOrNull, UInt64)", "AggregateFunction(2, groupBitmapOr, " + plain + ")",
	} {
		_, known := ParseType(name).StateLayout()
		require.False(t, known, name)
	}
}
