package source

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// ErrNoMatch lets a daily job notice a day that is late or mistyped.
var ErrNoMatch = errors.New("--where matches no row of the source")

// Open finds a source's files and columns. It reads no rows.
func Open(ctx context.Context, session *clickhouse.Session, options Options) (*Source, error) {
	s := &Source{options: options, session: session}
	session.Prefer(exact.Settings) // without them, more values are refused
	open := s.openFiles
	if options.From.Files == nil {
		open = s.openAsItIs
	}
	if err := open(ctx); err != nil {
		return nil, err
	}
	s.Columns = uniteColumns(s.layouts)
	if err := s.addColumnsOfOtherFolders(ctx); err != nil {
		return nil, err
	}
	for _, name := range s.FolderNames {
		s.Columns = append(s.Columns, chsql.Column{Name: name, Type: chsql.ParseType("String")})
	}
	return s, s.describeDerived(ctx)
}

func (s *Source) openFiles(ctx context.Context) (err error) {
	if err := errors.Join(s.session.Require(clickhouse.FileSettings), s.session.Require(textSettings)); err != nil {
		return err
	}
	if s.listing, err = listFiles(ctx, s.session, s.options.From.Files); err != nil {
		return err
	}
	if s.FolderNames, s.Folders, err = groupByFolder(s.listing); err != nil {
		return err
	}
	if err := s.applyWhere(ctx); err != nil {
		return err
	} else if len(s.Folders) == 0 {
		return ErrNoMatch
	}
	files := FilesOf(s.Folders)
	if len(files) == 0 {
		return fmt.Errorf("%s has no data file, so there is nothing to import or compare", s.Folders[0].Label)
	}
	if i := slices.IndexFunc(s.Folders, func(f *Folder) bool { return f.LeftOut != "" }); i >= 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("The path leaves out files that Hive would read, such as %q", s.Folders[i].LeftOut))
	}
	if err := s.findLayouts(ctx, files); err != nil {
		return err
	}
	if len(s.layouts) == 0 {
		if i := slices.IndexFunc(files, func(f *File) bool { return f.Fault != "" }); i >= 0 {
			return errors.New(files[i].Fault)
		}
		return fmt.Errorf("%s holds no rows, and no other file does", files[0].Path)
	}
	return nil
}

// describeDerived asks the server for the type of each --column, which can differ between layouts.
func (s *Source) describeDerived(ctx context.Context) error {
	if len(s.options.Derived) == 0 {
		return nil
	}
	var described []*Layout
	for _, part := range s.Parts(FilesOf(s.Folders)) {
		var types []string
		for i := range s.options.Derived {
			types = append(types, "toTypeName(any("+derivedName(i)+"))")
		}
		rows, err := s.session.Rows(ctx, fmt.Sprintf("SELECT %s FROM (SELECT * FROM %s LIMIT 0)", chsql.Commas(types), part.Rows("")))
		if err != nil {
			return fmt.Errorf("--column: %w", err)
		}
		results := new(Layout)
		part.layout.derived = list.Map(rows[0], chsql.ParseType)
		for i, typ := range part.layout.derived {
			results.names, results.values = append(results.names, s.options.Derived[i].Name), append(results.values, Value{Type: typ})
		}
		described = append(described, results)
	}
	s.Derived = uniteColumns(described)
	return nil
}
