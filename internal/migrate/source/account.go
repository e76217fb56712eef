package source

import (
	"context"
	"fmt"
	"slices"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
)

// FileError says why a file, or a folder, cannot be trusted. It fails the partitions that it has rows for.
type FileError struct {
	Folder *Folder
	Reason string
}

func (e *FileError) Error() string { return e.Reason }

// Readable returns an error for the first of the files that has a fault.
func Readable(files []*File) error {
	for _, file := range files {
		if file.Fault != "" {
			return &FileError{file.Folder, file.Fault}
		}
	}
	return nil
}

const thrownByQuery proto.Error = 395

// Blame finds the file behind an error about a malformed line, which cannot name it itself.
func (s *Source) Blame(ctx context.Context, files []*File, cause error) error {
	for _, part := range s.Parts(files) {
		if part.layout.malformed == nil || !clickhouse.IsCode(cause, thrownByQuery) {
			continue
		}
		paths := list.Map(part.files, func(f *File) string { return f.Path })
		// If this fails too, the cause stands as it is.
		if found, _ := s.session.Column(ctx, "SELECT CAST(__file, 'String') FROM "+part.layout.malformed(paths)+" LIMIT 1"); len(found) > 0 {
			return &FileError{part.files[slices.Index(paths, found[0])].Folder, found[0] + ": " + cause.Error()}
		}
	}
	return cause
}

// Account compares the rows that were read from each file, by path, with the count in its own metadata.
func Account(files []*File, read map[string]uint64) error {
	for _, file := range files {
		if file.counted && read[file.Path] != file.rows {
			return &FileError{file.Folder, fmt.Sprintf("%s has %d rows by its own count, but %d were read. Was it moved or rewritten meanwhile?", file.Path, file.rows, read[file.Path])}
		}
	}
	return nil
}

// Unchanged lists the files again, and returns an error if any has come, gone or changed its size in the folders.
func (s *Source) Unchanged(ctx context.Context, folders []*Folder) error {
	if s.listing == nil {
		return nil
	}
	now, err := s.session.List(ctx, s.listing.set, s.listing.set.Location)
	if err != nil {
		return err
	}
	changed := func(folder *Folder, path, how string) error {
		return &FileError{folder, path + " " + how + " while the command ran. Wait for the job that writes there, and run it again"}
	}
	present := list.Set(now)
	before, byLabel := map[clickhouse.File]bool{}, map[string]*Folder{}
	for _, folder := range folders {
		byLabel[folder.Label] = folder
		for _, file := range folder.Files {
			if before[file.File] = true; !present[file.File] {
				return changed(folder, file.Path, "was removed, renamed or rewritten")
			}
		}
	}
	for _, file := range now {
		if before[file] || file.Bytes == 0 || s.listing.isHidden(file.Path) {
			continue
		}
		if folder := byLabel[labelOf(folderNames(file.Path), folderValues(file.Path))]; folder != nil {
			return changed(folder, file.Path, "appeared")
		}
	}
	return nil
}
