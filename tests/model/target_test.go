package model

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// target is the table that a case imports into. All that depends on where its rows
// are kept is here and in its DDL; the rest of the model sees a shape and rows.
type target struct {
	server         *server
	database, name string
	shape          shape
	exists         bool
}

func (g *target) table() string { return g.database + "." + g.name }

func (g *target) ddl() string {
	if version, _ := strconv.ParseFloat(g.server.Engine, 64); version >= 26 && g.shape.engine == aggregating {
		return g.shape.ddl(g.table(), "allow_dimensions_outside_sorting_key = 1")
	}
	return g.shape.ddl(g.table())
}

// read returns the rows as they are stored, merged or not.
func (g *target) read(t require.TestingT) []row {
	if !g.exists {
		return nil
	}
	columns := sortedKeys(g.shape.types)
	var expressions []string
	for _, column := range columns {
		if column == timeColumn {
			column = "toUnixTimestamp(" + column + ")"
		}
		expressions = append(expressions, "hex(toString("+column+"))")
	}
	var rows []row
	query := fmt.Sprintf("SELECT %s, arrayStringConcat(arraySort(bitmapToArray(%s)), ' ') FROM %s", strings.Join(expressions, ", "), bitmapColumn, g.table())
	for _, fields := range g.server.table(t, query) {
		r := row{cells: cells{}}
		for i, column := range columns {
			r.cells[column] = parseCell(t, fields[i])
		}
		for digits := range strings.FieldsSeq(fields[len(columns)]) {
			member, err := strconv.ParseUint(digits, 10, 64)
			require.NoError(t, err)
			r.members = append(r.members, member)
		}
		rows = append(rows, r)
	}
	return rows
}

func parseCell(t require.TestingT, field string) value {
	if field == `\N` {
		return value{}
	}
	bytes, err := hex.DecodeString(field)
	require.NoError(t, err)
	return text(string(bytes))
}

var word = regexp.MustCompile(`\w+`)

// learnShape looks for a table that --create made, and returns its DDL.
func (g *target) learnShape(t require.TestingT) string {
	found := g.server.table(t, fmt.Sprintf("SELECT engine, sorting_key, partition_key, create_table_query FROM system.tables WHERE database = %s AND name = %s",
		quote(g.database), quote(g.name)))
	if g.exists = len(found) > 0; !g.exists {
		return ""
	}
	g.shape = shape{engine: found[0][0], types: map[string]string{}, element: "UInt64"}
	require.Contains(t, []string{plainEngine, aggregating}, g.shape.engine, "the model does not know this engine")
	for _, column := range g.server.table(t, "DESCRIBE "+g.table()) {
		if column[0] != bitmapColumn {
			g.shape.types[column[0]] = column[1]
		}
	}
	g.shape.key = filter(word.FindAllString(found[0][1], -1), g.shape.has)
	g.shape.partitionBy = filter(word.FindAllString(found[0][2], -1), g.shape.has)
	return found[0][3]
}

// awaitQueries waits for the statements that a killed command left running.
func (g *target) awaitQueries(t require.TestingT) {
	query := "SELECT query FROM system.processes WHERE query_id != queryID() AND match(query, " + quote(g.database+`\b`) + ")"
	for deadline := time.Now().Add(commandTimeout); g.server.sql(t, query) != ""; time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "a killed command's query does not end")
	}
}

// strayTables lists what an import left in the database and has no reason to keep.
func (g *target) strayTables(t require.TestingT) []string {
	return filter(strings.Fields(g.server.sql(t, "SHOW TABLES FROM "+g.database)), func(name string) bool {
		return !slices.Contains([]string{g.name, rejectsTable, "_chroaring_appends"}, name)
	})
}

// drawChange returns a statement that the table's owner might run between imports,
// and the table's name after it.
func (g *target) drawChange(d dice, w *warehouse) (statement, name string) {
	condition := pick(d, "1", "toString(tag) = "+quote(pick(d, w.tags...)), "bitmapMax(users) % 2 = 0")
	switch d.IntN(6) {
	case 0, 1:
		return "OPTIMIZE TABLE " + g.table() + " FINAL", g.name
	case 2:
		return "ALTER TABLE " + g.table() + " DELETE WHERE " + condition + " SETTINGS mutations_sync = 2", g.name
	case 3:
		return "DELETE FROM " + g.table() + " WHERE " + condition, g.name
	default:
		return "RENAME TABLE " + g.table() + " TO " + g.table() + "_2", g.name + "_2"
	}
}
