// Package exact converts values between types so that none changes silently. For
// any two types it gives the SQL that converts a value, and the SQL that tells
// whether the result still says the same. It needs no server.
package exact

import (
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
)

// Settings are those that the conversions rely on.
var Settings = map[string]string{"precise_float_parsing": "1"}

// Conversion is the SQL for one converted value.
type Conversion struct {
	// Value does not fail on a value that cannot be converted, but is then meaningless.
	Value string
	// Holds is true where Value says what the original did. It is "" if that is always so.
	Holds string
}

// Rules say how text is read.
type Rules struct {
	// Zone is the time zone of times in text. If it is "", that is the new type's.
	Zone string
	// Field is for a field of a text file, or a folder's value: empty, it is NULL in any other type.
	Field bool
	// Loose is for text that is known to stand for a number, so that 05 is 5.
	Loose bool
}

// Complaint is the SQL for a message about a value that a conversion changes, or else the empty string.
func (c Conversion) Complaint(value, before, after string) string {
	if c.Holds == "" {
		return ""
	}
	return fmt.Sprintf("if(%s, '', %s || left(ifNull(toString(%s), 'NULL'), 80) || %s)", c.Holds, chsql.Quote(before), value, chsql.Quote(after))
}

// FirstComplaint is the SQL for the first of some messages that is not empty.
func FirstComplaint(complaints ...string) string {
	if complaints = slices.DeleteFunc(slices.Clone(complaints), func(c string) bool { return c == "" }); len(complaints) == 0 {
		return "''"
	} else if len(complaints) == 1 {
		return chsql.Cast(complaints[0], "String")
	}
	return chsql.Cast("arrayFirst(__complaint -> __complaint != '', ["+chsql.Commas(complaints)+"])", "String")
}
