package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/formats"
)

// design returns the table that --create makes for a source, and its columns.
//
// Every other column is in the key, since merging would keep only one value of
// any that is not. Columns stay Nullable, or the members of NULL and of the
// empty string would merge.
func design(target tableName, src *source, bitmapNames []string, element formats.Element) (*table, []column, error) {
	var columns []column
	for _, c := range src.columns {
		columns = append(columns, column{name: c.name, typ: c.typ})
	}
	for _, c := range src.folders {
		columns = append(columns, column{name: c.name, typ: "String"})
	}
	for _, wanted := range bitmapNames {
		c, found := findColumn(columns, wanted)
		if !found {
			return nil, nil, noColumn("the source", wanted, columns)
		}
		columns[slices.Index(columns, c)].typ = fmt.Sprintf("AggregateFunction(groupBitmap, %v)", element)
	}
	keys := keep(columns, func(c column) bool { return !strings.HasPrefix(c.typ, "AggregateFunction(") })
	t := &table{
		tableName: target, stored: target, engine: "AggregatingMergeTree",
		partition: nameAll(each(src.folders, columnName)), order: nameAll(each(keys, columnName)),
	}
	if src.table != nil {
		t.partition = src.table.partition
	}
	t.clauses = t.keyClauses()
	return t, columns, nil
}

// keyClauses returns the partition and sorting keys as a table's definition has them.
func (t *table) keyClauses() string {
	clauses := " ORDER BY " + asKey(t.order) + " SETTINGS allow_nullable_key = 1"
	if t.partition != "" {
		clauses = " PARTITION BY " + asKey(t.partition) + clauses
	}
	return clauses
}

func asKey(expressions string) string {
	if expressions == "" {
		return "tuple()"
	}
	return "(" + expressions + ")"
}

func (s *session) create(ctx context.Context, t tableName, definition string) error {
	// Asking first spares users who have the database the privilege to make one.
	exists, err := s.column(ctx, "SELECT name FROM system.databases WHERE name = "+quote(t.database))
	if err == nil && len(exists) == 0 {
		err = s.change(ctx, "CREATE DATABASE IF NOT EXISTS "+name(t.database))
	}
	if err != nil {
		return err
	}
	return s.change(ctx, "CREATE TABLE IF NOT EXISTS "+t.sql()+" "+definition)
}
