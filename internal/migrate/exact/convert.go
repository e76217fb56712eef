package exact

import (
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
)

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
	case converted.Value == present:
		converted.Value = fmt.Sprintf("ifNull(%s, %s)", value, defaultOf(to))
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
