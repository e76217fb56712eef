package hive

import (
	"strconv"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
)

// Hive's names for the scalar types that ClickHouse can write for it, but for Decimal.
var typeNames = map[string]string{
	"Bool": "BOOLEAN", "Int8": "TINYINT", "Int16": "SMALLINT", "Int32": "INT", "Int64": "BIGINT",
	"Float32": "FLOAT", "Float64": "DOUBLE", "String": "STRING", "Date32": "DATE", "DateTime64": "TIMESTAMP",
}

// Hive has no unsigned types, so each goes into the next wider signed one.
var substitutes = map[string]string{
	"UInt8": "Int16", "UInt16": "Int32", "UInt32": "Int64", "UInt64": "Decimal(20, 0)", "Date": "Date32",
	"DateTime": "DateTime64(3, 'UTC')", "DateTime64": "DateTime64(6, 'UTC')", // Spark stops at microseconds
}

var writtenAsText = lazy.Regexp(`^(FixedString|Enum\d*|UUID|IPv[46]|U?Int(128|256))$`)

const maxDecimalDigits = 38

// FileType returns the type that a column must have in a file for Hive and Spark
// to read it, if there is one. It depends on the column's type alone, so that all
// exports of a table fit one declaration.
func FileType(t chsql.Type) (written chsql.Type, ok bool) {
	written = t.WithLeaves(func(leaf chsql.Type) chsql.Type {
		changed := leaf.NotNull()
		if substitute, found := substitutes[leaf.Family]; found {
			changed = chsql.ParseType(substitute)
		} else if writtenAsText().MatchString(leaf.Family) {
			changed = chsql.ParseType("String")
		}
		if leaf.Nullable {
			return changed.OrNull()
		}
		return changed
	})
	return written, !holds(written, isForeign)
}

// isForeign looks at a type, and not into its elements.
func isForeign(t chsql.Type) bool {
	switch t.Family {
	case "Array":
		return false
	case "Map":
		return t.Elements[0].IsNested()
	case "Decimal":
		digits, _ := strconv.Atoi(t.Params[0])
		return digits > maxDecimalDigits
	}
	return typeNames[t.Family] == ""
}

// holds reports whether a type, or one inside it, is of some kind.
func holds(t chsql.Type, kind func(chsql.Type) bool) bool {
	for _, element := range t.Elements {
		if holds(element, kind) {
			return true
		}
	}
	return kind(t)
}

// typeName returns Hive's name for a type that FileType returned.
func typeName(t chsql.Type) string {
	switch {
	case t.IsNested():
		return strings.ToUpper(t.Family) + "<" + strings.Join(list.Map(t.Elements, typeName), ",") + ">"
	case t.Family == "Decimal":
		return "DECIMAL(" + strings.Join(t.Params, ",") + ")"
	}
	return typeNames[t.Family]
}
