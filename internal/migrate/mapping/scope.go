package mapping

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/exact"
	"github.com/chroaring/chroaring/internal/migrate/source"
)

// Scope is the rows of the target that a command names: those with the values
// of the source's folders, which also meet --where. Nothing else is ever dropped.
type Scope struct {
	// Condition holds for all of them. If there is a Gap, it may hold for others too.
	Condition string
	// Gap says why the target's columns cannot express the scope, or is "".
	Gap string
	// IsWide is true if Condition leaves out a folder name, or --where.
	IsWide bool
}

// MixesFolders is true if the target has no column for one of the source's folder names.
func (m *Mapping) MixesFolders() bool { return len(m.unkeptFolders()) > 0 }

func (m *Mapping) unkeptFolders() []string {
	return list.Filter(m.Source.FolderNames, func(name string) bool {
		return !m.Source.IsAboveTable(name) && !slices.ContainsFunc(m.slot, func(p Pair) bool { return p.reads[0] == name })
	})
}

// Scope returns the scope of some folders. ambiguous is what the RowQuery found.
func (m *Mapping) Scope(folders []*source.Folder, ambiguous bool) Scope {
	var conditions, gaps []string
	for _, p := range m.slot {
		conditions = append(conditions, among(p.Name(), list.Map(folders, func(f *source.Folder) *string { return m.placed[f].stored[p.To.Name] })))
	}
	if len(m.slot) > 1 {
		conditions = append(conditions, slotOf(list.Map(m.slot, Pair.Name))+" IN ("+chsql.QuoteAll(list.Map(folders, func(f *source.Folder) string { return m.placed[f].Slot }))+")")
	}
	// A fixed value in the key, such as the name of a feed, says whose rows these are, as a folder does.
	inKey := chsql.Identifiers(chsql.Commas(slices.Concat(m.Target.Partition, m.Target.Order)))
	for _, p := range m.Plain {
		if stored, known := m.placed[folders[0]].stored[p.To.Name]; known && p.isFixed && slices.Contains(inKey, p.To.Name) {
			conditions = append(conditions, among(p.Name(), []*string{stored}))
		}
	}
	for _, name := range m.unkeptFolders() {
		gaps = append(gaps, "the target has no column that keeps the folder "+chsql.Name(name))
	}
	bindings, lacking := m.bindings()
	switch {
	case lacking != "":
		gaps = append(gaps, "--where uses "+chsql.Name(lacking)+", which the target does not keep as it is")
	case ambiguous:
		gaps = append(gaps, "--where tells values apart that the target stores alike, such as NULL and the type's default")
	default:
		conditions = append(conditions, m.bind(bindings, func(b binding) string { return m.readBack(b, b.pair.Name(), folders) }))
	}
	isWide := len(gaps) > 0
	for _, p := range slices.Concat(m.slot, list.Map(bindings, func(b binding) Pair { return b.pair })) {
		if !m.Merging.KeepsApart(p.To) {
			gaps = append(gaps, p.Name()+" is not in the target's key, so merges mix its values")
		}
	}
	return Scope{chsql.And(conditions...), strings.Join(gaps[:min(1, len(gaps))], ""), isWide}
}

// binding is a name in --where, and the target's column that has its values.
type binding struct {
	name   string
	column chsql.Column // the source's
	pair   Pair
}

// bindings returns the names in --where, or else one that the target lacks.
func (m *Mapping) bindings() (bindings []binding, lacking string) {
	src := m.Source
	for _, name := range slices.Compact(slices.Sorted(slices.Values(chsql.Identifiers(src.RowCondition)))) {
		column, found := chsql.FindColumn(src.Columns, name)
		pairs, has := m.Plain, func(p Pair) bool { return p.copies && p.reads[0] == column.Name }
		if derived := slices.Index(chsql.Names(src.Derived), name); !found && derived >= 0 {
			column, has = src.Derived[derived], func(p Pair) bool { return p.derived == derived }
		} else if !found {
			continue
		} else if slices.Contains(src.FolderNames, column.Name) {
			pairs, has = m.slot, func(p Pair) bool { return p.reads[0] == column.Name }
		}
		at := slices.IndexFunc(pairs, has)
		if at < 0 || m.Merging.Combined(pairs[at].To) != "" {
			return nil, name
		}
		bindings = append(bindings, binding{name, column, pairs[at]})
	}
	return bindings, ""
}

// bind is --where, with other values for its names. A lambda does that without a subquery, which a mutation could not take.
func (m *Mapping) bind(bindings []binding, value func(binding) string) string {
	condition := m.Source.RowCondition
	if condition == "" {
		return ""
	} else if len(bindings) == 0 {
		return holds(condition)
	}
	return fmt.Sprintf("arrayExists((%s) -> %s, %s)", chsql.NameAll(list.Map(bindings, func(b binding) string { return b.name })), holds(condition),
		chsql.Commas(list.Map(bindings, func(b binding) string { return "[" + value(b) + "]" })))
}

func holds(condition string) string { return "ifNull(" + condition + ", 0) != 0" }

var compactDay = lazy.Regexp(`'\d{6,8}[%']`)

// readBack is the SQL for the source's value, from the one that the target stores.
func (m *Mapping) readBack(b binding, stored string, folders []*source.Folder) string {
	from, to := b.pair.To.Type, b.column.Type
	if at := slices.Index(m.Source.FolderNames, b.column.Name); at >= 0 {
		return fmt.Sprintf("nullIf(transform(%s, [%s], [%s], ''), '%s')", clickhouse.NullableCell(stored),
			chsql.QuoteAll(list.Map(folders, func(f *source.Folder) string { return clickhouse.CellOf(m.placed[f].stored[b.pair.To.Name]) })),
			chsql.Commas(list.Map(folders, func(f *source.Folder) string {
				return "ifNull(" + chsql.QuoteOrNull(f.Values[at]) + ", '" + hive.DefaultPartition + "')"
			})), hive.DefaultPartition)
	}
	// Whether the source spells its days as --where does is for the RowQuery to check.
	if from.IsDay() && (to.IsInteger() || to.IsText() && compactDay().MatchString(m.Source.RowCondition)) {
		return chsql.Cast("toYYYYMMDD("+stored+")", to.OrNull().String())
	}
	return exact.Rules{}.Convert(stored, from, to.OrNull()).Value
}

// RowQuery reads the rows of some files whether or not they meet --where. It gives
// each file's path and rows, and the number of those for which --where would say
// otherwise once they are stored. It is "" if neither is needed.
func (m *Mapping) RowQuery(files []*source.File) string {
	bindings, _ := m.bindings()
	bindings = list.Filter(bindings, func(b binding) bool { return !slices.Contains(m.Source.FolderNames, b.column.Name) })
	mayDiffer := slices.ContainsFunc(bindings, func(b binding) bool {
		return b.column.Type.Base != b.pair.To.Type.Base || b.column.Type.Nullable && !b.pair.To.Type.Nullable
	})
	if m.Source.RowCondition == "" || !m.Source.IsFiles() && !mayDiffer {
		return ""
	}
	return strings.Join(list.Map(m.Source.Parts(files), func(part source.Part) string {
		var storable, misspelt []string
		afterStoring := m.bind(bindings, func(b binding) string {
			value := b.pair.valueIn(part)
			converted := value.Rules.Convert(value.SQL, value.Type, b.pair.To.Type)
			back := m.readBack(b, converted.Value, nil)
			if storable = append(storable, converted.Holds); value.Type.IsText() {
				misspelt = append(misspelt, fmt.Sprintf("ifNull(%s != '' AND toString(%s) != %[1]s, 0)", value.SQL, back))
			}
			return back
		})
		differs := strings.Join(append(misspelt, fmt.Sprintf("(%s) != (%s)", holds(m.Source.RowCondition), afterStoring)), " OR ")
		return fmt.Sprintf("SELECT CAST(__file, 'String'), count(), countIf(__differs) FROM %s GROUP BY __file", part.Rows("", chsql.And(append(storable, differs)...)+" AS __differs"))
	}), " UNION ALL ")
}
