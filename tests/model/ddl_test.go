package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// drawShape designs a table for a warehouse, well or badly, as users do.
func drawShape(d dice, w *warehouse) shape {
	s := shape{
		engine:  pick(d, plainEngine, plainEngine, plainEngine, aggregating, aggregating, aggregating, aggregating, summing, summing, replacing),
		element: "UInt64", types: map[string]string{}, defaults: map[string]bool{addedColumn: d.percent(50)},
	}
	if !w.hasWideIDs && d.percent(50) || d.percent(5) {
		s.element = "UInt32"
	}
	s.drawTypes(d, w)
	if s.engine == summing && s.has(numberColumn) && d.percent(30) {
		s.engine = summingOnlyNumber
	}
	s.drawPartitionKey(d, w)
	s.drawSortingKey(d)
	return s
}

func (s *shape) drawTypes(d dice, w *warehouse) {
	texts := []string{"String", "String", "LowCardinality(String)", "Nullable(String)"}
	options := map[string][]string{
		dayColumn:    {"Date", "Date", "Date", "Date", "String", "Nullable(Date)", "Nullable(String)"},
		appColumn:    texts,
		hourColumn:   {"UInt8", "String"},
		tagColumn:    texts,
		numberColumn: {"Int64", "Int64", "Int32", "UInt8", "Nullable(Int64)", "Float64"},
		timeColumn:   {"DateTime", "DateTime('Asia/Shanghai')", "Nullable(DateTime64(3, 'Asia/Shanghai'))"},
		addedColumn:  texts,
	}
	if w.numericTags {
		options[tagColumn] = []string{"String", "String", "UInt32"}
	}
	if s.engine == summing {
		options[numberColumn] = []string{"Int64"}
	} else if s.engine == aggregating && d.percent(70) {
		options[numberColumn] = []string{sumType}
	}
	for _, column := range sortedKeys(options) {
		if w.has(column) && (column == tagColumn || d.percent(93)) {
			s.types[column] = pick(d, options[column]...)
		}
	}
}

func (s *shape) drawPartitionKey(d dice, w *warehouse) {
	options := [][]string{nil, {tagColumn}}
	if s.has(dayColumn) {
		options = append(options, []string{dayColumn}, []string{dayColumn}, filter(w.levels, s.has))
	}
	if s.types[dayColumn] == "Date" {
		options = append(options, []string{byMonth}, []string{byMonth}, []string{byMonth})
	}
	s.partitionBy = pick(d, options...)
}

func (s *shape) drawSortingKey(d dice) {
	s.key = []string{tagColumn}
	for _, column := range sortedKeys(s.types) {
		switch {
		case column == tagColumn:
		case column == numberColumn && (s.types[column] == sumType || strings.HasPrefix(s.engine, summing)):
		case slices.Contains(s.partitionBy, column) && d.percent(50):
		case column == hourColumn || d.percent(88): // outside the key, hours would be summed
			s.key = append(s.key, column)
		}
	}
}

func (s shape) columnList() string {
	var columns []string
	for _, column := range sortedKeys(s.types) {
		definition := column + " " + s.types[column]
		if s.defaults[column] {
			// The same as a file's NULL becomes, so it does not matter which one fills a gap.
			absent, _ := convert(value{}, s.types[column], false)
			definition += " DEFAULT " + absent.literal()
		}
		columns = append(columns, definition)
	}
	return fmt.Sprintf("(%s, %s AggregateFunction(groupBitmap, %s))", strings.Join(columns, ", "), bitmapColumn, s.element)
}

// ddl takes the settings that only some versions need.
func (s shape) ddl(table, engine string, settings ...string) string {
	partition := ""
	if len(s.partitionBy) > 0 {
		partition = " PARTITION BY (" + strings.Join(s.partitionBy, ", ") + ")"
	}
	return fmt.Sprintf("CREATE TABLE %s %s ENGINE = %s%s ORDER BY (%s) SETTINGS %s",
		table, s.columnList(), engine, partition, strings.Join(s.key, ", "),
		strings.Join(append(settings, "allow_nullable_key = 1"), ", "))
}

// drawResidents returns rows that are in the target before any import. Most are of
// days that the source lacks. No two share a tag, so they never merge.
func drawResidents(d dice, w *warehouse, s shape) []row {
	var rows []row
	for i, tag := range pickSome(d, pick(d, 0, 1, 2, 3), []string{"900", "901", w.tags[0], w.tags[1]}) {
		source := cells{
			dayColumn: text(w.spellDay(pick(d, "2027-01-15", "2027-01-15", "2027-02-15", "2026-12-31", pick(d, calendar...)))),
			tagColumn: text(tag), appColumn: text("resident"), hourColumn: text("11"),
			numberColumn: text(strconv.Itoa(d.upTo(100))), timeColumn: text("1800000000"), addedColumn: text("ios"),
		}
		stored, _ := s.store(source)
		rows = append(rows, row{cells: stored, members: []uint64{3, uint64(500 + i)}})
	}
	return rows
}

func (s shape) insert(table string, r row) string {
	var literals []string
	for _, column := range sortedKeys(s.types) {
		literals = append(literals, r.cells.literal(column))
	}
	return fmt.Sprintf("INSERT INTO %s SELECT %s, bitmapBuild(CAST(%s AS Array(%s)))", table, strings.Join(literals, ", "), arrayLiteral(r.members), s.element)
}
