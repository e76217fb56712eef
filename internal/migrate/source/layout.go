package source

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// findLayouts gives each file that has bytes a layout, or a fault.
func (s *Source) findLayouts(ctx context.Context, files []*File) (err error) {
	if files = list.Filter(files, func(f *File) bool { return f.Bytes > 0 }); len(files) == 0 {
		return nil
	}
	p := prober{session: s.session, set: s.listing.set, blobs: s.options.blobColumns()}
	if p.declared, err = s.declaredColumns(ctx); err != nil {
		return err
	}
	schemas, err := p.schemas(ctx, files, pathsOf(s.listing.files))
	if err != nil {
		return err
	}
	// A file with no rows, or no line, says nothing that matters about the columns.
	readable := list.Filter(files, func(f *File) bool { return f.Fault == "" && schemas[f].format != "" })
	for _, alike := range list.GroupBy(readable, func(f *File) string { return schemas[f].key() }) {
		found := schemas[alike[0]]
		if found.format == orc {
			if err := p.countORC(ctx, alike, found.columns); err != nil {
				return err
			}
		}
		layout, err := s.layoutOf(found, list.Map(alike, func(f *File) textSchema { return schemas[f].text }), p.declared)
		if err == nil {
			s.layouts = append(s.layouts, layout)
		}
		for _, file := range alike {
			if file.layout = layout; err != nil && (!file.counted || file.rows > 0) {
				file.Fault = fmt.Sprintf("%s: %v", file.Path, err)
			}
		}
	}
	s.faultMissingBitmaps(files, p.blobs)
	return nil
}

func (s *Source) declaredColumns(ctx context.Context) ([]chsql.Column, error) {
	if s.listing.set.Structure == "" {
		return nil, nil
	}
	declared, err := s.session.Describe(ctx, "null("+chsql.Quote(s.listing.set.Structure)+")")
	return list.Filter(declared, func(c chsql.Column) bool { return chsql.IndexOf(s.FolderNames, c.Name) < 0 }), err
}

// faultMissingBitmaps refuses files that lack a bitmap column which is declared, or which others have.
// Any other column may be NULL there, but this one would load as empty sets.
func (s *Source) faultMissingBitmaps(files []*File, blobs []string) {
	for _, name := range blobs {
		isKnown := slices.ContainsFunc(s.layouts, func(l *Layout) bool { return chsql.IndexOf(l.names, name) >= 0 })
		for _, file := range files {
			if file.layout == nil || file.counted && file.rows == 0 {
				continue
			}
			stored := list.Filter(file.layout.names, func(n string) bool { return !slices.Contains(file.layout.absent, n) })
			if isKnown && chsql.IndexOf(stored, name) < 0 {
				file.Fault = fmt.Sprintf("%s has no column %s; it has %s", file.Path, chsql.Name(name), chsql.NameAll(stored))
			}
		}
	}
}

// dayOf reads a number of days since 1970. One outside Date32's range becomes its first or last day.
func dayOf(days, name string) Value {
	const first, last = -25567, 120529
	return Value{
		SQL: fmt.Sprintf("addDays(toDate32('1970-01-01'), if(%s < %d, %[2]d, if(%[1]s > %[3]d, %[3]d, %[1]s)))", days, first, last), Type: chsql.ParseType("Nullable(Date32)"),
		Complaint: fmt.Sprintf("if(ifNull(%s, 0) BETWEEN %d AND %d, '', %s)", days, first, last, chsql.Quote(fmt.Sprintf(
			`%s holds a day before 1900 or after 2299, such as 9999-12-31, which ClickHouse cannot store. Say what to store, as in --column "%s=if(toInt32(%[3]s) BETWEEN -25566 AND 120528, %[3]s, NULL)"`,
			chsql.Name(name), name, chsql.ShortName(name)))),
		isClamped: true,
	}
}

// Hive 1 names ORC's columns _col0 and on.
var placeholderName = lazy.Regexp(`^(_col|_?c)\d+$`)

func (s *Source) layoutOf(found schema, texts []textSchema, declared []chsql.Column) (*Layout, error) {
	if textFormat().MatchString(found.format) {
		return s.textLayout(texts, declared)
	}
	names := chsql.Names(found.columns)
	if slices.Contains(names, "_path") {
		return nil, errors.New("its column _path hides the file's own path; read the other columns with view(SELECT ...)")
	}
	if slices.ContainsFunc(names, func(name string) bool { return !placeholderName().MatchString(name) }) {
		declared = nil
	} else {
		columns, err := s.positionalNames(declared)
		if err != nil {
			return nil, err
		}
		// Files from before ADD COLUMNS lack the last ones.
		if len(names) > len(columns) || len(names) < len(columns) && declared == nil {
			return nil, fmt.Errorf("the files have %d columns and name none, but %d names are known; %s", len(names), len(columns), listColumns)
		}
		names = chsql.Names(columns)
	}
	layout, set := new(Layout), s.listing.set
	structure, selected := slices.Clone(found.columns), []string{set.PathColumn() + " AS __file"}
	for i, name := range names {
		value := Value{SQL: "materialize(NULL)", Type: chsql.ParseType("Nullable(Nothing)")}
		if i < len(structure) {
			stored := found.columns[i]
			selected = append(selected, chsql.Name(stored.Name)+" AS "+rawName(i))
			declaredAs, _ := chsql.FindColumn(declared, name)
			value.SQL, value.Type = exact.InZone(rawName(i), stored.Type, s.options.zoneOf(name, declaredAs.Type), slices.Contains(found.wallClock, stored.Name))
			// The readers fail on a day such as 9999-12-31, before --where or --column can deal with it.
			if stored.Type.Family == "Date32" && (found.format == parquet || found.format == orc) {
				structure[i].Type, value = chsql.ParseType("Nullable(Int32)"), dayOf(rawName(i), name)
			}
		} else {
			layout.absent = append(layout.absent, name)
		}
		s.add(layout, name, value, declared)
	}
	layout.read = func(paths []string) string {
		call, these := set.Reading(paths, found.format, chsql.Structure(structure))
		return fmt.Sprintf("(SELECT %s FROM %s WHERE %s)", chsql.Commas(selected), call, these)
	}
	return layout, nil
}
