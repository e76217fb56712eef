package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// rawName keeps a stored column apart from the aliases that later take its name.
func rawName(i int) string { return fmt.Sprint("__raw", i) }

const listColumns = "list Hive's columns after the format, as in file('...', FORMAT, 'tag String, users String')"

// positionalNames returns the columns of files that name none: those that --from
// declares, or else the target's.
func (s *Source) positionalNames(declared []chsql.Column) ([]chsql.Column, error) {
	if len(declared) > 0 {
		return declared, nil
	}
	columns := list.Filter(s.options.Target, func(c chsql.Column) bool {
		isDerived := slices.ContainsFunc(s.options.Derived, func(d Derivation) bool { return strings.EqualFold(d.Name, c.Name) })
		return (c.DefaultKind == "" || chsql.IndexOf(s.options.Bitmaps, c.Name) >= 0) && chsql.IndexOf(s.FolderNames, c.Name) < 0 && !isDerived
	})
	switch {
	case len(columns) == 0:
		return nil, errors.New("the files name no columns; " + listColumns)
	case couldSwap(columns):
		return nil, errors.New("the files name no columns, and the target's could be taken for each other; " + listColumns)
	}
	if note := "The files name no columns, so they are read in the target's order: " + chsql.NameAll(chsql.Names(columns)); !slices.Contains(s.Notes, note) {
		s.Notes = append(s.Notes, note)
	}
	return columns, nil
}

// couldSwap reports whether two columns would take each other's values without an error.
func couldSwap(columns []chsql.Column) bool {
	kinds := list.Map(columns, func(c chsql.Column) string {
		switch {
		case c.Type.IsBitmap():
			return "bitmap"
		case c.Type.IsInteger():
			return "integer"
		}
		return c.Type.Base
	})
	return len(list.Set(kinds)) < len(columns)
}

// add gives a layout a column, in the type that --from declares for it, if any.
// A folder's value hides a column of the same name, as in Hive.
func (s *Source) add(layout *Layout, name string, value Value, declared []chsql.Column) {
	if chsql.IndexOf(s.FolderNames, name) >= 0 {
		return
	}
	column, isDeclared := chsql.FindColumn(declared, name)
	value.Rules.Zone = s.options.zoneOf(name, column.Type)
	if isDeclared && !column.Type.IsBitmap() {
		_, typ := exact.InZone("", column.Type.OrNull(), value.Rules.Zone, false)
		value.Rules.Loose = value.Rules.Field
		converted := value.Rules.Convert(value.SQL, value.Type, typ)
		complaint := converted.Complaint(value.SQL, chsql.Name(name)+" holds ", ", which is not a value of its declared type "+column.Type.String())
		if value.Complaint != "" {
			complaint = exact.FirstComplaint(value.Complaint, complaint)
		}
		value = Value{SQL: converted.Value, Type: typ, Rules: exact.Rules{Zone: value.Rules.Zone}, Complaint: complaint, isClamped: value.isClamped}
		if converted.Holds != "" && typ.Nullable {
			value.SQL = fmt.Sprintf("if(%s, %s, NULL)", converted.Holds, converted.Value) // what --where would see in Hive
		}
	}
	layout.names, layout.values = append(layout.names, name), append(layout.values, value)
}

// uniteColumns returns the columns of several layouts, in types that hold the values of all.
func uniteColumns(layouts []*Layout) (columns []chsql.Column) {
	for _, layout := range layouts {
		for i, name := range layout.names {
			at := chsql.IndexOf(chsql.Names(columns), name)
			if at < 0 || columns[at].Name != name && slices.Contains(layout.names, columns[at].Name) {
				columns = append(columns, chsql.Column{Name: name, Type: layout.values[i].Type})
			} else {
				columns[at].Type = wider(columns[at].Type, layout.values[i].Type)
			}
		}
	}
	for i, c := range columns {
		if slices.ContainsFunc(layouts, func(l *Layout) bool { return chsql.IndexOf(l.names, c.Name) < 0 }) {
			columns[i].Type = c.Type.OrNull()
		}
	}
	return columns
}

var smallInteger = lazy.Regexp(`^(U?Int(8|16|32)|Int64)$`)

// wider need not be perfect, since each value is checked when it is converted.
func wider(a, b chsql.Type) chsql.Type {
	base := "String"
	switch {
	case a.String() == b.String():
		return a
	case a.Base == b.Base || b.Family == "Nothing":
		base = a.Base
	case a.Family == "Nothing":
		base = b.Base
	case a.Family == "Tuple" && b.Family == "Tuple" && len(a.Elements) < len(b.Elements):
		return wider(b, a)
	case a.IsNested() && a.Family == b.Family:
		return a.Rebuilt(func(i int) chsql.Type {
			return wider(a.Elements[i], slices.Concat(b.Elements, a.Elements[len(b.Elements):])[i])
		})
	case smallInteger().MatchString(a.Base) && smallInteger().MatchString(b.Base):
		base = "Int64"
	case a.IsNumber() && b.IsNumber() && (a.IsFloat() || b.IsFloat()):
		base = "Float64"
	case a.IsNumber() && b.IsNumber():
		base = fmt.Sprintf("Decimal(38, %d)", max(scaleOf(a), scaleOf(b)))
	case a.IsDay() && b.IsDay():
		base = "Date32"
	case (a.IsDay() || a.IsTime()) && b.IsTime() && scaleOf(b) >= scaleOf(a):
		base = b.Base
	case a.IsTime() && (b.IsDay() || b.IsTime()):
		base = a.Base
	}
	if typ := chsql.ParseType(base); !a.Nullable && !b.Nullable {
		return typ
	}
	return chsql.ParseType(base).OrNull()
}

func scaleOf(t chsql.Type) uint64 {
	switch t.Family {
	case "Decimal":
		return clickhouse.Number(t.Params[1])
	case "DateTime64":
		return clickhouse.Number(t.Params[0])
	}
	return 0
}
