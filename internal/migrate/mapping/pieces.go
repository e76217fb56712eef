package mapping

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/engine"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// This file turns the source's rows into their pieces. A row with no members
// stays as one row, in range 0. So does a bad row, which keeps its blobs.
//
// No lambda here mentions a column: the server would copy it for each element.

// unsplit returns the plain pairs that the source fills.
func (m *Mapping) unsplit() []Pair {
	return list.Filter(m.Plain, func(p Pair) bool { return !m.isRange(p.To) })
}

func (m *Mapping) rangePair() Pair {
	return m.Plain[slices.IndexFunc(m.Plain, func(p Pair) bool { return m.isRange(p.To) })]
}

// formatOf returns the format of a bitmap in the rows of Blobs.
func (m *Mapping) formatOf(p Pair) formats.Format {
	if m.IsSplit() {
		return formats.Portable64
	}
	return p.Format
}

// CountWholes is the aggregate that counts the source's own rows among those of Digested.
func (m *Mapping) CountWholes() string {
	if m.IsSplit() {
		return "countIf(__ordinal <= 1)"
	}
	return "count()"
}

// eachBitmap fills a template for each bitmap, in which # is its number.
func (m *Mapping) eachBitmap(template string) (filled []string) {
	for i := range m.Bitmaps {
		filled = append(filled, strings.ReplaceAll(template, "#", fmt.Sprint(i)))
	}
	return filled
}

// cut adds __ranges to whole rows, and for the nth bitmap __blobsN, with a blob for each range.
func (m *Mapping) cut(rows string, blob func(Pair) string) string {
	var splits []string
	for i, p := range m.Bitmaps {
		splits = append(splits, fmt.Sprintf("%s AS __split%d", engine.Split(blob(p), p.Format, p.Element, *m.splitBits), i))
	}
	rows = fmt.Sprintf("(SELECT *, %s FROM %s)", chsql.Commas(splits), rows)
	if len(m.Bitmaps) == 1 {
		return "(SELECT *, tupleElement(__split0, 1) AS __ranges, tupleElement(__split0, 2) AS __blobs0 FROM " + rows + ")"
	}
	// A bitmap's own pieces go before an empty one for every range, and the first of each range stays.
	return fmt.Sprintf("(SELECT *, arraySort(arrayDistinct(arrayConcat(%s))) AS __ranges, %s FROM %s)", chsql.Commas(m.eachBitmap("tupleElement(__split#, 1)")),
		chsql.Commas(m.eachBitmap(`arrayConcat(tupleElement(__split#, 1), __ranges) AS __padded#, arrayMap(__n -> __n = 1, arrayEnumerateUniq(__padded#)) AS __stays#,
			arraySort((__b, __r) -> __r, arrayFilter((__b, __f) -> __f, arrayResize(tupleElement(__split#, 2), length(__padded#)), __stays#),
				arrayFilter((__r, __f) -> __f, __padded#, __stays#)) AS __blobs#`)), rows)
}

// unroll gives a row for each range of the rows that cut returns, with the columns of typed.
// blob is the template of a bitmap's value. More arrays can be unrolled alongside, and more columns selected.
func (m *Mapping) unroll(rows, blob string, complaints, arrays, more []string) string {
	to := m.rangePair()
	number := exact.Rules{}.Convert("__range", chsql.ParseType("UInt64"), to.To.Type)
	tooNarrow := number.Complaint("__range", to.Name()+" would get ", ", which "+to.To.Type.String()+" cannot store. Make it UInt64")
	kept := append([]string{"__file", "__folder"}, list.Map(m.unsplit(), Pair.Name)...)
	inner := slices.Concat(kept, m.eachBitmap(blob+" AS __value#"),
		[]string{number.Value + " AS __number", exact.FirstComplaint(slices.Concat([]string{"__altered"}, complaints, []string{tooNarrow})...) + " AS __objections"})
	// As in typed, the values get their names one level up.
	outer := slices.Concat(kept, []string{"__number AS " + to.Name(), "__objections AS __altered"}, more)
	for i, p := range m.Bitmaps {
		outer = append(outer, fmt.Sprintf("__value%d AS %s", i, p.Name()))
	}
	for _, column := range more {
		name, _, _ := strings.Cut(column, " AS ")
		inner = append(inner, name)
	}
	arrays = slices.Concat([]string{"__ranges AS __range"}, m.eachBitmap("__blobs# AS __piece#"), arrays)
	return fmt.Sprintf("(SELECT %s FROM (SELECT %s FROM %s LEFT ARRAY JOIN %s))", chsql.Commas(outer), chsql.Commas(inner), rows, chsql.Commas(arrays))
}

// pieces splits the rows of Wholes.
func (m *Mapping) pieces(wholes string) string {
	return m.unroll(m.cut(wholes, Pair.Name), "__piece#", nil, nil, nil)
}

// checkedPieces splits whole rows that have their digests. It holds the pieces to those, so that
// what is compared with the target is the source's sets, whatever the splitting function did.
// A fault goes into __altered, since the row is not to blame and must not be set aside.
func (m *Mapping) checkedPieces(digested string) string {
	rows := m.cut(digested, func(p Pair) string { return "if(__bad = 0, " + p.Name() + ", '')" })
	var added, sound []string
	for i, p := range m.Bitmaps {
		added = append(added, fmt.Sprintf("if(__bad = 0, '', %s) AS __rejected%d, arrayMap(__b -> %s, __blobs%[2]d) AS __digests%[2]d, arrayMap(__b -> %[4]s, __blobs%[2]d) AS __reports%[2]d",
			p.Name(), i, engine.Digest("__b", formats.Portable64, formats.UInt64), engine.Inspect("__b", formats.Portable64)))
		sound = append(sound, fmt.Sprintf("arrayAll((__r, __i) -> __i.5 = '' AND (__i.2 = 0 OR %s), __ranges, __reports%d) AND arraySum(tupleElement(__digests%[2]d, 1)) = __digest%[2]d.1 AND %s = __digest%[2]d.2",
			m.allIn("__i", "__r"), i, m.digestOfUnion(i)))
	}
	counts := m.eachBitmap("__c#")
	sound = append(sound, "arrayUniq(__ranges) = length(__ranges)",
		fmt.Sprintf("arrayAll((%s) -> %s > 0, %s)", chsql.Commas(counts), strings.Join(counts, " + "), chsql.Commas(m.eachBitmap("tupleElement(__digests#, 1)"))))
	rows = fmt.Sprintf("(SELECT *, __bad > 0 OR %s AS __isSound FROM (SELECT *, %s FROM %s))", chsql.And(sound...), chsql.Commas(added), rows)
	return m.unroll(rows, "if(__bad = 0, __piece#, __rejected#)", []string{"if(__isSound, '', " + chsql.Quote(unsound) + ")"},
		append(m.eachBitmap("__digests# AS __pieceDigest#"), "arrayEnumerate(__ranges) AS __ordinal"),
		append(m.eachBitmap("__pieceDigest# AS __digest#"), "__ordinal", "__errors", "__bad"))
}

const unsound = "verification failed: the pieces of a set do not add up to it, each in its own range. The server's splitting function is at fault; run chroaring install again"

// allIn is the condition that a set which has members, given by its report from engine.Inspect, lies in one range.
func (m *Mapping) allIn(report, number string) string {
	if *m.splitBits == formats.MaxSplitBits { // servers differ on a shift by the whole width
		return number + " = 0"
	}
	return fmt.Sprintf("bitShiftRight(%s.3, %d) = %s AND bitShiftRight(%[1]s.4, %[2]d) = %[3]s", report, *m.splitBits, number)
}

// A digest is a sum over containers, each of which holds this many bits.
const containerBits = 16

// digestOfUnion is the SQL for the digest of the ith bitmap's pieces together, if their ranges differ.
func (m *Mapping) digestOfUnion(i int) string {
	if *m.splitBits >= containerBits {
		return fmt.Sprintf("arraySum(tupleElement(__digests%d, 2))", i)
	}
	union := fmt.Sprintf("arrayReduce('groupBitmapMergeState', arrayMap(__b -> %s, __blobs%d))", engine.State("__b", formats.Portable64, formats.UInt64), i)
	return "tupleElement(" + engine.StateDigest(union, formats.UInt64) + ", 2)"
}

// InOtherRange is the condition for a stored row with a member that the split would put in another range.
func (m *Mapping) InOtherRange() string {
	reports := list.Map(m.Bitmaps, func(p Pair) string {
		return engine.Inspect(engine.Blob(p.Name(), formats.Portable64), formats.Portable64)
	})
	return fmt.Sprintf("arrayExists((__i, __r) -> __i.2 > 0 AND NOT ifNull(%s, 0), [%s], [%s])",
		m.allIn("__i", "__r"), chsql.Commas(reports), chsql.Commas(slices.Repeat([]string{m.rangePair().Name()}, len(reports))))
}

// ProbeQuery gives a row if any of a few on one node is InOtherRange. One row that has members
// outside range 0 is enough to tell by how many bits it was split.
func (m *Mapping) ProbeQuery() string {
	const probed = 8
	few := func(comparison string) string {
		return fmt.Sprintf("(SELECT %s, %s FROM %s WHERE %[1]s %[4]s 0 LIMIT %d)", m.rangePair().Name(), Names(m.Bitmaps), m.Target.Stored.SQL(), comparison, probed)
	}
	return fmt.Sprintf("SELECT countIf(%s) AS __found FROM (%s UNION ALL %s) HAVING __found > 0", m.InOtherRange(), few("="), few("!="))
}
