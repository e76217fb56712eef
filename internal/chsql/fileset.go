package chsql

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/list"
)

// FileSet is a call of file, s3, hdfs or the like, taken apart so that it can
// be made again for other paths and formats.
type FileSet struct {
	Function  string // without Cluster
	Cluster   string
	Location  string
	Format    string // "" for auto
	Structure string

	credentials []string
	trailing    []string // compression, headers
	secrets     *Secrets
}

// GlobCharacters start a pattern in a location.
const GlobCharacters = "*?{"

var (
	fileFunction = regexp.MustCompile(`^(file|s3|gcs|oss|cosn|hdfs)(Cluster)?$`)
	namedArg     = regexp.MustCompile(`^\w+\s*[(=]`)
	bucketInHost = regexp.MustCompile(`^(s3|gs|oss)://|^https?://[^/]+\.(s3|cos|obs|oss|eos)[.-]`)
)

// parseFileSet returns nil for other functions, and for a named collection.
func parseFileSet(call Call, secrets *Secrets) *FileSet {
	match := fileFunction.FindStringSubmatch(call.Name)
	if match == nil || len(call.Args) == 0 {
		return nil
	}
	f, args, masked := &FileSet{Function: match[1], secrets: secrets}, call.Args, secrets.maskCall(call).Args
	if match[2] != "" && len(args) > 1 {
		f.Cluster, args, masked = Word(args[0]), args[1:], masked[1:]
	}
	var ok bool
	if f.Location, ok = Literal(args[0]); !ok {
		return nil
	}
	for _, arg := range masked[1:] {
		switch word := Word(arg); {
		case namedArg.MatchString(arg) || f.Structure != "":
			f.trailing = append(f.trailing, arg)
		case f.Format != "":
			f.Structure = word
		case formatName.MatchString(word) || !takesCredentials(f.Function):
			f.Format = word
		default:
			f.credentials = append(f.credentials, arg)
		}
	}
	f.Format, f.Structure = unlessAuto(f.Format), unlessAuto(f.Structure)
	return f
}

func unlessAuto(arg string) string {
	if strings.EqualFold(arg, "auto") {
		return ""
	}
	return arg
}

// IsObjectStore is true where there are keys and no real folders.
func (f *FileSet) IsObjectStore() bool { return f.Function != "file" && f.Function != "hdfs" }

// At returns the call that reads or writes a location on the connected node.
func (f *FileSet) At(location, format, structure string) Call {
	args := slices.Concat([]string{f.secrets.location(location, true)}, f.credentials, []string{Quote(format)})
	if structure != "" || len(f.trailing) > 0 {
		args = append(args, Quote(cmp.Or(structure, "auto")))
	}
	return Call{Name: f.Function, Args: append(args, f.trailing...)}
}

// PathColumn is the SQL for a row's file. How often file() repeats a slash
// depends on the pattern.
func (f *FileSet) PathColumn() string {
	if f.Function == "file" {
		return "replaceAll(replaceAll(toString(_path), '//', '/'), '//', '/')"
	}
	return "toString(_path)"
}

// Reading returns a call, and the condition that narrows it to some listed
// files. The call runs on the set's cluster if it has one. A cluster opens
// files whatever the condition, so there the location names them.
func (f *FileSet) Reading(paths []string, format, structure string) (call Call, condition string) {
	paths = slices.Sorted(slices.Values(paths))
	condition = f.PathColumn() + " IN (" + QuoteAll(paths) + ")"
	folder := SharedFolder(paths)
	below := list.Map(paths, func(path string) string { return strings.TrimPrefix(path, folder) })
	location := f.Location
	switch {
	case len(paths) == 1:
		location = f.LocationOf(paths[0])
	case f.Cluster != "":
		names := list.Map(below, func(name string) string {
			return f.Escape(patternCharacters.Replace(strings.ReplaceAll(name, ",", "?")))
		})
		location = f.LocationOf(folder) + "{" + strings.Join(names, ",") + "}"
	case !slices.ContainsFunc(below, func(name string) bool { return strings.Contains(name, "/") }):
		location = f.LocationOf(folder) + "*" // spares the server a listing of the other folders
	}
	if call = f.At(location, format, structure); f.Cluster != "" {
		call = Call{Name: call.Name + "Cluster", Args: slices.Concat([]string{Quote(f.Cluster)}, call.Args)}
	}
	return call, condition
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

// A pattern cannot escape these, but ? matches them.
var patternCharacters = strings.NewReplacer("{", "?", "}", "?", "*", "?")

// LocationOf turns a listed path, or a folder of one, back into a location.
// If the path has a pattern's characters, the location may match others too.
func (f *FileSet) LocationOf(listed string) string {
	if f.Function == "file" {
		return patternCharacters.Replace(listed)
	}
	root := urlStart.FindString(f.Location)
	host, _, _ := strings.Cut(f.Location[len(root):], "/")
	// A listed path starts with the bucket, which a URL may have in its host, or is a whole URL.
	if urlStart.MatchString(listed) || f.IsObjectStore() && bucketInHost.MatchString(f.Location) {
		_, listed, _ = strings.Cut(urlStart.ReplaceAllString(listed, ""), "/")
	}
	return root + host + "/" + f.Escape(patternCharacters.Replace(strings.TrimPrefix(listed, "/"))) + signature.FindString(f.Location)
}

var signature = regexp.MustCompile(`\?[\w-]+=.*`)
