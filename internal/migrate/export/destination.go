package export

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/lazy"
)

// destination is where the files go. It needs no server.
type destination struct {
	set    *chsql.FileSet
	format hive.Format
	folder string // empty, or ends in a slash
	levels int    // of partition folders
	file   string // in each of those
}

var (
	extension   = lazy.Regexp(`(?i)\.(parquet|orc)$`)
	fileFormats = map[string]hive.Format{"parquet": hive.Parquet, "orc": hive.ORC}
	userInfo    = lazy.Regexp(`//[^/]*@`)
)

func parseDestination(text string, levels int, secrets *chsql.Secrets) (destination, error) {
	to, err := chsql.ParseEndpoint(text, secrets)
	if err != nil {
		return destination{}, fmt.Errorf("--to: %w", err)
	}
	set := to.Files
	if set == nil || set.Cluster != "" || set.Structure != "" || strings.ContainsAny(set.Location, chsql.GlobCharacters) {
		return destination{}, errors.New("--to must be file, s3 or hdfs with a plain path and no structure, as in file('out/tags.parquet', Parquet)")
	}
	suffix := extension().FindString(set.Location)
	format, known := fileFormats[strings.ToLower(cmp.Or(set.Format, strings.TrimPrefix(suffix, ".")))]
	if !known {
		return destination{}, errors.New("--to must name the format Parquet or ORC")
	}
	folder, file := path.Split(set.Location)
	if file == "" || levels > 0 && suffix == "" {
		return destination{set, format, strings.TrimSuffix(set.Location, "/") + "/", levels, "part-0." + format.Extension()}, nil
	}
	return destination{set, format, folder, levels, set.Unescape(file)}, nil
}

// String returns the folder, without a password.
func (d destination) String() string {
	return cmp.Or(userInfo().ReplaceAllString(d.folder, "//"), "./")
}

// fileOf returns the path of a partition's file, below the folder.
func (d destination) fileOf(p partition) string { return p.path() + d.file }

func (d destination) locationOf(p partition) string { return d.folder + d.set.Escape(d.fileOf(p)) }

// cut splits a listed path into the folder, as the server spells it, and the rest,
// if the file is as deep as ours are.
func (d destination) cut(listed string) (folder, below string) {
	segments := strings.Split(listed, "/")
	below = strings.Join(segments[max(0, len(segments)-d.levels-1):], "/")
	return strings.TrimSuffix(listed, below), below
}

// hiveLocation returns the folder as Hive spells it, given the server's spelling.
func (d destination) hiveLocation(listedFolder string) string {
	switch {
	case d.set.IsObjectStore():
		return "s3a://" + path.Clean(listedFolder)
	case d.set.Function == "file":
		return "file://" + path.Clean(listedFolder)
	}
	return d.String()
}

// The longest name on the common file systems, and on HDFS by default.
const maxNameBytes = 255

// checkFolders returns an error if a partition's folders cannot be made.
func (d destination) checkFolders(p partition) error {
	for name := range strings.SplitSeq(p.path(), "/") {
		if len(name) > maxNameBytes && !d.set.IsObjectStore() {
			return fmt.Errorf("a folder's name would have %d bytes, and a file system takes %d", len(name), maxNameBytes)
		}
	}
	return nil
}
