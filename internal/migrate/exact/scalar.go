package exact

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
)

var text = chsql.ParseType("String")

func tryCast(value string, to chsql.Type) string {
	if !to.OrNull().Nullable {
		return chsql.Cast(value, to.Base)
	}
	return fmt.Sprintf("accurateCastOrNull(%s, %s)", value, chsql.Quote(to.Base))
}

// convertScalar takes a value that is not NULL. What it returns may be.
func (r Rules) convertScalar(value string, from, to chsql.Type) (c Conversion) {
	switch {
	case from.Base == to.Base:
		c.Value = value
	case to.Family == "String":
		c.Value = chsql.Cast(value, "String")
	case to.IsEnum():
		c = toEnum(value, from, to)
	case from.IsText():
		c = r.fromText(chsql.Cast(value, "String"), to)
	// Hive keeps days as numbers such as 20270131, which CAST takes for seconds.
	// And a decimal fraction is exact only as text.
	case to.IsText(), from.IsInteger() && to.IsDay(), from.IsNumber() && to.IsNumber() && (from.Family == "Decimal" || to.Family == "Decimal"):
		c = r.fromText("toString("+value+")", to)
	// Converting back would also undo a wrap from -1 to 255.
	case (from.IsNumber() || from.Family == "Bool") && (to.IsNumber() || to.Family == "Bool"):
		c.Value = tryCast(value, to)
		c.Holds = fmt.Sprintf("%s = %s OR isNaN(%[1]s) AND isNaN(%[2]s)", c.Value, value)
	case from.IsDay() && to.IsTime(), from.IsTime() && to.IsDay():
		c = r.fromText("toString("+value+")", to)
	case from.IsInteger() && to.IsTime():
		asDay, asSeconds := r.fromText("toString("+value+")", to), andBack(value, value, from, to)
		isDay := value + " BETWEEN 19000101 AND 22991231"
		c = Conversion{fmt.Sprintf("if(%s, %s, %s)", isDay, asDay.Value, asSeconds.Value), fmt.Sprintf("if(%s, %s, %s)", isDay, asDay.Holds, asSeconds.Holds)}
	case from.Family == "DateTime64" && to.Family == "DateTime64": // more digits can overflow, which any cast throws on
		c = andBack(value, fmt.Sprintf("if(abs(toInt64(%s)) < 9.2e18 / 1e%s, %[1]s, defaultValueOfArgumentType(%[1]s))", value, to.Params[0]), from, to)
	default:
		c = andBack(value, value, from, to)
	}
	c.Holds = chsql.And(c.Holds, inCalendar(value, from))
	return c
}

// andBack casts an input, which stands for the value, and holds if the result converts back to the value.
func andBack(value, input string, from, to chsql.Type) Conversion {
	converted := tryCast(input, to)
	present := "assumeNotNull(" + converted + ")"
	return Conversion{converted, chsql.And("isNotNull("+converted+")", fmt.Sprintf("toString(%s) = toString(%s)", tryCast(present, from), value), inCalendar(present, to))}
}

func toEnum(value string, from, to chsql.Type) Conversion {
	members := list.Map(to.Params, func(member string) string {
		name, number, _ := chsql.CutQuoted(member)
		if from.IsInteger() {
			return strings.TrimLeft(number, " =")
		}
		return chsql.Quote(name)
	})
	if from.IsInteger() {
		value = "toInt256(" + value + ")"
	} else {
		value = chsql.Cast(value, "String")
	}
	isMember := fmt.Sprintf("%s IN (%s)", value, chsql.Commas(members))
	if from.IsInteger() {
		value = "toInt16(" + value + ")"
	}
	return Conversion{chsql.Cast(fmt.Sprintf("if(%s, %s, %s)", isMember, value, members[0]), to.Base), isMember}
}

// fromText holds if the result, written as text again, differs only in spelling.
func (r Rules) fromText(value string, to chsql.Type) Conversion {
	parsed := tryCast(value, to)
	written := "toString(" + parsed + ")"
	same := func(pattern, replacement string) string {
		plain := func(text string) string {
			return fmt.Sprintf("replaceRegexpAll(%s, %s, %s)", text, chsql.Quote(pattern), chsql.Quote(replacement))
		}
		return plain(written) + " = " + plain(value)
	}
	switch {
	case to.IsInteger() && r.Loose:
		return Conversion{parsed, fmt.Sprintf(`%s = replaceRegexpOne(%s, '^\\+?(-?)0*(\\d)', '\\1\\2')`, written, value)}
	case to.IsFloat() && r.Loose:
		return Conversion{parsed, fmt.Sprintf(`isFinite(%s) OR isNotNull(%[1]s) AND NOT match(%s, '\\d')`, parsed, value)}
	case to.IsFloat() || to.Family == "Decimal":
		digits := func(text string) string {
			return fmt.Sprintf(`trim(BOTH '0' FROM replaceRegexpAll(%s, '[eE][-+]?\\d+$|\\D', ''))`, text)
		}
		holds := fmt.Sprintf(`%s = %s AND match(%s, '\\d|(?i)nan|inf')`, digits(written), digits(value), value)
		if !r.Loose {
			holds += fmt.Sprintf(` AND NOT match(%s, '^[-+]?0\\d')`, value)
		}
		return Conversion{parsed, holds}
	case to.IsDay() || to.IsTime():
		return r.timeFromText(value, to)
	case to.Family == "FixedString":
		return Conversion{parsed, fmt.Sprintf("length(%s) = %s OR %s = %[1]s", value, to.Params[0], chsql.Cast(parsed, text.OrNull().String()))}
	case to.Family == "Bool" || to.Family == "IPv6":
		return Conversion{parsed, "isNotNull(" + parsed + ")"}
	case to.Family == "UUID":
		return Conversion{parsed, fmt.Sprintf("replaceAll(%s, '-', '') = replaceAll(lower(%s), '-', '')", written, value)}
	case to.IsNested():
		return Conversion{parsed, same(" ", "")}
	}
	return Conversion{parsed, written + " = " + value}
}

// timeFromText compares digits, since parsing clamps 9999-12-31, moves 2027-02-31
// into March and takes 2027010112 for seconds.
func (r Rules) timeFromText(value string, to chsql.Type) Conversion {
	parsed := tryCast(value, to)
	written := "toString(" + parsed + ")"
	if to.IsTime() {
		zone, scale := ZoneOrServers(cmp.Or(r.Zone, to.Zone())), "1" // with 0, the years end at 2106
		if to.Family == "DateTime64" {
			scale = max(scale, to.Params[0])
		}
		dashed := fmt.Sprintf(`replaceRegexpOne(%s, '^(\\d{4})(\\d\\d)(\\d\\d)$', '\\1-\\2-\\3')`, value)
		parsed = chsql.Cast(fmt.Sprintf("toDateTime64OrNull(%s, %s, %s)", dashed, scale, zone), to.OrNull().String())
		written = fmt.Sprintf("toString(%s, %s)", parsed, zone)
	}
	digits := func(text string) string {
		return fmt.Sprintf(`trim(TRAILING '0' FROM replaceRegexpAll(%s, '\\D', ''))`, text)
	}
	return Conversion{parsed, fmt.Sprintf(`%s = %s AND match(%s, '^\\d{4}\\D?\\d\\d\\D?\\d\\d([ T][\\d:.]+)?$')`, digits(written), digits(value), value)}
}
