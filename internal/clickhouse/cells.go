package clickhouse

import (
	"strconv"
	"strings"
)

// Number reads a cell that the query made a UInt64.
func Number(cell string) uint64 {
	value, _ := strconv.ParseUint(cell, 10, 64)
	return value
}

// NullableCell is the SQL for a cell that TextOrNull reads.
func NullableCell(value string) string {
	return "CAST(ifNull('=' || toString(" + value + "), ''), 'String')"
}

// TextOrNull reads a NullableCell.
func TextOrNull(cell string) *string {
	if text, present := strings.CutPrefix(cell, "="); present {
		return &text
	}
	return nil
}

// CellOf returns the NullableCell of a text.
func CellOf(text *string) string {
	if text == nil {
		return ""
	}
	return "=" + *text
}
