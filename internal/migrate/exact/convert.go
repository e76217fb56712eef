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

// Convert converts a value. NULL stays NULL, or becomes the default of a type that cannot hold it.
func (r Rules) Convert(value string, from, to chsql.Type) Conversion {
	converted := r.convert(value, from, to, 0)
	if from.String() != to.String() {
		converted.Value = chsql.Cast(converted.Value, to.String())
	}
	return converted
}

func defaultOf(t chsql.Type) string {
	if t.Nullable {
		return chsql.Cast("NULL", t.OrNull().String())
	}
	return "defaultValueOfTypeName(" + chsql.Quote(t.Base) + ")"
}

// depth keeps the names of nested lambdas apart.
func (r Rules) convert(value string, from, to chsql.Type, depth int) Conversion {
	switch {
	case from.Family == "Nothing":
		return Conversion{Value: defaultOf(to)}
	case from.IsNested() && from.Family == to.Family:
		return r.convertNested(value, from, to, depth)
	}
	if r.Field && from.IsText() && !to.IsText() {
		value, from = "nullIf("+value+", '')", from.OrNull()
	}
	present := value
	if from.Nullable {
		present = "assumeNotNull(" + value + ")"
	}
	converted := r.convertScalar(present, from.NotNull(), to.NotNull())
	if converted.Holds != "" {
		converted.Holds = "ifNull(" + converted.Holds + ", 0)"
	}
	switch {
	case converted.Value == present && (to.Nullable || !from.Nullable):
		converted.Value = value
	case from.Nullable:
		converted.Value = fmt.Sprintf("if(isNull(%s), %s, ifNull(%s, %s))", value, defaultOf(to), converted.Value, defaultOf(to.NotNull()))
	default:
		converted.Value = fmt.Sprintf("ifNull(%s, %s)", converted.Value, defaultOf(to.NotNull()))
	}
	if from.Nullable && converted.Holds != "" {
		converted.Holds = fmt.Sprintf("(isNull(%s) OR %s)", value, converted.Holds)
	}
	return converted
}

func (r Rules) convertNested(value string, from, to chsql.Type, depth int) Conversion {
	each := func(array string, element int) Conversion {
		item := fmt.Sprint("__item", depth)
		inner := r.convert(item, from.Elements[element], to.Elements[element], depth+1)
		if inner.Holds != "" {
			inner.Holds = fmt.Sprintf("arrayAll(%s -> %s, %s)", item, inner.Holds, array)
		}
		if inner.Value == item {
			return Conversion{array, inner.Holds}
		}
		return Conversion{fmt.Sprintf("arrayMap(%s -> %s, %s)", item, chsql.Cast(inner.Value, to.Elements[element].String()), array), inner.Holds}
	}
	switch from.Family {
	case "Array":
		return each(value, 0)
	case "Map":
		keys, values := each("mapKeys("+value+")", 0), each("mapValues("+value+")", 1)
		return Conversion{fmt.Sprintf("mapFromArrays(%s, %s)", keys.Value, values.Value), chsql.And(keys.Holds, values.Holds)}
	}
	// Tuples pair their fields by name if both have names, and else by position.
	var values, holds []string
	var paired []int
	for i, element := range to.Elements {
		if len(from.Fields) > 0 && len(to.Fields) > 0 {
			i = chsql.IndexOf(from.Fields, to.Fields[i])
		}
		field := Conversion{Value: defaultOf(element)}
		if i >= 0 && i < len(from.Elements) {
			field = r.convert(fmt.Sprintf("tupleElement(%s, %d)", value, i+1), from.Elements[i], element, depth)
		}
		values, holds, paired = append(values, chsql.Cast(field.Value, element.String())), append(holds, field.Holds), append(paired, i)
	}
	for i := range from.Elements {
		if !slices.Contains(paired, i) {
			holds = append(holds, fmt.Sprintf("isNull(tupleElement(%s, %d))", value, i+1))
		}
	}
	return Conversion{"tuple(" + chsql.Commas(values) + ")", chsql.And(holds...)}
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
