package chsql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/lazy"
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

var (
	fileFunction = lazy.Regexp(`^(file|s3|gcs|oss|cosn|hdfs)(Cluster)?$`)
	namedArg     = lazy.Regexp(`^\w+\s*[(=]`)
)

// parseFileSet returns nil for other functions, and for a named collection.
func parseFileSet(call Call, secrets *Secrets) *FileSet {
	match := fileFunction().FindStringSubmatch(call.Name)
	if match == nil || len(call.Args) == 0 {
		return nil
	}
	f, args, masked := &FileSet{Function: match[1], secrets: secrets}, call.Args, secrets.maskCall(call, true).Args
	if match[2] != "" && len(args) > 1 {
		f.Cluster, args, masked = Word(args[0]), args[1:], masked[1:]
	}
	var ok bool
	if f.Location, ok = Literal(args[0]); !ok {
		return nil
	}
	for _, arg := range masked[1:] {
		switch word := Word(arg); {
		case namedArg().MatchString(arg) || f.Structure != "":
			f.trailing = append(f.trailing, arg)
		case f.Format != "":
			f.Structure = word
		case formatName().MatchString(word) || !takesCredentials(f.Function):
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
