package hive

import (
	"fmt"
	"strings"

	"github.com/chroaring/chroaring/internal/lazy"
)

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// quote returns a string literal. Hive's clients cut a script at each semicolon,
// and fill in ${variables}, even between quotes.
func quote(text string) string {
	var out strings.Builder
	for _, c := range []byte(text) {
		switch {
		case c < ' ' || c == ';' || c == '$':
			fmt.Fprintf(&out, `\%03o`, c)
		case c == '\'' || c == '\\':
			out.Write([]byte{'\\', c})
		default:
			out.WriteByte(c)
		}
	}
	return "'" + out.String() + "'"
}

var notInTableNames = lazy.Regexp(`\W+`)

// tableName keeps what the metastore allows of a name.
func tableName(name string) string {
	if name = notInTableNames().ReplaceAllString(name, "_"); strings.Trim(name, "_") == "" {
		return "exported"
	}
	return name
}

var (
	undeclarable = lazy.Regexp(`[,;[:cntrl:]]|\$\{`)
	unportable   = lazy.Regexp("[ .:=(){}`]")
)

// CanDeclare reports whether DDL can hold a column's name. Backticks keep neither
// a semicolon nor a ${variable} from Hive's clients, and its readers take a comma
// for the start of the next name.
func CanDeclare(name string) bool { return !undeclarable().MatchString(name) }

// IsPortable reports whether Hive and Spark both read a column of this name, in either format.
func IsPortable(name string) bool { return !unportable().MatchString(name) }
