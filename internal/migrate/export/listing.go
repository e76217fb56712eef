package export

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/list"
)

func filesOf(to destination, partitions []partition) map[string]bool {
	files := map[string]bool{}
	for _, p := range partitions {
		files[to.fileOf(p)] = true
	}
	return files
}

// refuseExisting returns an error if the file of any partition exists.
func refuseExisting(ctx context.Context, session *clickhouse.Session, to destination, partitions []partition) error {
	// A pattern that matches nothing is no error, where a missing file is.
	listed, err := session.List(ctx, to.set, to.folder+strings.Repeat("*/", to.levels)+to.set.Escape(to.file)+"*")
	planned := filesOf(to, partitions)
	for _, file := range listed {
		if _, below := to.cut(file.Path); planned[below] {
			return fmt.Errorf("%s exists, so nothing was written; pass --overwrite to replace it", file.Path)
		}
	}
	return err
}

// folder is the destination as Hive will find it after the export.
type folder struct {
	location       string
	partitionPaths []string // of earlier exports too
	others         []string // what the export did not write: files, and whole folders
}

func inspectFolder(ctx context.Context, session *clickhouse.Session, to destination, written []partition) (folder, error) {
	listed, err := session.List(ctx, to.set, to.folder+"**")
	if err != nil {
		return folder{}, fmt.Errorf("the files are written and verified, but their folder cannot be listed: %w", err)
	}
	paths := list.Map(listed, func(file clickhouse.File) string { return file.Path })
	if len(written) == 0 {
		return folder{others: list.Filter(paths, func(file string) bool { return !hive.IsHidden(path.Base(file)) })}, nil
	}
	// Only the server knows where a relative path leads. Deeper folders may hold copies of our file.
	copies := list.Filter(paths, func(file string) bool { _, below := to.cut(file); return below == to.fileOf(written[0]) })
	if len(copies) == 0 {
		return folder{}, errors.New("the files were written and verified, but " + to.fileOf(written[0]) + " is no longer there")
	}
	root, _ := to.cut(slices.MinFunc(copies, func(a, b string) int { return len(a) - len(b) }))
	found := sortOut(list.Map(paths, func(file string) string { return strings.TrimPrefix(file, root) }), to, written)
	found.location = to.hiveLocation(root)
	return found, nil
}

// sortOut takes the sorted paths of the files below the destination's folder.
func sortOut(files []string, to destination, written []partition) (found folder) {
	ours := filesOf(to, written)
	var otherFolders []string
	for _, file := range files {
		parent, _ := path.Split(file)
		switch {
		case ours[file]:
		case hive.IsHidden(file):
			continue
		case parent == "" || ours[parent+to.file]:
			found.others = append(found.others, file)
		default:
			otherFolders = append(otherFolders, parent)
		}
		sameName := func(a, b hive.Folder) bool { return strings.EqualFold(a.Name, b.Name) }
		if strings.Count(parent, "/") == to.levels && slices.EqualFunc(hive.Folders(file), written[0].folders, sameName) {
			found.partitionPaths = append(found.partitionPaths, parent)
		}
	}
	// Files come first, since they double the rows that were just written.
	found.others, found.partitionPaths = append(found.others, slices.Compact(otherFolders)...), slices.Compact(found.partitionPaths)
	return found
}
