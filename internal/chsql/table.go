package chsql

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/list"
)

// TableName names a table. An empty database is the connection's own.
type TableName struct{ Database, Table string }

// ParseTableName reads [DATABASE.]TABLE. A part needs backticks only if it holds a dot.
func ParseTableName(text string) (TableName, error) {
	var parts []string
	for rest, more := text, true; more; {
		part, after, quoted := CutQuoted(rest)
		if quoted && rest[0] != '\'' && (after == "" || after[0] == '.') {
			rest, more = strings.CutPrefix(after, ".")
		} else {
			part, rest, more = strings.Cut(rest, ".")
		}
		parts = append(parts, part)
	}
	if len(parts) > 2 || slices.Contains(parts, "") || strings.Contains(text, "://") || IsCall(text) {
		return TableName{}, errors.New("expected DATABASE.TABLE, with backticks round a name that holds a dot or a bracket")
	}
	if len(parts) == 1 {
		return TableName{Table: parts[0]}, nil
	}
	return TableName{parts[0], parts[1]}, nil
}

func (t TableName) String() string { return t.Database + "." + t.Table }

// SQL returns the name, quoted.
func (t TableName) SQL() string { return Name(t.Database) + "." + Name(t.Table) }

// Is returns the condition for the table's rows in a system table.
func (t TableName) Is(tableColumn string) string {
	return fmt.Sprintf("database = %s AND %s = %s", Quote(t.Database), tableColumn, Quote(t.Table))
}

// Column is a column as DESCRIBE gives it.
type Column struct {
	Name        string
	Type        Type
	DefaultKind string // DEFAULT, MATERIALIZED, ALIAS, EPHEMERAL or ""
	Default     string
	TTL         string
}

// IsStored reports whether the column's values are in the table's parts.
func (c Column) IsStored() bool { return c.DefaultKind != "ALIAS" && c.DefaultKind != "EPHEMERAL" }

// Names returns the columns' names.
func Names(columns []Column) []string {
	return list.Map(columns, func(c Column) string { return c.Name })
}

// Structure lists columns as a table's definition does.
func Structure(columns []Column) string {
	return Commas(list.Map(columns, func(c Column) string { return Name(c.Name) + " " + c.Type.String() }))
}

// IndexOf finds a name, or else the only one that differs from it in letter
// case, which Hive ignores. It returns -1 if there is neither.
func IndexOf(names []string, wanted string) int {
	if i := slices.Index(names, wanted); i >= 0 {
		return i
	}
	alike := func(name string) bool { return strings.EqualFold(name, wanted) }
	if len(list.Filter(names, alike)) != 1 {
		return -1
	}
	return slices.IndexFunc(names, alike)
}

// FindColumn finds a column as IndexOf finds a name.
func FindColumn(columns []Column, wanted string) (Column, bool) {
	if i := IndexOf(Names(columns), wanted); i >= 0 {
		return columns[i], true
	}
	return Column{}, false
}

// NoColumn is the error for a name that is not among an owner's columns.
func NoColumn(owner, wanted string, columns []Column) error {
	return fmt.Errorf("%s has no column %s; it has %s", owner, Name(wanted), NameAll(Names(columns)))
}
