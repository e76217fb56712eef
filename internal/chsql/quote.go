// Package chsql writes and reads ClickHouse's SQL as text, and needs no server.
// Its errors never quote their input, which may hold secrets.
package chsql

import (
	"strings"

	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
)

var (
	stringEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`, "\x00", `\0`)
	nameEscapes   = strings.NewReplacer(`\`, `\\`, "`", "\\`", "\n", `\n`, "\r", `\r`, "\x00", `\0`)
)

// Escape returns text as it stands inside a string literal.
func Escape(text string) string { return stringEscapes.Replace(text) }

// Quote returns text as a string literal, on one line.
func Quote(text string) string { return "'" + Escape(text) + "'" }

// Name returns text as an identifier, on one line.
func Name(text string) string { return "`" + nameEscapes.Replace(text) + "`" }

var plainName = lazy.Regexp(`^[a-zA-Z_]\w*$`)

// ShortName is Name for advice that a person pastes into a shell, where backticks are a trap.
func ShortName(text string) string {
	if plainName().MatchString(text) {
		return text
	}
	return strings.ReplaceAll(Name(text), "`", "\\`")
}

// Commas joins expressions into a list.
func Commas(expressions []string) string { return strings.Join(expressions, ", ") }

// QuoteAll returns a list of string literals.
func QuoteAll(texts []string) string { return Commas(list.Map(texts, Quote)) }

// NameAll returns a list of identifiers.
func NameAll(texts []string) string { return Commas(list.Map(texts, Name)) }

// And joins conditions. The empty condition always holds.
func And(conditions ...string) string {
	conditions = list.Filter(conditions, func(c string) bool { return c != "" })
	if len(conditions) < 2 {
		return strings.Join(conditions, "")
	}
	return "(" + strings.Join(conditions, ") AND (") + ")"
}

// Where returns the clause for some conditions, with a space before it, or "".
func Where(conditions ...string) string {
	if all := And(conditions...); all != "" {
		return " WHERE " + all
	}
	return ""
}

// Enclose makes a user's expression safe to put among others. The line break ends any comment.
func Enclose(expression string) string {
	if expression == "" {
		return ""
	}
	return "(" + expression + "\n)"
}

// Cast is the SQL for a value as another type.
func Cast(value, typ string) string { return "CAST(" + value + ", " + Quote(typ) + ")" }

// QuoteOrNull returns a string literal, or NULL for nil.
func QuoteOrNull(text *string) string {
	if text == nil {
		return "NULL"
	}
	return Quote(*text)
}
