package mapping

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
)

// Merging is what a table's engine does to rows that share a key.
type Merging struct {
	// Unites is true if they become one row with all their members. KeepsOne is
	// true if only one row's members stay. With neither, rows never merge.
	Unites, KeepsOne bool
	// Drops is the condition for rows that merges remove even if their key is unique, or "".
	Drops string

	table    *clickhouse.Table
	combined map[string]string // by column, the aggregate function that merges its values
}

// mergingOf accepts only the engines and arguments that our tests have proved.
func mergingOf(t *clickhouse.Table, columns []chsql.Column) (Merging, error) {
	m, args := Merging{table: t, combined: map[string]string{}}, t.OwnArgs()
	isMergeTree := strings.HasSuffix(t.Engine, "MergeTree") && !strings.HasPrefix(t.Engine, "Shared")
	switch family := t.Family(); {
	case !isMergeTree:
		return m, fmt.Errorf("%s has the engine %s; import needs one of the MergeTree family, replicated or not, or Distributed over one", t.Stored, t.Engine)
	case family == "" && len(args) == 0:
	case family == "Aggregating" && len(args) == 0:
		m.combine(columns, nil)
	case (family == "Summing" || family == "Coalescing") && len(args) <= 1:
		if i := slices.IndexFunc(columns, func(c chsql.Column) bool { return summedMap().MatchString(c.Name) }); i >= 0 && family == "Summing" {
			return m, fmt.Errorf("%s would sum the nested column %s and drop its zeros, which we cannot verify", t.Engine, chsql.Name(columns[i].Name))
		}
		m.combine(columns, list.Map(chsql.Expressions(strings.Join(args, "")), chsql.Word))
	case family == "Replacing" && len(args) <= 2:
		if m.KeepsOne = true; len(args) == 2 {
			m.Drops = args[1] + " = 1"
		}
	case family == "Collapsing" && len(args) == 1, family == "VersionedCollapsing" && len(args) == 2:
		m.KeepsOne, m.Drops = true, args[0]+" != 1"
	default:
		return m, fmt.Errorf("%s has the engine %s with %d arguments, whose merges we cannot vouch for", t.Stored, t.Engine, len(args))
	}
	return m, nil
}

var summedMap = lazy.Regexp(`Map\.`)

// combine follows defineColumns in ClickHouse's SummingSortedAlgorithm.cpp. If
// the engine lists columns, all others keep the value of one row.
func (m *Merging) combine(columns []chsql.Column, listed []string) {
	t := m.table
	inPartitionKey := chsql.Identifiers(chsql.Commas(t.Partition))
	var zero []string
	m.Unites = true
	for _, c := range list.Filter(columns, chsql.Column.IsStored) {
		switch {
		case slices.Contains(list.Map(t.Order, chsql.Word), c.Name) || slices.Contains(inPartitionKey, c.Name):
		case len(listed) > 0 && !slices.Contains(listed, c.Name):
			m.Unites = m.Unites && !c.Type.IsBitmap()
		case c.Type.Family == "AggregateFunction" && c.Type.Aggregate == "":
			m.combined[c.Name] = "state"
		case c.Type.Aggregate != "":
			// A SimpleAggregateFunction of bitmaps can only be any or anyLast.
			m.combined[c.Name], m.Unites = c.Type.Aggregate, m.Unites && !c.Type.IsBitmap()
		case t.Family() == "Summing" && c.Type.IsNumber() && !c.Type.Nullable:
			m.combined[c.Name], zero = "sum", append(zero, chsql.Name(c.Name)+" = 0")
		}
	}
	// Summing drops a row whose sums are all zero, unless it also merges a state.
	if m.KeepsOne = !m.Unites; !slices.Contains(slices.Collect(maps.Values(m.combined)), "state") {
		m.Drops = chsql.And(zero...)
	}
}

// Combined returns the aggregate function by which merges combine a column's
// values, or "state" for an AggregateFunction, or "" if they keep one value.
func (m Merging) Combined(c chsql.Column) string { return m.combined[c.Name] }

var ignoresRepeats = list.Set([]string{"", "any", "any_respect_nulls", "anyLast", "anyLast_respect_nulls", "min", "max", "groupBitOr", "groupBitAnd", "groupUniqArrayArray", "minMap", "maxMap"})

// These key functions give each day a value of its own, and the others each value.
var (
	keepsDays   = lazy.Regexp(`^(toYYYYMMDD|toDate|toDate32)$`)
	keepsValues = lazy.Regexp(`^(toString|assumeNotNull|cityHash64|sipHash64|intHash64)$`)
)

// KeepsApart reports whether rows with different values in a column never become one.
func (m Merging) KeepsApart(c chsql.Column) bool {
	return !m.Unites || slices.ContainsFunc(slices.Concat(m.table.Partition, m.table.Order), func(element string) bool {
		for {
			call, rest, err := chsql.CutCall(element)
			if err != nil || rest != "" || len(call.Args) != 1 || !keepsValues().MatchString(call.Name) && (!keepsDays().MatchString(call.Name) || c.Type.IsTime()) {
				return chsql.Word(element) == c.Name
			}
			element = call.Args[0]
		}
	})
}
