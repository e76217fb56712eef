package source

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

func folderNames(path string) []string {
	return list.Map(hive.Folders(path), func(folder hive.Folder) string { return folder.Name })
}

func folderValues(path string) []*string {
	return list.Map(hive.Folders(path), func(folder hive.Folder) *string {
		if folder.Value == hive.DefaultPartition {
			return nil
		}
		return &folder.Value
	})
}

func segmentOf(name string, value *string) string {
	if value == nil {
		return hive.Escape(name) + "=" + hive.DefaultPartition
	}
	return hive.Escape(name) + "=" + hive.Escape(*value)
}

func labelOf(names []string, values []*string) string {
	var segments []string
	for i, name := range names {
		segments = append(segments, segmentOf(name, values[i]))
	}
	return strings.Join(segments, "/")
}

// groupByFolder sorts the data files into folders, whose names all files must share.
// A folder with only markers such as _SUCCESS is a partition that Hive has emptied.
func groupByFolder(l *listing) (names []string, folders []*Folder, err error) {
	first := l.files[slices.IndexFunc(l.files, func(file clickhouse.File) bool { return !l.isHidden(file.Path) })].Path
	names = folderNames(first)
	byLabel := map[string]*Folder{}
	for _, file := range l.files {
		isData, alike := !l.isHidden(file.Path), slices.Equal(folderNames(file.Path), names)
		if !alike && isData && file.Bytes > 0 {
			return nil, nil, fmt.Errorf("%q and %q are under different partition folders; narrow the path to one table", first, file.Path)
		} else if !alike || l.isHidden(path.Dir(file.Path)+"/") {
			continue
		}
		values := folderValues(file.Path)
		label := labelOf(names, values)
		if byLabel[label] == nil {
			byLabel[label] = &Folder{Number: len(folders) + 1, Label: label, Values: values}
			folders = append(folders, byLabel[label])
		}
		if folder := byLabel[label]; isData {
			folder.Files = append(folder.Files, &File{File: file, Folder: folder})
		}
	}
	for _, other := range l.others {
		if folder := byLabel[labelOf(folderNames(other), folderValues(other))]; folder != nil && len(names) > 0 {
			folder.LeftOut = other
		}
	}
	return names, folders, nil
}

// numbersOf is the SQL for an array of the folders' numbers.
func numbersOf(folders []*Folder) string {
	return "[" + chsql.Commas(list.Map(folders, func(f *Folder) string { return fmt.Sprint(f.Number) })) + "]"
}

// numberRows is a subquery with a row for each folder, which has __folder and an empty __file.
func numberRows(folders []*Folder) string {
	return "(SELECT '' AS __file, toUInt32(arrayJoin(" + numbersOf(folders) + ")) AS __folder)"
}

// PerFolder is the SQL that gives each row one of some constants, by its folder.
func PerFolder(folders []*Folder, typ string, constant func(*Folder) string) string {
	positions := make([]string, len(folders))
	for i := range positions {
		positions[i] = fmt.Sprint(i + 1)
	}
	return fmt.Sprintf("%s[transform(__folder, %s, [%s], 1)]",
		chsql.Cast("["+chsql.Commas(list.Map(folders, constant))+"]", "Array("+typ+")"), numbersOf(folders), chsql.Commas(positions))
}

// folderValue is the column for the ith name among some folders. Hive's folders have no types of their own.
func (s *Source) folderValue(folders []*Folder, i int) Value {
	const typ = "Nullable(String)"
	return Value{
		SQL:  PerFolder(folders, typ, func(f *Folder) string { return chsql.QuoteOrNull(f.Values[i]) }),
		Type: chsql.ParseType(typ), Rules: exact.Rules{Zone: s.options.Zone, Field: true, Loose: true},
	}
}

// folderRows returns a subquery with a row for each folder, and its values by
// the names that an expression uses.
func (s *Source) folderRows(folders []*Folder, expression string) string {
	var values []Value
	for i := range s.FolderNames {
		values = append(values, s.folderValue(folders, i))
	}
	return fmt.Sprintf("(SELECT %s FROM %s)", chsql.Commas(append(named(s.FolderNames, values, expression), "__folder")), numberRows(folders))
}

// named selects values by their names, and by any other letter case that an expression writes those in.
func named(names []string, values []Value, expression string) (selected []string) {
	spellings := slices.Clone(names)
	for _, identifier := range chsql.Identifiers(expression) {
		if !slices.Contains(spellings, identifier) && chsql.IndexOf(names, identifier) >= 0 {
			spellings = append(spellings, identifier)
		}
	}
	for _, spelling := range spellings {
		selected = append(selected, values[chsql.IndexOf(names, spelling)].SQL+" AS "+chsql.Name(spelling))
	}
	return selected
}

// applyWhere lets the parts of --where that need only folders choose among them,
// so that other files are never opened. The server tells which parts those are:
// any other has an unknown identifier.
func (s *Source) applyWhere(ctx context.Context) error {
	for _, conjunct := range chsql.Conjuncts(s.options.Where) {
		condition := chsql.Enclose(conjunct)
		if slices.ContainsFunc(chsql.Identifiers(conjunct), func(name string) bool { return chsql.IndexOf(s.FolderNames, name) >= 0 }) {
			chosen, err := s.choose(ctx, s.Folders, condition)
			if err == nil {
				s.Folders, s.folderCondition = chosen, chsql.And(s.folderCondition, condition)
				continue
			} else if !clickhouse.IsCode(err, proto.ErrUnknownIdentifier) {
				return fmt.Errorf("--where, in which folder values are strings, as in dt = '2027-01-31': %w", err)
			}
		}
		s.RowCondition = chsql.And(s.RowCondition, condition)
	}
	return nil
}

func (s *Source) choose(ctx context.Context, folders []*Folder, condition string) ([]*Folder, error) {
	if len(folders) == 0 || condition == "" {
		return folders, nil
	}
	numbers, err := s.session.Column(ctx, "SELECT __folder FROM "+s.folderRows(folders, condition)+chsql.Where(condition))
	chosen := list.Set(numbers)
	return list.Filter(folders, func(f *Folder) bool { return chosen[fmt.Sprint(f.Number)] }), err
}

// AddAbsent adds empty folders for those of the given values that the path and
// --where could match, but the source lacks. Each candidate has the values of
// some folders by name; others count as matching.
func (s *Source) AddAbsent(ctx context.Context, candidates []map[string]*string) error {
	sample := FilesOf(s.Folders)[0]
	known := list.Set(list.Map(s.Folders, func(f *Folder) string { return f.Label }))
	var absent []*Folder
	for _, candidate := range candidates {
		values, segments := slices.Clone(sample.Folder.Values), strings.Split(sample.Path, "/")
		for i, name := range s.FolderNames {
			if value, given := candidate[name]; given && labelOf([]string{name}, values[i:]) != segmentOf(name, value) {
				at := slices.IndexFunc(segments, func(segment string) bool { return slices.Equal(folderNames(segment+"/"), []string{name}) })
				values[i], segments[at] = value, segmentOf(name, value)
			}
		}
		if label := labelOf(s.FolderNames, values); !known[label] && s.listing.matches(strings.Join(segments, "/")) {
			known[label] = true
			absent = append(absent, &Folder{Number: s.Folders[len(s.Folders)-1].Number + len(absent) + 1, Label: label, Values: values})
		}
	}
	absent, err := s.choose(ctx, absent, s.folderCondition)
	s.Folders = append(s.Folders, absent...)
	return err
}
