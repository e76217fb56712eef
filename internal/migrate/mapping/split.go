package mapping

import (
	"errors"
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/source"
)

// This file says which tables can hold sets that are split by ID range.

// RangeColumn holds member >> N for all members of its row.
const RangeColumn = "range"

// AddRange puts the range last in the sorting key of a table from Design, and returns its columns.
func AddRange(t *clickhouse.Table, columns []chsql.Column) []chsql.Column {
	// The source's own column of that name is either refused, or kept by a --column.
	own, _ := chsql.FindColumn(columns, RangeColumn)
	t.Order = append(list.Filter(t.Order, func(key string) bool { return key != chsql.Name(own.Name) }), chsql.Name(RangeColumn))
	t.Clauses = t.KeyClauses()
	return append(list.Filter(columns, func(c chsql.Column) bool { return c.Name != own.Name }), chsql.Column{Name: RangeColumn, Type: chsql.ParseType("UInt64")})
}

// acceptSplit stops a split that would lose a value, or that the target would undo.
func acceptSplit(src *source.Source, target *clickhouse.Table, columns []chsql.Column) error {
	c, found := chsql.FindColumn(columns, RangeColumn)
	imported := list.Filter(columns, func(c chsql.Column) bool {
		return c.DefaultKind == "" || c.DefaultKind == "DEFAULT" && chsql.IndexOf(chsql.Names(slices.Concat(src.Columns, src.Derived)), c.Name) >= 0
	})
	counted := list.Filter(imported, Counts(target, columns))
	switch {
	case !found:
		return fmt.Errorf("--split-bits: %w. Give it a UInt64 column of that name, in its sorting key", chsql.NoColumn(target.String(), RangeColumn, columns))
	case !c.Type.IsInteger() || c.Type.Aggregate != "" || c.DefaultKind != "" && c.DefaultKind != "DEFAULT":
		return fmt.Errorf("--split-bits: %s must be a plain column of integers, such as UInt64, but is %s %s", chsql.Name(c.Name), c.Type, c.DefaultKind)
	case chsql.IndexOf(chsql.Names(src.Derived), RangeColumn) >= 0:
		return errors.New("--split-bits fills `range`, so --column cannot")
	case losesOwnRange(src):
		return errors.New("--split-bits fills `range`, so the source's own column of that name would be lost. " +
			`Keep it with --column NAME=range, or leave it out with --from "view(SELECT * EXCEPT range FROM ...)"`)
	case dependsOn(chsql.Commas(target.Partition), c.Name, columns):
		return fmt.Errorf("--split-bits: %s is in the partition key of %s. Each partition is published or fails by itself, "+
			"so a set could appear or be replaced only in part. Keep it in the sorting key alone", chsql.Name(c.Name), target)
	case target.MergesRows() && !slices.Contains(list.Map(target.Order, chsql.Word), c.Name):
		return fmt.Errorf("--split-bits: %s is not in the sorting key of %s, so %s would merge the pieces of a set. Add it to the key", chsql.Name(c.Name), target, target.Engine)
	case len(counted) > 0:
		return fmt.Errorf("--split-bits: each piece repeats its row's other columns, so %s would be counted once for each. "+
			"Put it in the sorting key as a plain column, or keep it in a table that is not split", chsql.Name(counted[0].Name))
	}
	return nil
}

func losesOwnRange(src *source.Source) bool {
	own, has := chsql.FindColumn(src.Columns, RangeColumn)
	for i := range src.Derived {
		has = has && !slices.Contains(src.Reads(src.Expression(i)), own.Name)
	}
	return has
}

// dependsOn reports whether an expression reads a column, itself or through the defaults of others.
func dependsOn(expression, name string, columns []chsql.Column) bool {
	return slices.ContainsFunc(chsql.Identifiers(expression), func(identifier string) bool {
		isIt := func(c chsql.Column) bool { return c.Name == identifier }
		at := slices.IndexFunc(columns, isIt)
		return identifier == name || at >= 0 && dependsOn(columns[at].Default, name, slices.DeleteFunc(slices.Clone(columns), isIt))
	})
}

// Counts returns the test for a table's columns in which a value that comes twice counts twice, as in a sum.
func Counts(t *clickhouse.Table, columns []chsql.Column) func(chsql.Column) bool {
	merging, _ := mergingOf(t, columns) // for an engine that we do not know, the types alone tell
	return func(c chsql.Column) bool {
		return !c.Type.IsBitmap() && (c.Type.Family == "AggregateFunction" || !ignoresRepeats[c.Type.Aggregate] || !ignoresRepeats[merging.Combined(c)])
	}
}
