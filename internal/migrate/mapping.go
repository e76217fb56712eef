package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/formats"
)

// mapping says which column of the source fills each of the target's.
type mapping struct {
	source    *source
	target    *table
	format    formats.Format
	condition string

	plain     []pair
	bitmaps   []pair
	defaulted []column // left to the target's defaults
}

type pair struct {
	from, to column
	element  formats.Element
}

func targetName(p pair) string { return p.to.name }

func (m *mapping) pairColumns(columns []column, bitmapNames []string) error {
	available := m.source.allColumns()
	isBitmap := map[string]bool{}
	for _, wanted := range bitmapNames {
		c, found := findColumn(columns, wanted)
		if !found {
			return noColumn(m.target.String(), wanted, columns)
		}
		isBitmap[c.name] = true
	}
	for _, to := range columns {
		from, found := findColumn(available, to.name)
		element, holdsBitmaps := bitmapElement(to.typ)
		stored := to.defaultKind == "" || to.defaultKind == "DEFAULT"
		switch base, _ := baseType(from.typ); {
		case !isBitmap[to.name] && (!stored || !found && to.defaultKind != ""):
			if anyBitmapType.MatchString(to.typ) && to.defaultKind != "ALIAS" {
				return fmt.Errorf("the bitmap column %s would be left to its %s expression, unverified; name it with --bitmap", name(to.name), to.defaultKind)
			}
			m.defaulted = append(m.defaulted, to)
		case !found:
			return noColumn("the source", to.name, available)
		case !isBitmap[to.name] && anyBitmapType.MatchString(to.typ):
			return fmt.Errorf("%s holds bitmaps; name it with --bitmap", name(to.name))
		case !isBitmap[to.name]:
			m.plain = append(m.plain, pair{from: from, to: to})
		case !holdsBitmaps || !stored:
			return fmt.Errorf("%s must be a plain AggregateFunction(groupBitmap, T) column, but is %s %s", name(to.name), to.typ, to.defaultKind)
		case base != "String" && !strings.HasPrefix(base, "FixedString") && !bitmapType.MatchString(base):
			return fmt.Errorf("the source's %s is %s, not a serialized bitmap", name(from.name), from.typ)
		default:
			m.bitmaps = append(m.bitmaps, pair{from, to, element})
		}
	}
	return nil
}

func noColumn(owner, wanted string, columns []column) error {
	return fmt.Errorf("%s has no column %s; it has %s", owner, name(wanted), nameAll(each(columns, columnName)))
}

// notes say what does not map one to one.
func (m *mapping) notes() []string {
	notes := m.source.notes
	unused := keep(m.source.allColumns(), func(c column) bool {
		return !slices.ContainsFunc(m.pairs(), func(p pair) bool { return p.from.name == c.name })
	})
	if len(unused) > 0 {
		notes = append(notes, "Not imported, since the target lacks them: "+nameAll(each(unused, columnName)))
	}
	if len(m.defaulted) > 0 {
		notes = append(notes, "Left to the target's defaults: "+nameAll(each(m.defaulted, columnName)))
	}
	return notes
}

func (m *mapping) pairs() []pair { return slices.Concat(m.plain, m.bitmaps) }

// typed returns a subquery with the pairs under the target's names and types,
// bitmaps still as blobs, and __file and __partition.
func (m *mapping) typed(rows string, pairs []pair, condition string) string {
	selected := each(pairs, func(p pair) string {
		value := name(p.from.name)
		if base, _ := baseType(p.from.typ); !bitmapType.MatchString(p.to.typ) {
			value = castTo(readByName(p.from), p.to.typ)
		} else if base != "String" {
			value = "substring(" + asBytes(value, base) + ", 1)" // keeps a FixedString's last zeros
		}
		return value + " AS " + name(p.to.name)
	})
	with := ""
	if defaults := keep(m.defaulted, func(c column) bool { return c.expression != "" }); len(defaults) > 0 {
		with = "WITH " + commas(each(defaults, func(c column) string {
			return fmt.Sprintf("CAST(%s, %s) AS %s", c.expression, quote(c.typ), name(c.name))
		})) + " "
	}
	return fmt.Sprintf("(%sSELECT *, %s AS __label, CAST(ifNull(%s, __label), 'String') AS __partition FROM (SELECT %s FROM (SELECT * FROM %s%s)))",
		with, m.target.partitionLabel(), m.target.partitionID(), commas(append(selected, "__file")), rows, where(condition))
}

func asBytes(value, typ string) string {
	if bitmapType.MatchString(typ) {
		return "toString(" + value + ")"
	}
	return value
}

// blobs is typed for all columns of some of the files.
func (m *mapping) blobs(files []dataFile) string {
	src := m.source
	return m.typed(src.rows(src.from(files), m.withTargetSpellings(src.allColumns()), files, src.guard), m.pairs(), m.condition)
}

// withTargetSpellings lets --where write a name in either side's letter case.
func (m *mapping) withTargetSpellings(columns []column) []column {
	for _, p := range m.pairs() {
		if p.to.name != p.from.name && slices.Contains(columns, p.from) {
			columns = append(columns, column{name: p.to.name, typ: p.from.typ, expression: p.from.expression})
		}
	}
	return columns
}

// judged is blobs with __digestN for each bitmap, and __bad: the number, from
// 1, of the first bitmap that cannot be converted, or else 0.
func (m *mapping) judged(files []dataFile) string {
	var digests, errors []string
	for i, p := range m.bitmaps {
		digests = append(digests, fmt.Sprintf("%s AS __digest%d", digestOf(name(p.to.name), m.format, p.element), i))
		errors = append(errors, fmt.Sprintf("__digest%d.3", i))
	}
	return fmt.Sprintf("(SELECT *, [%s] AS __errors, arrayFirstIndex(e -> e != '', __errors) AS __bad FROM (SELECT *, %s FROM %s))",
		commas(errors), commas(digests), m.blobs(files))
}

func digestOf(blob string, format formats.Format, element formats.Element) string {
	return fmt.Sprintf("roaringDigest(%s, '%v', '%v')", blob, format, element)
}

// rowKey is the SQL for the text by which a person finds a row.
func (m *mapping) rowKey() string {
	parts := each(m.plain, func(p pair) string {
		return fmt.Sprintf("%s || substring(toString(tuple(%s)) AS __text_%[3]d, 2, length(__text_%[3]d) - 2)", quote(p.to.name+" = "), name(p.to.name), slices.Index(m.plain, p))
	})
	return "arrayStringConcat(CAST([" + commas(parts) + "], 'Array(String)'), ', ')"
}

// insert converts the given partitions' rows into a table.
func (m *mapping) insert(into tableName, files []dataFile, partitions []*partition) string {
	rows, condition := m.blobs(files), "__partition IN ("+quoteAll(keysOf(partitions))+")"
	if slices.ContainsFunc(partitions, func(p *partition) bool { return p.bad > 0 }) {
		rows, condition = m.judged(files), condition+" AND __bad = 0"
	}
	selected := each(m.plain, func(p pair) string { return name(p.to.name) })
	for _, p := range m.bitmaps {
		selected = append(selected, fmt.Sprintf("bitmapFromRoaringFormat%v(%s, '%v')", p.element, name(p.to.name), m.format))
	}
	return fmt.Sprintf("INSERT INTO %s (%s)\nSELECT %s\nFROM %s\nWHERE %s", into.sql(), nameAll(each(m.pairs(), targetName)), commas(selected), rows, condition)
}
