package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// textSettings leave the server's readers nothing to guess. A quoted CSV field is then NULL only if its line lacks it.
var textSettings = clickhouse.Settings{
	"input_format_csv_allow_variable_number_of_columns": "1", "input_format_csv_empty_as_default": "0", "input_format_csv_detect_header": "0",
	"input_format_csv_trim_whitespaces": "0", "input_format_csv_allow_cr_end_of_line": "1", "format_csv_null_representation": "no field is this: 7f1c9e",
	"input_format_try_infer_dates": "0", "input_format_try_infer_datetimes": "0", "input_format_skip_unknown_fields": "0",
}

// textLayout reads lines as Hive's LazySimpleSerDe does, for files whose first lines agree.
func (s *Source) textLayout(texts []textSchema, declared []chsql.Column) (*Layout, error) {
	text := texts[0]
	names := text.header
	if names == nil {
		columns, err := s.positionalNames(declared)
		if err != nil {
			return nil, err
		}
		names = chsql.Names(columns)
	}
	// Lines from before ADD COLUMNS lack the last fields, which only a list of Hive's columns can tell.
	fewest := len(names)
	if text.header == nil && declared != nil {
		for fewest > 1 && chsql.IndexOf(s.options.blobColumns(), names[fewest-1]) < 0 {
			fewest--
		}
	}
	escapes := escaping{s.options.EscapedBy, text.delimiter}
	if text.quoted {
		escapes.character = ""
	}
	layout := new(Layout)
	for i, name := range names {
		column, _ := chsql.FindColumn(declared, name)
		if column.Type.Family == "Tuple" || slices.ContainsFunc(column.Type.Elements, chsql.Type.IsNested) {
			return nil, fmt.Errorf("%s is %s, and text is split only into flat arrays and maps; declare it as String, and split it with --column", chsql.Name(name), column.Type)
		}
		value := fieldValue(fmt.Sprintf("if(length(__fields) >= %d, __fields[%[1]d], NULL)", i+1), column.Type, escapes)
		s.add(layout, name, value, declared)
	}

	marked := list.Filter(list.Map(texts, func(t textSchema) string { return t.bomLine }), func(hash string) bool { return hash != "" })
	lines := func(paths []string, condition string) string {
		fields := splitLines(s.listing.set, paths, escapes, marked)
		if text.quoted {
			fields = splitQuoted(s.listing.set, paths, len(names), len(marked) > 0)
		}
		return fmt.Sprintf("(SELECT * FROM %s WHERE if(empty(__fields) OR __fields = [''] OR __fields = CAST([%s], 'Array(String)'), 0, %s))", fields, chsql.QuoteAll(text.header), condition)
	}
	isMalformed := fmt.Sprintf("length(__fields) NOT BETWEEN %d AND %d", fewest, len(names))
	message := fmt.Sprintf("a line of text does not have %d fields separated by %q; %s. If the table has ESCAPED BY, pass --escaped-by. If a CSV has quotes, give it a header line. For another delimiter, pass --setting format_csv_delimiter=...",
		len(names), text.delimiter, listColumns)
	layout.read = func(paths []string) string {
		return lines(paths, "NOT throwIf("+isMalformed+", "+chsql.Quote(message)+")")
	}
	layout.malformed = func(paths []string) string { return lines(paths, isMalformed) }
	return layout, nil
}

// fieldValue decodes a field. In Hive's arrays and maps, \x02 separates the items, and \x03 a key from its value.
func fieldValue(field string, declared chsql.Type, escapes escaping) Value {
	decode := func(text string) string { return escapes.restore(fmt.Sprintf(`nullIf(%s, '\\N')`, text)) }
	items := fmt.Sprintf(`if(ifNull(%s, '') IN ('', '\\N'), [], splitByChar('\x02', ifNull(%[1]s, '')))`, field)
	value := Value{SQL: decode(field), Type: chsql.ParseType("Nullable(String)"), Rules: exact.Rules{Field: true}}
	switch declared.Family {
	case "Array":
		value.SQL, value.Type = fmt.Sprintf("arrayMap(__text -> %s, %s)", decode("__text"), items), chsql.ParseType("Array(Nullable(String))")
	case "Map":
		value.SQL = fmt.Sprintf(`mapFromArrays(arrayMap(__text -> %s, %s), arrayMap(__text -> %s, %[2]s))`, escapes.restore(`splitByChar('\x03', __text)[1]`), items,
			decode(`if(position(__text, '\x03') > 0, substring(__text, position(__text, '\x03') + 1), NULL)`))
		value.Type = chsql.ParseType("Map(String, Nullable(String))")
	}
	return value
}

// splitLines returns a subquery with __fields. Like Hadoop, it ends a line at CR too, and drops a file's byte order mark.
func splitLines(set *chsql.FileSet, paths []string, escapes escaping, marked []string) string {
	call, these := set.Reading(paths, "LineAsString", "line String")
	line := "line"
	if len(marked) > 0 {
		line = fmt.Sprintf("if(startsWith(line, %s) AND cityHash64(line) IN (%s), substring(line, 4), line)", chsql.Quote(byteOrderMark), chsql.Commas(marked))
	}
	return fmt.Sprintf(`(SELECT %s AS __file, splitByChar(%s, %s) AS __fields FROM %s WHERE %s)`,
		set.PathColumn(), chsql.Quote(escapes.delimiter), escapes.protect(`arrayJoin(splitByChar('\r', `+line+"))"), call, these)
}

// splitQuoted is splitLines by the server's CSV reader, which takes one field more than is right, so that too many show.
func splitQuoted(set *chsql.FileSet, paths []string, count int, marked bool) string {
	var columns []string
	for i := range count + 1 {
		columns = append(columns, rawName(i))
	}
	call, these := set.Reading(paths, "CSV", strings.Join(columns, " Nullable(String), ")+" Nullable(String)")
	if marked {
		columns[0] = fmt.Sprintf(`if(startsWith(%s, %s), trim(BOTH '"' FROM substring(%[1]s, 4)), %[1]s)`, columns[0], chsql.Quote(byteOrderMark))
	}
	return fmt.Sprintf("(SELECT %s AS __file, CAST(arrayFilter(field -> isNotNull(field), [%s]), 'Array(String)') AS __fields FROM %s WHERE %s)",
		set.PathColumn(), chsql.Commas(columns), call, these)
}

// escaping is a table's ESCAPED BY. No line holds a CR, so CR and a digit can
// stand for an escaped character while the line is split.
type escaping struct{ character, delimiter string }

func replaceEach(text string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		text = fmt.Sprintf("replaceAll(%s, %s, %s)", text, chsql.Quote(pairs[i]), chsql.Quote(pairs[i+1]))
	}
	return text
}

func (e escaping) protect(line string) string {
	if e.character == "" {
		return line
	}
	return replaceEach(line, e.character+e.character, "\r1", e.character+e.delimiter, "\r2", e.character+"\x02", "\r3", e.character+"\x03", "\r4")
}

// restore follows Hive's LazyUtils.copyAndEscapeStringDataToText.
func (e escaping) restore(field string) string {
	if e.character == "" {
		return field
	}
	return replaceEach(field, e.character+"n", "\n", e.character+"r", "\r5", e.character, "",
		"\r1", e.character, "\r2", e.delimiter, "\r3", "\x02", "\r4", "\x03", "\r5", "\r")
}
