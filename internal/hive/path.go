// Package hive knows how Hive lays out and spells its tables. It needs no server.
package hive

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chroaring/chroaring/internal/lazy"
)

// DefaultPartition is the folder value that stands for NULL or the empty string.
const DefaultPartition = "__HIVE_DEFAULT_PARTITION__"

// Folder is one name=value folder, decoded.
type Folder struct{ Name, Value string }

// Folders returns the name=value folders above a file, outermost first. Where
// a name repeats, the inner value counts.
func Folders(path string) (folders []Folder) {
	segments := strings.Split(path, "/")
	for _, segment := range segments[:len(segments)-1] {
		if name, value, found := strings.Cut(segment, "="); found && name != "" {
			folder := Folder{Unescape(name), Unescape(value)}
			folders = append(slices.DeleteFunc(folders, func(outer Folder) bool { return outer.Name == folder.Name }), folder)
		}
	}
	return folders
}

// IsHidden reports whether Hive skips a file, given its path below the table:
// _SUCCESS, .crc files, and all that is in _temporary/.
func IsHidden(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(segment string) bool {
		return strings.HasPrefix(segment, ".") || strings.HasPrefix(segment, "_") && !strings.Contains(segment, "=")
	})
}

// Escape escapes what Hive's FileUtils.escapePathName does, and no more: Hive
// would not find a folder that is spelt in another way.
func Escape(text string) string {
	var out strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", c) >= 0 {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

var escaped = lazy.Regexp(`%[[:xdigit:]]{2}`)

// Unescape decodes a folder's name. Like Hive, it leaves a % that starts no escape.
func Unescape(text string) string {
	return escaped().ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[1:], 16, 8)
		return string([]byte{byte(code)})
	})
}
