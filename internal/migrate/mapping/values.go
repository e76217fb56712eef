package mapping

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/migrate/engine"
	"github.com/chroaring/chroaring/internal/migrate/exact"
	"github.com/chroaring/chroaring/internal/migrate/source"
)

// convert returns the SQL for a plain column's value, and for a message if that is not what the source has.
func convert(from source.Value, to chsql.Column) (value, complaint string) {
	converted := from.Rules.Convert(from.SQL, from.Type, to.Type)
	advice := ", which " + to.Type.String() + " cannot store unchanged. "
	if from.Type.IsTime() || from.Type.IsDay() {
		advice = " (a time past the server's calendar, such as 9999-12-31, shows as its first or last day)" + advice
	}
	advice += "Change the column's type, or say what to store, as in --column \"" + to.Name + "=" + suggestion(from.Type, to) + `"`
	if complaint = converted.Complaint(from.SQL, chsql.Name(to.Name)+" would get ", advice); from.Complaint != "" {
		complaint = exact.FirstComplaint(from.Complaint, complaint)
	}
	return converted.Value, complaint
}

// suggestion is an expression that a user might mean, for a source column of the same name.
func suggestion(from chsql.Type, to chsql.Column) string {
	name := chsql.ShortName(to.Name)
	// What the target's type holds, in seconds since 1970.
	span := cmp.Or(map[string]string{"Date": "0 AND 5662310399", "DateTime": "0 AND 4294967295"}[to.Type.Family], "-2208902400 AND 9199999999")
	switch {
	case from.IsDay():
		return fmt.Sprintf("if(toInt32(%s) * 86400 BETWEEN %s, %[1]s, NULL)", name, span)
	case from.IsTime():
		return fmt.Sprintf("if(toInt64(%s) BETWEEN %s, CAST(%[1]s, %[3]s), NULL)", name, span, chsql.Quote(to.Type.OrNull().String()))
	case from.IsInteger() && to.Type.IsTime():
		return fmt.Sprintf("toDateTime(intDiv(%s, 1000))", name)
	case from.IsNumber() && !from.IsInteger() && to.Type.IsInteger():
		return fmt.Sprintf("round(%s)", name)
	case to.Type.IsNested() || to.Type.IsFloat():
		return chsql.Cast(name, to.Type.OrNull().String())
	}
	return fmt.Sprintf("accurateCastOrNull(%s, %s)", name, chsql.Quote(to.Type.Base))
}

// serialize returns the SQL for a bitmap's blob, and for a message if it has a
// member that the element type cannot hold. Blobs have no sign, so their members
// are checked when they are read.
func serialize(from source.Value, format formats.Format, element formats.Element) (blob, misfit string) {
	stateOf := func(state string) string { return "toString(" + state + ")" }
	isSigned := func(element string) bool { return strings.HasPrefix(element, "Int") }
	members := from.SQL
	layout, isState := from.Type.StateLayout()
	switch {
	case from.Type.Family == "FixedString":
		return "substring(" + from.SQL + ", 1)", "" // keeps its last zeros
	case !holdsMembers(from.Type):
		return from.SQL, ""
	case isState && (isSigned(layout.Element) == isSigned(element.String()) || format == formats.ClickHouseSwapped):
		return stateOf(from.SQL), ""
	case isState:
		own, _ := formats.ParseElement(layout.Element) // groupBitmap takes no other integers
		members = "bitmapToArray(" + engine.State(stateOf(from.SQL), formats.ClickHouse, own) + ")"
	}
	fitted := fmt.Sprintf("accurateCastOrNull(__member, '%v')", element)
	misfits := fmt.Sprintf("arrayFilter(__member -> isNull(%s), %s)", fitted, members)
	state := stateOf(fmt.Sprintf("bitmapBuild(CAST(arrayMap(__member -> ifNull(%s, 0), %s), 'Array(%v)'))", fitted, members, element))
	return fmt.Sprintf("if(empty(%s), %s, toString(%s))", misfits, state, members),
		fmt.Sprintf("if(empty(%s), '', 'member ' || ifNull(toString(%[1]s[1]), 'NULL') || ' does not fit %v')", misfits, element)
}
