package exact

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
)

// ZoneOrServers is the SQL for a time zone, or for the server's if it is "".
func ZoneOrServers(zone string) string {
	if zone == "" {
		return "timeZone()"
	}
	return chsql.Quote(zone)
}

// inCalendar is the condition that a day or a time is one that the server can
// show. Readers of files hand over others too, which it would show as its first
// or last day.
func inCalendar(value string, t chsql.Type) string {
	switch {
	case t.Family == "Date32":
		return fmt.Sprintf("toInt32(toDate32OrZero(toString(%s))) = toInt32(%[1]s)", value)
	case t.Family != "DateTime64":
		return ""
	case t.Params[0] == "9":
		return chsql.And(secondsInCalendar(value), fmt.Sprintf("positiveModulo(reinterpretAsInt64(%s), 1000000000) NOT IN (%s)", value, wrappedFractions()))
	}
	return secondsInCalendar(value)
}

func secondsInCalendar(value string) string {
	return fmt.Sprintf("toInt64(toDateTime64(toInt64(%s), 0, 'UTC')) = toInt64(%[1]s)", value)
}

// wrappedFractions lists the nanoseconds by which an overflow shows. Up to 25.8,
// the Parquet and ORC readers count a time in 64 bits of nanoseconds, which wrap
// every 584 years. A time that far away marks "always" or "never", and so is a whole
// second or just short of one.
func wrappedFractions() string {
	var fractions []string
	for wraps := int64(-3); wraps <= 14; wraps++ { // the years 1 to 9999
		for _, fraction := range []int64{0, 999_000_000, 999_999_000, 999_999_999} {
			if wraps != 0 {
				wrapped := new(big.Int).Sub(big.NewInt(fraction), new(big.Int).Lsh(big.NewInt(wraps), 64))
				fractions = append(fractions, wrapped.Mod(wrapped, big.NewInt(1e9)).String())
			}
		}
	}
	return chsql.Commas(fractions)
}

// InZone gives each time in a value a zone, which is the server's if it is "".
// Instants stay the same instants. Wall-clock times, which readers hand over as
// if they were in UTC, become the instants at which that zone's clocks show them.
func InZone(value string, t chsql.Type, zone string, wallClock bool) (string, chsql.Type) {
	zoned := t.WithLeaves(func(leaf chsql.Type) chsql.Type {
		if !leaf.IsTime() {
			return leaf
		}
		call := chsql.Call{Name: leaf.Family, Args: list.Filter(leaf.Params, func(param string) bool { return param[0] != '\'' })}
		if zone != "" {
			call.Args = append(call.Args, chsql.Quote(zone))
		}
		typ := chsql.ParseType(strings.TrimSuffix(call.String(), "()"))
		if leaf.Nullable {
			return typ.OrNull()
		}
		return typ
	})
	moved := EachLeaf(value, t, func(leaf string, typ chsql.Type) string {
		if !typ.IsTime() {
			return leaf
		}
		inZone := fmt.Sprintf("toTimeZone(%s, %s)", leaf, ZoneOrServers(zone))
		if !wallClock {
			return inZone
		}
		offset := fmt.Sprintf("toInt64(toDateTime64OrNull(toString(toDateTime64(toInt64(%s), 0, 'UTC')), 1, %s)) - toInt64(%[1]s)", leaf, ZoneOrServers(zone))
		return fmt.Sprintf("addSeconds(%s, ifNull(if(%s, %s, 0), 0))", inZone, secondsInCalendar(leaf), offset)
	})
	if moved == value {
		return value, t
	}
	return chsql.Cast(moved, zoned.String()), zoned
}

// EachLeaf is the SQL that changes each scalar in a value. It is the value itself if none changes.
func EachLeaf(value string, t chsql.Type, change func(leaf string, typ chsql.Type) string) string {
	inArray := func(array string, element chsql.Type) string {
		item := fmt.Sprint("__leaf", len(t.String())) // differs at each depth
		if changed := EachLeaf(item, element, change); changed != item {
			return fmt.Sprintf("arrayMap(%s -> %s, %s)", item, changed, array)
		}
		return array
	}
	var parts, changed []string
	switch t.Family {
	case "Array":
		return inArray(value, t.Elements[0])
	case "Map":
		parts = []string{"mapKeys(" + value + ")", "mapValues(" + value + ")"}
		changed = []string{inArray(parts[0], t.Elements[0]), inArray(parts[1], t.Elements[1])}
	case "Tuple":
		for i, element := range t.Elements {
			parts = append(parts, fmt.Sprintf("tupleElement(%s, %d)", value, i+1))
			changed = append(changed, EachLeaf(parts[i], element, change))
		}
	default:
		return change(value, t)
	}
	if chsql.Commas(parts) == chsql.Commas(changed) {
		return value
	}
	return chsql.Call{Name: map[string]string{"Map": "mapFromArrays", "Tuple": "tuple"}[t.Family], Args: changed}.String()
}

// RepeatMark is the SQL for a text to put after toString(value). It is empty, but
// for the second of the two instants that are written alike when summer time ends.
// The type need be known only if it is nested.
func RepeatMark(value string, t chsql.Type) string {
	if t.IsNested() {
		marks := "toString(" + EachLeaf(value, t, func(leaf string, typ chsql.Type) string {
			if typ.IsTime() {
				return RepeatMark(leaf, typ)
			}
			return "left(toString(tuple(" + leaf + ")), 0)"
		}) + ")"
		return fmt.Sprintf("if(position(%s, 'again') > 0, %[1]s, '')", marks)
	}
	return fmt.Sprintf("if(ifNull(CAST(toString(%s), toTypeName(%[1]s)) = %[1]s, 1), '', ' again')", value)
}
