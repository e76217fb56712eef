package source

import (
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// Part is rows that one query can read: those of some files with the same
// layout, or one row for each of some folders.
type Part struct {
	source  *Source
	layout  *Layout
	files   []*File
	folders []*Folder
}

// Parts sorts files by layout, and leaves out those that have no rows to read.
func (s *Source) Parts(files []*File) (parts []Part) {
	for _, layout := range s.layouts {
		if alike := list.Filter(files, func(f *File) bool { return f.layout == layout }); len(alike) > 0 {
			parts = append(parts, Part{s, layout, alike, slices.Compact(list.Map(alike, func(f *File) *Folder { return f.Folder }))})
		}
	}
	return parts
}

// FolderPart returns a row for each folder, in which only the folders' columns have values.
func (s *Source) FolderPart() Part {
	return Part{source: s, layout: &Layout{derived: s.layouts[0].derived}, folders: s.Folders}
}

// Folders returns the folders that the rows come from.
func (p Part) Folders() []*Folder { return p.folders }

// stored returns the ith of the source's columns, over what the layout reads. It is NULL if the files lack it.
func (p Part) stored(i int) Value {
	column := p.source.Columns[i]
	if folder := slices.Index(p.source.FolderNames, column.Name); folder >= 0 {
		return p.source.folderValue(p.folders, folder)
	} else if at := chsql.IndexOf(p.layout.names, column.Name); at >= 0 {
		return p.layout.values[at]
	}
	typ := column.Type.OrNull()
	return Value{SQL: "materialize(defaultValueOfTypeName(" + chsql.Quote(typ.String()) + "))", Type: typ}
}

// Lacks is true if the files have no column of that name.
func (p Part) Lacks(name string) bool {
	return chsql.IndexOf(p.layout.names, name) < 0 && !slices.Contains(p.source.FolderNames, name)
}

func complaintName(i int) string { return fmt.Sprint("__complaint", i) }

func derivedName(i int) string { return fmt.Sprint("__derived", i) }

// Column returns one of the source's columns, as Rows has it.
func (p Part) Column(name string) Value {
	i := slices.Index(chsql.Names(p.source.Columns), name)
	value := p.stored(i)
	if value.SQL = chsql.Name(name); value.Complaint != "" {
		value.Complaint = complaintName(i)
	}
	return value
}

// Derived returns the ith --column, as Rows has it.
func (p Part) Derived(i int) Value {
	expression := p.source.Expression(i)
	reads := p.source.Reads(expression)
	value := Value{SQL: derivedName(i), Type: p.layout.derived[i], Rules: exact.Rules{Zone: p.source.options.Zone}}
	if p.source.Renames(i) {
		return p.Column(reads[0])
	}
	if faulty := list.Filter(list.Map(reads, p.Column), func(v Value) bool { return v.Complaint != "" && !v.isClamped }); len(faulty) > 0 {
		value.Complaint = exact.FirstComplaint(list.Map(faulty, func(v Value) string { return v.Complaint })...)
	}
	return value
}

// Renames reports whether the ith --column is just the name of a column.
func (s *Source) Renames(i int) bool {
	_, found := chsql.FindColumn(s.Columns, chsql.Word(s.Expression(i)))
	return found && len(s.Reads(s.Expression(i))) == 1
}

// Rows returns a subquery of the rows that meet a condition. It has the source's
// columns by name, __file, the folder's number in __folder, each --column, and
// last any more expressions over those.
func (p Part) Rows(condition string, more ...string) string {
	s := p.source
	mentioned := chsql.And(append(list.Map(s.options.Derived, func(d Derivation) string { return chsql.Enclose(d.Expression) }), s.RowCondition)...)
	values := make([]Value, len(s.Columns))
	selected := []string{"__file", "__folder"}
	for i := range values {
		if values[i] = p.stored(i); values[i].Complaint != "" {
			selected = append(selected, values[i].Complaint+" AS "+complaintName(i))
		}
	}
	selected = append(selected, named(chsql.Names(s.Columns), values, mentioned)...)

	rows := fmt.Sprintf("(SELECT %s FROM %s)", chsql.Commas(selected), p.numbered())
	if condition == "" && len(s.options.Derived)+len(more) == 0 {
		return rows
	}
	with, derived := "", []string{"*"}
	var aliases []string
	for i, d := range s.options.Derived {
		derived = append(derived, chsql.Enclose(d.Expression)+" AS "+derivedName(i))
		// --where may use a new name too.
		if _, hides := chsql.FindColumn(s.Columns, d.Name); !hides && slices.Contains(chsql.Identifiers(s.RowCondition), d.Name) {
			aliases = append(aliases, chsql.Enclose(d.Expression)+" AS "+chsql.Name(d.Name))
			with = "WITH " + chsql.Commas(aliases) + " "
		}
	}
	return fmt.Sprintf("(%sSELECT %s FROM %s%s)", with, chsql.Commas(append(derived, more...)), rows, chsql.Where(condition))
}

// numbered is what the layout reads, with __folder.
func (p Part) numbered() string {
	if p.files == nil {
		return numberRows(p.folders)
	}
	paths, folders := list.Map(p.files, func(f *File) string { return f.Path }), list.Map(p.files, func(f *File) *Folder { return f.Folder })
	return fmt.Sprintf("(SELECT *, CAST(transform(__file, [%s], %s, 0), 'UInt32') AS __folder FROM %s)", chsql.QuoteAll(paths), numbersOf(folders), p.layout.read(paths))
}
