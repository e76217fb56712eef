package migrate

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// source is the rows to import, as columns with the names that Hive knows.
type source struct {
	from    func(files []dataFile) string // a table or a table function
	columns []column                      // each with the expression that reads it
	folders []column                      // the same, for name=value folders
	guard   string                        // a condition that throws on a malformed row

	table *table   // nil unless from is one
	set   *fileSet // nil unless from reads files that we have listed
	files []dataFile
	notes []string
}

// openSource describes the source. For files that hold no column names,
// fallback gives the names, in order.
func (s *session) openSource(ctx context.Context, from endpoint, fallback []column) (*source, error) {
	if from.files == nil {
		return s.openAsItIs(ctx, from)
	}
	src := &source{set: from.files}
	var err error
	if src.files, err = s.listTable(ctx, src.set); err != nil {
		return nil, err
	}
	keys, err := folderKeys(src.files)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		src.folders = append(src.folders, column{name: unescapeFolder(key), typ: "Nullable(String)", expression: folderValue(key)})
	}
	var declared []column
	if src.set.structure != "" {
		if declared, err = s.describe(ctx, "null("+quote(src.set.structure)+")"); err != nil {
			return nil, err
		}
	}
	declared = each(src.withoutFolders(declared), func(c column) column { return column{name: c.name, typ: nullableLike(c.typ)} })
	format, stored, err := s.probe(ctx, src, declared)
	if err != nil {
		return nil, err
	}
	return src, src.nameColumns(format, stored, declared, src.withoutFolders(fallback))
}

// These read files too, but not in a way that we can list or narrow.
var readsFiles = regexp.MustCompile(`^(file|s3|gcs|oss|cosn|hdfs|url|azureBlobStorage)(Cluster)?$`)

// openAsItIs opens a table, or a table function other than a set of files.
func (s *session) openAsItIs(ctx context.Context, from endpoint) (*source, error) {
	sql := from.sql()
	columns, err := s.describe(ctx, sql)
	src := &source{columns: each(columns, readByName)}
	if from.call == nil {
		t, err := s.sourceTable(ctx, from.table)
		if err != nil {
			return nil, err
		}
		src.table = t
		// Rows that are replaced or cancelled, but not yet merged away, are no longer data.
		if t.mergesRows() && !t.unitesBitmaps() {
			sql += " FINAL"
		}
	} else if err == nil && readsFiles.MatchString(from.call.Name) {
		paths, err := s.column(ctx, "SELECT toString(_path) FROM "+sql+" LIMIT 1")
		if err != nil {
			return nil, err
		}
		if len(paths) > 0 && strings.Contains(path.Dir(paths[0]), "=") {
			return nil, fmt.Errorf("%q is in a partition folder, whose value would be lost; give file, s3 or hdfs its path as a string, or pick the columns with view(SELECT ...)", paths[0])
		}
	}
	src.from = func([]dataFile) string { return sql }
	return src, err
}

// listTable returns a Hive table's data files.
func (s *session) listTable(ctx context.Context, set *fileSet) ([]dataFile, error) {
	listed, err := s.list(ctx, set, set.location)
	if err != nil {
		return nil, err
	}
	files := dataFiles(set.location, listed)
	if len(files) == 0 {
		return nil, errors.New("--from matches no data file; the path needs a /* for each level of partition folders, and one for the files")
	}
	// Hive on Tez writes the rows of a UNION ALL into folders inside the partition's.
	if strings.HasSuffix(set.location, "/*") {
		all, err := s.list(ctx, set, set.location+"*")
		if err != nil {
			return nil, err
		}
		for _, file := range dataFiles(set.location+"*", all) {
			if _, found := slices.BinarySearchFunc(files, file, byPath); !found {
				return nil, fmt.Errorf("%q is deeper than --from reaches; end the path in /** to import it too, or in /?* to leave it out", file.path)
			}
		}
	}
	return files, nil
}

func readByName(c column) column { return column{name: c.name, typ: c.typ, expression: name(c.name)} }

func (src *source) withoutFolders(columns []column) []column {
	return keep(columns, func(c column) bool {
		_, isFolder := findColumn(src.folders, c.name)
		return !isFolder
	})
}

func structureOf(columns []column) string {
	return commas(each(columns, func(c column) string { return name(c.name) + " " + c.typ }))
}

func (src *source) allColumns() []column { return slices.Concat(src.columns, src.folders) }

// rows returns a subquery of the given columns and __file, for some of the files.
func (src *source) rows(from string, columns []column, files []dataFile, conditions ...string) string {
	selected := each(columns, func(c column) string { return c.expression + " AS " + name(c.name) })
	if src.set == nil {
		selected = append(selected, "'' AS __file")
	} else {
		selected = append(selected, "_path AS __file")
		conditions = append([]string{"_path IN (" + quoteAll(each(files, func(f dataFile) string { return f.path })) + ")"}, conditions...)
	}
	return fmt.Sprintf("(SELECT %s FROM %s%s)", commas(selected), from, where(conditions...))
}

func where(conditions ...string) string {
	if conditions = keep(conditions, func(c string) bool { return c != "" }); len(conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

// userCondition makes --where safe to join with others. The line break ends any comment.
func userCondition(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + "\n)"
}
