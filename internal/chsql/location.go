package chsql

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
)

// GlobCharacters start a pattern in a location.
const GlobCharacters = "*?{"

var (
	bucketInHost = lazy.Regexp(`^(s3|gs|oss)://|^https?://[^/]+\.(s3|cos|obs|oss|eos)[.-]`)
	urlQuery     = lazy.Regexp(`\?[\w-]+=.*`)
)

// PathColumn is the SQL for a row's file. How often file() repeats a slash
// depends on the pattern.
func (f *FileSet) PathColumn() string {
	if f.Function == "file" {
		return "replaceAll(replaceAll(toString(_path), '//', '/'), '//', '/')"
	}
	return "toString(_path)"
}

// ReadingHere returns a call on the connected node, and the condition that narrows it to some listed files.
func (f *FileSet) ReadingHere(paths []string, format, structure string) (call Call, condition string) {
	paths = slices.Sorted(slices.Values(paths))
	location, folder := f.Location, SharedFolder(paths)
	if len(paths) == 1 {
		location = f.LocationOf(paths[0])
	} else if !slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(path[len(folder):], "/") }) {
		location = f.Below(folder, "*") // spares the server a listing of the other folders
	}
	return f.At(location, format, structure), f.PathColumn() + " IN (" + QuoteAll(paths) + ")"
}

// Reading is ReadingHere on the set's cluster, if it has one. A cluster opens
// files whatever the condition, so there the location names them.
func (f *FileSet) Reading(paths []string, format, structure string) (call Call, condition string) {
	if call, condition = f.ReadingHere(paths, format, structure); f.Cluster == "" {
		return call, condition
	}
	if folder := SharedFolder(slices.Sorted(slices.Values(paths))); len(paths) > 1 {
		names := list.Map(paths, func(path string) string {
			return f.Escape(PatternFor(strings.ReplaceAll(path[len(folder):], ",", "?")))
		})
		call = f.At(f.Below(folder, "{"+strings.Join(names, ",")+"}"), format, structure)
	}
	return Call{Name: call.Name + "Cluster", Args: slices.Concat([]string{Quote(f.Cluster)}, call.Args)}, condition
}

// SplitLocation returns the folder that the location spells out, and the pattern below it, which may be "".
func (f *FileSet) SplitLocation() (fixed, glob string) {
	location := strings.TrimSuffix(f.Location, f.signature())
	first := strings.IndexAny(location, GlobCharacters)
	if first < 0 {
		return location, ""
	}
	end := strings.LastIndex(location[:first], "/") + 1
	return location[:end], location[end:]
}

// Around returns locations for all that the set's pattern matches and for what
// lies beside and below that, whatever its name.
func (f *FileSet) Around() []string {
	fixed, glob := f.SplitLocation()
	switch {
	case f.IsObjectStore() && !strings.Contains(glob, "/") && strings.Contains(path.Base(fixed), "="): // one partition
		return []string{fixed + "**" + f.signature()}
	case f.IsObjectStore(): // it lists all keys that start so in any case
		return []string{fixed + glob[:strings.IndexAny(glob, GlobCharacters)] + "**" + f.signature()}
	case !strings.Contains(glob, "/") && strings.Trim(glob, "*") != "" && !strings.Contains(path.Base(fixed), "="):
		return []string{fixed + "*"}
	case f.Function == "file": // only a bare * takes any name, and up to 25.8 **/ needs a folder
		return []string{fixed + "*", fixed + "**/*"}
	}
	return []string{fixed + "**"}
}

// IsPassedOver reports whether the server's patterns can fail to match a path.
func IsPassedOver(path string) bool {
	return !utf8.ValidString(path) || strings.ContainsAny(path, "{}")
}

// SharedFolder returns the folder, with its last slash, that holds all of the sorted paths.
func SharedFolder(paths []string) string {
	first, last, end := paths[0], paths[len(paths)-1], 0
	for i := 0; i < min(len(first), len(last)) && first[i] == last[i]; i++ {
		if first[i] == '/' {
			end = i + 1
		}
	}
	return first[:end]
}

// Escape makes a path fit to be added to the location. Servers decode a URL's path.
func (f *FileSet) Escape(path string) string {
	if !f.IsObjectStore() {
		return path
	}
	return strings.Join(list.Map(strings.Split(path, "/"), url.PathEscape), "/")
}

// Unescape is the reverse of Escape.
func (f *FileSet) Unescape(path string) string {
	if decoded, err := url.PathUnescape(path); err == nil && f.IsObjectStore() {
		return decoded
	}
	return path
}

var patternCharacters = strings.NewReplacer("{", "?", "}", "?", "*", "?")

// PatternFor returns a pattern that matches a path. A pattern cannot escape its own characters, but ? matches them.
func PatternFor(path string) string {
	if !strings.ContainsAny(path, GlobCharacters) {
		return path
	}
	return patternCharacters.Replace(path)
}

// LocationOf turns a listed path, or a folder of one, back into a location.
// If the path has a pattern's characters, the location may match others too.
func (f *FileSet) LocationOf(listed string) string {
	if f.Function == "file" {
		return PatternFor(listed)
	}
	root := urlStart().FindString(f.Location)
	host, _, _ := strings.Cut(f.Location[len(root):], "/")
	// A listed path starts with the bucket, which a URL may have in its host, or is a whole URL.
	if urlStart().MatchString(listed) || f.IsObjectStore() && bucketInHost().MatchString(f.Location) {
		_, listed, _ = strings.Cut(urlStart().ReplaceAllString(listed, ""), "/")
	}
	return root + host + "/" + f.Escape(PatternFor(strings.TrimPrefix(listed, "/"))) + f.signature()
}

// Below returns the location of a pattern in a listed folder.
func (f *FileSet) Below(folder, glob string) string {
	return strings.TrimSuffix(f.LocationOf(folder), f.signature()) + glob + f.signature()
}

// signature returns the query of a signed URL, with its question mark.
func (f *FileSet) signature() string {
	if !f.IsObjectStore() {
		return ""
	}
	return urlQuery().FindString(f.Location)
}
