package model

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The columns that a warehouse or a target may have.
const (
	dayColumn    = "dt"
	appColumn    = "app"
	hourColumn   = "hour"
	tagColumn    = "tag"
	numberColumn = "n"
	timeColumn   = "seen" // held as Unix seconds
	addedColumn  = "os"   // older files lack it
	bitmapColumn = "users"
)

// value is a cell as text. The zero value is NULL, as is a cell that a row lacks.
type value struct {
	text  string
	valid bool
}

func text(s string) value { return value{s, true} }

func (v value) String() string {
	if !v.valid {
		return "NULL"
	}
	return strconv.Quote(v.text)
}

func (v value) literal() string {
	if !v.valid {
		return "NULL"
	}
	return quote(v.text)
}

type cells map[string]value

// of spells the named cells, as a key to group by.
func (c cells) of(columns []string) string {
	var parts []string
	for _, column := range columns {
		parts = append(parts, column+"="+c[column].String())
	}
	return strings.Join(parts, " ")
}

func (c cells) literal(column string) string {
	if column == timeColumn && c[column].valid {
		return "toDateTime(" + c[column].text + ")"
	}
	return c[column].literal()
}

type row struct {
	id      int // which row of the source this is; 0 if it was read from the target
	cells   cells
	members []uint64 // ascending

	shard, replica int // where it was read
}

func (r row) String() string {
	return fmt.Sprint(r.cells.of(sortedKeys(r.cells)), " ", r.members)
}

// spell gives equal text for equal rows in any order.
func spell(rows []row) string {
	var lines []string
	for _, r := range rows {
		lines = append(lines, "    "+r.String()+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// without returns the rows that are left when each of others cancels one like it.
func without(rows, others []row) []row {
	left := slices.Clone(rows)
	for _, other := range others {
		if at := slices.IndexFunc(left, func(r row) bool { return r.String() == other.String() }); at >= 0 {
			left = slices.Delete(left, at, at+1)
		}
	}
	return left
}

func union(a, b []uint64) []uint64 {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func groupBy[T any](items []T, key func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, item := range items {
		groups[key(item)] = append(groups[key(item)], item)
	}
	return groups
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// sortedKeys lists each key that any of the maps has.
func sortedKeys[M ~map[string]V, V any](all ...M) []string {
	var keys []string
	for _, m := range all {
		keys = slices.AppendSeq(keys, maps.Keys(m))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
