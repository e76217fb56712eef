package source

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/list"
)

// listing is the files that a location matches.
type listing struct {
	set   *chsql.FileSet
	files []clickhouse.File // hidden ones too
	// base is the folder that the location spells out, as the server lists it. The pattern is for what lies below.
	base    string
	pattern hive.Pattern
	others  []string // data files near those, which the pattern does not match
}

// tableFolder returns the base, less any partition folders at its end.
func (l *listing) tableFolder() string {
	table := strings.TrimSuffix(l.base, "/")
	for strings.Contains(path.Base(table), "=") {
		table = path.Dir(table)
	}
	return table
}

func pathsOf(files []clickhouse.File) []string {
	return list.Map(files, func(file clickhouse.File) string { return file.Path })
}

func (l *listing) isHidden(path string) bool { return hive.IsHidden(strings.TrimPrefix(path, l.base)) }

func (l *listing) matches(path string) bool {
	below, found := strings.CutPrefix(path, l.base)
	return found && l.pattern.Matches(below)
}

// listFiles lists a table, and refuses it if the listing would not be all of its rows, or only those.
func listFiles(ctx context.Context, session *clickhouse.Session, set *chsql.FileSet) (*listing, error) {
	files, err := session.List(ctx, set, set.Location)
	if err != nil {
		return nil, err
	}
	l := &listing{set: set, files: files}
	fixed, glob := set.SplitLocation()
	var around []clickhouse.File
	if glob != "" {
		if around, err = session.List(ctx, set, set.Around()...); err != nil {
			return nil, err
		}
	} else if len(files) > 0 && len(hive.Folders(files[0].Path)) > 0 {
		// The server need not be allowed to list beside a single file.
		if around, err = session.List(ctx, set, set.Below(chsql.SharedFolder(pathsOf(files)), "*")); err != nil && !clickhouse.IsRefusal(err) {
			return nil, err
		}
	}
	around = append(around, files...)
	if len(around) > 0 {
		l.base, l.pattern = baseOf(set.Unescape(fixed), glob, pathsOf(files), slices.Sorted(slices.Values(pathsOf(around)))), hive.ParsePattern(set.Unescape(glob))
		if err := l.refuseTableFormats(ctx, session, around); err != nil {
			return nil, err
		}
		if err := l.refuseUnlisted(around, set.Unescape(glob)); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(files, func(file clickhouse.File) bool { return !l.isHidden(file.Path) }) {
		return nil, errors.New("--from matches no data file; the path needs a /* for each level of partition folders, and one for the files")
	}
	return l, nil
}

// baseOf finds the fixed folder of a location in the listed paths, which start elsewhere.
func baseOf(fixed, glob string, matched, around []string) string {
	if glob == "" {
		return chsql.SharedFolder(matched)
	}
	if len(matched) > 0 && !strings.Contains(glob, "**") && !strings.Contains(glob, "{") {
		segments := strings.SplitAfter(matched[0], "/")
		return strings.Join(segments[:max(0, len(segments)-strings.Count(glob, "/")-1)], "")
	}
	shared := "/" + chsql.SharedFolder(around)
	// Take the longest end of the fixed folder that the paths have.
	for segments := strings.Split(path.Clean(fixed), "/"); len(segments) > 0; segments = segments[1:] {
		end := "/" + strings.Join(segments, "/") + "/"
		if at := strings.LastIndex(shared, end); at >= 0 {
			return shared[1 : at+len(end)]
		}
	}
	return shared[1:]
}

// refuseUnlisted looks among the files round the listed ones for data that would be left behind.
func (l *listing) refuseUnlisted(around []clickhouse.File, glob string) error {
	folders, name := path.Split(glob)
	listed, deeper := pathsOf(l.files), hive.ParsePattern(folders+"*/**/"+name)
	shallower := hive.ParsePattern(strings.TrimSuffix(folders, "/"))
	for _, file := range around {
		if _, found := slices.BinarySearch(listed, file.Path); found || file.Bytes == 0 || l.isHidden(file.Path) {
			continue
		}
		// The server's patterns skip names that are not UTF-8, and ** skips those with braces.
		if l.matches(file.Path) && chsql.IsPassedOver(file.Path) {
			return fmt.Errorf("the server's pattern skips %q, whose name is not UTF-8 or holds a brace; rename it, or give that folder's path by itself", file.Path)
		}
		// Hive on Tez writes the rows of a UNION ALL into folders inside the partition's.
		below, isInPartition := strings.TrimPrefix(file.Path, l.base), len(hive.Folders(file.Path)) > 0
		switch {
		case l.matches(file.Path): // it has come since the first listing, which is noticed later
		case (name == "*" || isInPartition && strings.HasPrefix(name, "*.")) && deeper.Matches(below):
			return fmt.Errorf("%q is deeper than --from reaches; end the path in /** to import it too, or in /?* to leave it out", file.Path)
		case strings.HasPrefix(name, "*") && strings.HasSuffix(folders, "/*/") && shallower.Matches(below) && len(l.files) > 0 && len(hive.Folders(file.Path)) == len(hive.Folders(l.files[0].Path)):
			return fmt.Errorf("%q is in a partition, but less deep than --from reaches; end the path in /** to import it too, or in /?* to leave it out", file.Path)
		default:
			l.others = append(l.others, file.Path)
		}
	}
	return nil
}

// refuseTableFormats looks for the marks of a format that keeps deleted rows in
// its files. They lie beside the listed files, or in the table's folder above them.
func (l *listing) refuseTableFormats(ctx context.Context, session *clickhouse.Session, around []clickhouse.File) error {
	table := l.tableFolder()
	// Another table that merely lies beside these files does not matter.
	above := map[string]bool{}
	for _, file := range l.files {
		for folder := file.Path; len(folder) > len(l.base) && !above[path.Dir(folder)]; folder = path.Dir(folder) {
			above[path.Dir(folder)] = true
		}
	}
	if err := refuseTableFormats(list.Filter(around, func(file clickhouse.File) bool {
		return above[path.Dir(file.Path)] || above[path.Dir(path.Dir(file.Path))]
	})); err != nil {
		return err
	}
	// Iceberg keeps its files in a folder inside the table's, and Delta can.
	for _, folder := range []string{table, path.Dir(table)} {
		var markers []string
		for _, format := range hive.TableFormats {
			if format.Marker != "" && len(folder) > 1 {
				markers = append(markers, l.set.Below(folder+"/", format.Marker))
			}
		}
		if len(markers) == 0 {
			break
		}
		// The server need not be allowed to look above the table, or to list beside a single file.
		found, err := session.List(ctx, l.set, markers...)
		if _, glob := l.set.SplitLocation(); err != nil && (!clickhouse.IsRefusal(err) || folder == table && glob != "") {
			return fmt.Errorf("looking for the files of a table format in %s: %w", folder, err)
		} else if err := refuseTableFormats(found); err != nil {
			return err
		}
	}
	return nil
}

func refuseTableFormats(files []clickhouse.File) error {
	for _, file := range files {
		if format := hive.TableFormatOf(file.Path); format != nil {
			return fmt.Errorf("%q shows that this is %s, whose files can hold deleted rows. %s", file.Path, format.Name, format.Remedy)
		}
	}
	return nil
}
