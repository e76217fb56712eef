package hive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
)

// Column is a column of a table that ClickHouse writes for Hive.
type Column struct {
	Name   string
	Type   chsql.Type // as FileType returns it
	IsBlob bool       // a String that is no text
}

// Table is a folder of files that ClickHouse writes for Hive.
type Table struct {
	Name        string
	Format      Format
	Columns     []Column // in the files
	PartitionBy []Column
}

// MarksStringsAsText reports whether the files must mark every string as text, or
// else none: ClickHouse knows no third way. Parquet's readers take bytes for text
// when told to. ORC's would print them as hex digits, so a view casts them, and it
// cannot reach into an array or a map. Only then are the blobs marked as text and
// cast instead, since ORC copies the least and greatest text into its statistics.
func (t Table) MarksStringsAsText() bool {
	return t.Format == ORC && slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Type.IsNested() && holds(c.Type, chsql.Type.IsText) })
}

// DDL declares the files at a location as an external table, with the partitions
// in the given folders below it. Where a column cannot be declared as what it is,
// the table's name goes to a view that casts it.
func (t Table) DDL(location string, folders []string) string {
	var declarations, selected []string
	needsView := false
	for _, c := range t.Columns {
		typ, cast := t.declare(c)
		declarations = append(declarations, quoteName(c.Name)+" "+typ)
		if cast != "" {
			cast, needsView = cast+" AS ", true
		}
		selected = append(selected, cast+quoteName(c.Name))
	}
	table := tableName(t.Name)
	if needsView {
		table += "_" + t.Format.Extension()
	}
	table = quoteName(table)

	ddl := fmt.Sprintf("CREATE EXTERNAL TABLE %s (%s)\n", table, chsql.Commas(declarations))
	if len(t.PartitionBy) > 0 {
		ddl += "PARTITIONED BY (" + chsql.Commas(list.Map(t.PartitionBy, func(c Column) string { return quoteName(c.Name) + " " + typeName(c.Type) })) + ")\n"
	}
	ddl += fmt.Sprintf("STORED AS %s LOCATION %s;\n", strings.ToUpper(string(t.Format)), quote(location))
	if len(t.PartitionBy) > 0 {
		ddl += addPartitions(table, location, folders)
	}
	if needsView {
		selected = append(selected, list.Map(t.PartitionBy, func(c Column) string { return quoteName(c.Name) })...)
		ddl += fmt.Sprintf("CREATE VIEW %s AS SELECT %s FROM %s;\n", quoteName(tableName(t.Name)), chsql.Commas(selected), table)
	}
	return ddl
}

// The units of DateTime64, by its scale.
var timeUnits = map[string]struct{ name, seconds string }{"3": {"milliseconds", "0.001"}, "6": {"microseconds", "0.000001"}}

// declare returns the type under which Hive and Spark both read a column, and
// the cast that then gives its true type, if it needs and can have one.
func (t Table) declare(c Column) (typ, cast string) {
	name := quoteName(c.Name)
	switch asText := t.MarksStringsAsText(); {
	case c.IsBlob && asText:
		return "STRING", "CAST(" + name + " AS BINARY)"
	case c.IsBlob:
		return "BINARY", ""
	case t.Format == ORC && c.Type.IsText() && !asText:
		return "BINARY", "CAST(" + name + " AS STRING)"
	case t.Format == Parquet && holds(c.Type, chsql.Type.IsTime):
		// Hive 2 reads only INT96 as a timestamp, and ClickHouse writes only INT64.
		var units []string
		numbers := c.Type.WithLeaves(func(leaf chsql.Type) chsql.Type {
			if !leaf.IsTime() {
				return leaf
			}
			units = append(units, timeUnits[leaf.Params[0]].name)
			return chsql.ParseType("Int64")
		})
		if c.Type.IsTime() {
			cast = fmt.Sprintf("CAST(CAST(%s AS DECIMAL(19,0)) * %sBD AS TIMESTAMP)", name, timeUnits[c.Type.Params[0]].seconds)
		}
		return typeName(numbers) + " COMMENT " + quote(strings.Join(units, " and ")+" since 1970-01-01 UTC"), cast
	}
	return typeName(c.Type), ""
}
