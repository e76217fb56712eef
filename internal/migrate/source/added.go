package source

import (
	"context"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/list"
)

// How many of the table's other folders to look into, at most.
const foldersSampled = 50

// addColumnsOfOtherFolders tells a column that Hive added later from a misspelt
// one. If the target needs a column that none of the chosen files has, but another
// partition of the table does, it is NULL here, as it would be in a load of both.
func (s *Source) addColumnsOfOtherFolders(ctx context.Context) error {
	known := slices.Concat(chsql.Names(s.Columns), s.FolderNames, s.options.Bitmaps, list.Map(s.options.Derived, func(d Derivation) string { return d.Name }))
	lacking := list.Filter(s.options.Target, func(c chsql.Column) bool {
		return c.DefaultKind == "" && !c.Type.IsBitmap() && chsql.IndexOf(known, c.Name) < 0
	})
	levels := list.Filter(s.FolderNames, func(name string) bool { return !s.IsAboveTable(name) })
	if len(lacking) == 0 || len(levels) == 0 {
		return nil
	}
	// The sample is a file set of its own, since the command's path may name one folder.
	table, set := s.listing.tableFolder()+"/", *s.listing.set
	set.Location = set.Below(table, strings.Repeat("*/", len(levels))+"*")
	listed, err := s.session.List(ctx, &set, set.Location)
	if err != nil && !clickhouse.IsRefusal(err) {
		return err
	}
	listed = list.Filter(listed, func(f clickhouse.File) bool {
		return f.Bytes > 0 && !hive.IsHidden(strings.TrimPrefix(f.Path, table)) && slices.Equal(folderNames(f.Path), s.FolderNames)
	})
	var sample []*File
	for i := len(listed) - 1; i >= 0; i -= 1 + len(listed)/foldersSampled {
		sample = append(sample, &File{File: listed[i]})
	}
	if len(sample) == 0 {
		return nil
	}
	schemas, err := prober{session: s.session, set: &set, blobs: s.options.blobColumns()}.schemas(ctx, sample, pathsOf(listed))
	for _, wanted := range lacking {
		if slices.ContainsFunc(sample, func(f *File) bool {
			return chsql.IndexOf(slices.Concat(chsql.Names(schemas[f].columns), schemas[f].text.header), wanted.Name) >= 0
		}) {
			s.Columns = append(s.Columns, chsql.Column{Name: wanted.Name, Type: wanted.Type.OrNull()})
		}
	}
	return err
}
