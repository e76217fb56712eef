// Package mistake recognizes what arrives in place of a bitmap, so that an error
// can say what to do. It sees only blobs that were refused.
package mistake

import (
	"bytes"
	"regexp"
	"unicode/utf8"

	"github.com/chroaring/chroaring/formats/internal/wrapper"
)

// accidents are things that reach us in place of a bitmap, known by how they start.
var accidents = []struct {
	start func() *regexp.Regexp
	hint  string
}{
	{
		compileLater(`^\[B@[0-9a-f]+$`),
		"this is Java's toString() of a byte[], not its bytes; store the array itself, or its base64",
	},
	{
		compileLater(`^[\[{(]?\s*-?\d+(\s*,\s*-?\d*)+\s*[\]})]?$|^[\[{]\s*-?\d*\s*[\]}]$|^-?[1-9]\d{0,19}$`),
		"this is a list of IDs; build its bitmap with bitmapBuild(arrayMap(id -> toUInt64(id), extractAll(ifNull(column, ''), '-?[0-9]+')))",
	},
	{
		compileLater(`^(\\N|NULL|null)$`),
		"this is the text of a NULL; read the column as Nullable, with this as the NULL marker",
	},
	{
		compileLater(`^[:;]30([0-9a-f]{2}){6,}[0-9a-f]?$`),
		`this is PostgreSQL's hex with its \x read as an escape; read the file as TabSeparatedRaw or CSV`,
	},
	{
		compileLater(`^["'][\w+/=-]+["']?$`),
		"the text is in quotes; remove them",
	},
}

// InText says what went wrong with a blob that is text, or "" if it does not know.
func InText(blob []byte) string {
	if len(bytes.TrimSpace(blob)) == 0 {
		return "this is only white space; if that stands for no members, pass '' or NULL in its place"
	}
	start := wrapper.TrimText(blob[:min(len(blob), 256)])
	for _, accident := range accidents {
		if accident.start().Match(start) {
			return accident.hint
		}
	}
	if bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")) {
		return "this starts as UTF-16 text does; save it as UTF-8, or keep the bytes binary"
	}
	return ""
}

// DecodedAsUTF8 says so if that happened to a payload, and otherwise returns "".
func DecodedAsUTF8(payload []byte) string {
	// Chance puts these three bytes in a large blob, but does not make it UTF-8.
	if bytes.Contains(payload, []byte("\ufffd")) && utf8.Valid(payload) {
		return "it holds EF BF BD, so the bytes were decoded as UTF-8 and members are lost; store them as BINARY, not STRING"
	}
	return ""
}
