package mapping

import (
	"fmt"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/engine"
	"github.com/chroaring/chroaring/internal/migrate/exact"
	"github.com/chroaring/chroaring/internal/migrate/source"
)

// typed returns a subquery with some pairs under the target's names and types,
// bitmaps still as blobs. It also has __file and __folder; __altered, a message
// if a value has changed; and for the nth bitmap __misfitN, a message about a member.
func (m *Mapping) typed(parts []source.Part, plain, bitmaps []Pair, condition string) string {
	// The values get their names one level up, where those no longer mean the source's columns.
	renamed := []string{"__file", "__folder", "__altered"}
	for i, p := range plain {
		renamed = append(renamed, fmt.Sprintf("__value%d AS %s", i, p.Name()))
	}
	for i, p := range bitmaps {
		renamed = append(renamed, fmt.Sprintf("__blob%d AS %s, __misfit%[1]d", i, p.Name()))
	}
	selects := list.Map(parts, func(part source.Part) string {
		selected, complaints := []string{"__file", "__folder"}, []string(nil)
		for i, p := range plain {
			value, complaint := m.plainValue(part, p)
			selected, complaints = append(selected, fmt.Sprintf("%s AS __value%d", value, i)), append(complaints, complaint)
		}
		for i, p := range bitmaps {
			blob, misfit := serialize(p.valueIn(part), p.Format, p.Element)
			selected = append(selected, fmt.Sprintf("CAST(ifNull(%s, ''), 'String') AS __blob%d, %s AS __misfit%[2]d", blob, i, exact.FirstComplaint(misfit, p.valueIn(part).Complaint)))
		}
		return fmt.Sprintf("SELECT %s, %s AS __altered FROM %s", chsql.Commas(selected), exact.FirstComplaint(complaints...), part.Rows(condition))
	})
	return fmt.Sprintf("(SELECT %s FROM (%s))", chsql.Commas(renamed), strings.Join(selects, "\nUNION ALL "))
}

// plainValue spares each row the conversion of its folders' values, once those are known.
func (m *Mapping) plainValue(part source.Part, p Pair) (value, complaint string) {
	// The default would also fill the column if these files were loaded by themselves.
	if p.derived < 0 && p.To.Default != "" && isLiteral(p.To.Default) && !p.To.Type.Nullable && part.Lacks(p.reads[0]) {
		return chsql.Cast(p.To.Default, p.To.Type.String()), ""
	}
	if _, known := m.placed[part.Folders()[0]].stored[p.To.Name]; !known {
		return convert(p.valueIn(part), p.To)
	}
	constant := source.PerFolder(part.Folders(), p.To.Type.OrNull().String(), func(f *source.Folder) string { return chsql.QuoteOrNull(m.placed[f].stored[p.To.Name]) })
	if !p.To.Type.Nullable {
		constant = "assumeNotNull(" + constant + ")"
	}
	return chsql.Cast(constant, p.To.Type.String()), ""
}

// WithDefaults starts a query over rows that lack the columns left to the target's defaults, which its keys may use.
func (m *Mapping) WithDefaults() string {
	defaults := list.Map(m.defaulted, func(c chsql.Column) string {
		if c.Default == "" {
			return fmt.Sprintf("defaultValueOfTypeName(%s) AS %s", chsql.Quote(c.Type.String()), chsql.Name(c.Name))
		}
		return chsql.Cast(c.Default, c.Type.String()) + " AS " + chsql.Name(c.Name)
	})
	if len(defaults) == 0 {
		return ""
	}
	return "WITH " + chsql.Commas(defaults) + " "
}

// Wholes returns the rows of some files before any split, as typed describes them. There must be a file with a layout.
func (m *Mapping) Wholes(files []*source.File) string {
	return m.typed(m.Source.Parts(files), m.unsplit(), m.Bitmaps, m.Source.RowCondition)
}

// Blobs returns the same rows as the target is to have them: under --split-bits, their pieces.
// A bad blob then fails the query.
func (m *Mapping) Blobs(files []*source.File) string {
	if m.IsSplit() {
		return m.pieces(m.Wholes(files))
	}
	return m.Wholes(files)
}

// Digested is Blobs with __digestN for the nth bitmap, their messages in __errors,
// and __bad: the number, from 1, of the first bitmap that cannot be converted, or else 0.
func (m *Mapping) Digested(files []*source.File) string {
	var digests, errors []string
	for i, p := range m.Bitmaps {
		digest := engine.Digest
		if p.DoubtsKeys {
			digest = engine.StrictDigest
		}
		digests = append(digests, fmt.Sprintf("%s AS __digest%d", digest(p.Name(), p.Format, p.Element), i))
		errors = append(errors, fmt.Sprintf("if(__misfit%d = '', __digest%[1]d.3, __misfit%[1]d)", i))
	}
	rows := fmt.Sprintf("(SELECT *, [%s] AS __errors, arrayFirstIndex(e -> e != '', __errors) AS __bad FROM (SELECT *, %s FROM %s))",
		chsql.Commas(errors), chsql.Commas(digests), m.Wholes(files))
	if m.IsSplit() {
		return m.checkedPieces(rows)
	}
	return rows
}

// Insert converts the rows of some files that meet a condition into a table like the target.
func (m *Mapping) Insert(into string, files []*source.File, hasBadRows bool, condition string) string {
	return fmt.Sprintf("INSERT INTO %s (%s)\n%s", into, Names(m.Pairs()), m.converted(files, hasBadRows, condition, Pair.Stored, nil))
}

// Converted is a query for the same rows: their plain columns, __stateN for the nth bitmap, and any others that are asked for.
func (m *Mapping) Converted(files []*source.File, hasBadRows bool, condition string, others ...string) string {
	return m.converted(files, hasBadRows, condition, func(_ Pair, state string) string { return state }, others)
}

func (m *Mapping) converted(files []*source.File, hasBadRows bool, condition string, wrap func(p Pair, state string) string, others []string) string {
	rows, blob := m.Blobs(files), Pair.Name
	if hasBadRows {
		rows, condition = m.Digested(files), chsql.And(condition, "__bad = 0")
		blob = func(p Pair) string { return "if(__bad = 0, " + p.Name() + ", '')" } // the server may convert before it filters
	}
	selected := list.Map(m.Plain, Pair.Name)
	for i, p := range m.Bitmaps {
		selected = append(selected, fmt.Sprintf("%s AS __state%d", wrap(p, engine.State(blob(p), m.formatOf(p), p.Element)), i))
	}
	return fmt.Sprintf("%sSELECT %s\nFROM %s%s", m.WithDefaults(), chsql.Commas(append(selected, others...)), rows, chsql.Where(condition))
}

// Objection is the SQL, over Digested, for a message about a row that cannot just be set aside,
// if there is one. Swapped keys spoil a whole column, of which only some rows show it.
func (m *Mapping) Objection() string {
	objection := "__altered"
	for i, p := range m.Bitmaps {
		if advice := keyAdvice[p.Format]; advice != "" {
			objection = fmt.Sprintf("if(startsWith(__errors[%d], '%s'), __errors[%[1]d] || %[3]s, %s)", i+1, engine.Suspect, chsql.Quote(", in the column "+p.To.Name+". "+advice), objection)
		}
	}
	return objection
}
