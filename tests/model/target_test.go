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

	"github.com/chroaring/chroaring/tests/harness"
)

// target is the table that a case imports into. All that depends on where its rows
// are kept is here and in its placement; the rest of the model sees a shape and rows.
type target struct {
	placement
	site           *site
	database, name string
	shape          shape
	exists         bool
}

const (
	firstName = "tags"
	localName = firstName + "_local"
)

// order is a statement, and the servers to run it on.
type order struct {
	statement string
	nodes     []*server
}

func (g *target) table() string { return g.database + "." + g.name }

func (g *target) holderName() string {
	if g.isDistributed() {
		return localName
	}
	return g.name
}

// holder is the table that has the rows, on each replica.
func (g *target) holder() string { return g.database + "." + g.holderName() }

// define is DDL for some servers. A Replicated database passes it on by itself.
func (g *target) define(statement string, nodes []*server) order {
	if g.topology == replicatedDatabase {
		nodes = nodes[:1]
	}
	return order{statement, nodes}
}

// onEachShard is a statement that writes to the holders.
func (g *target) onEachShard(statement string) order {
	o := order{statement: statement}
	for shard := range g.shards {
		o.nodes = append(o.nodes, g.writers(shard)...)
	}
	return o
}

func (g *target) createDatabase() order {
	if g.topology == replicatedDatabase {
		return order{fmt.Sprintf("CREATE DATABASE %[1]s ENGINE = Replicated('/databases/%[1]s', '{shard}', '{replica}')", g.database), g.site.nodes()}
	}
	return order{"CREATE DATABASE " + g.database, g.site.nodes()}
}

func (g *target) createTables() []order {
	var settings []string
	if version, _ := strconv.ParseFloat(g.shards[0][0].Engine, 64); version >= 26 && g.shape.engine == aggregating {
		settings = append(settings, "allow_dimensions_outside_sorting_key = 1")
	}
	orders := []order{g.define(g.shape.ddl(g.holder(), g.engine(g.database, g.shape), settings...), g.holders())}
	if g.isDistributed() {
		orders = append(orders, g.define("CREATE TABLE "+g.table()+" "+g.shape.columnList()+" ENGINE = "+g.distributedEngine(g.database, localName), g.entrances))
	}
	return orders
}

// shardOf is where a row is, or where a Distributed INSERT would put a row of the source.
func (g *target) shardOf(t require.TestingT, r row) int {
	if r.id == 0 {
		return r.shard
	}
	return g.route(t, r)
}

func (g *target) route(t require.TestingT, r row) int {
	if len(g.shards) == 1 {
		return 0
	}
	return g.site.router.shardOf(t, g.cluster, g.shardingKey, g.shape, r.cells)
}

// read returns the rows of every replica as they are stored, merged or not.
func (g *target) read(t require.TestingT) (rows []row) {
	if !g.exists {
		return nil
	}
	for shard, replicas := range g.shards {
		for replica, node := range replicas {
			for _, r := range g.readReplica(t, node) {
				r.shard, r.replica = shard, replica
				rows = append(rows, r)
			}
		}
	}
	return rows
}

func (g *target) readReplica(t require.TestingT, node *server) []row {
	columns := sortedKeys(g.shape.types)
	var expressions []string
	for _, column := range columns {
		if column == timeColumn {
			column = "toUnixTimestamp(" + column + ")"
		}
		expressions = append(expressions, "hex(toString("+column+"))")
	}
	var rows []row
	query := fmt.Sprintf("SELECT %s, arrayStringConcat(arraySort(bitmapToArray(%s)), ' ') FROM %s", strings.Join(expressions, ", "), bitmapColumn, g.holder())
	for _, fields := range node.table(t, query) {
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

var (
	word               = regexp.MustCompile(`\w+`)
	createdShardingKey = regexp.MustCompile(`^Distributed\('[^']+', '\w+', '` + localName + `'(?:, (.+))?\)`)
	ledgerName         = regexp.MustCompile(`^_chroaring_appends(_[0-9a-f]+)?$`)
)

// learnShape looks for a table that --create made, and returns its DDL.
func (g *target) learnShape(t require.TestingT, node *server) string {
	describe := func(name string) [][]string {
		return node.table(t, fmt.Sprintf("SELECT engine, sorting_key, partition_key, create_table_query, engine_full FROM system.tables WHERE database = %s AND name = %s",
			quote(g.database), quote(name)))
	}
	found := describe(g.name)
	if g.exists = len(found) > 0; !g.exists {
		return ""
	}
	ddl := found[0][3]
	if g.isDistributed() {
		parts := createdShardingKey.FindStringSubmatch(found[0][4])
		require.NotNil(t, parts, "--create --cluster made %s", ddl)
		g.shardingKey, found = parts[1], describe(localName)
		require.NotEmpty(t, found, "--create --cluster made no local table")
		require.Contains(t, found[0][0], "Replicated")
		ddl += "\n" + found[0][3]
	}
	g.shape = shape{engine: strings.TrimPrefix(found[0][0], "Replicated"), types: map[string]string{}, element: "UInt64", scatters: g.shardingKey == randomKey}
	require.Contains(t, []string{plainEngine, aggregating}, g.shape.engine, "the model does not know this engine")
	for _, column := range node.table(t, "DESCRIBE "+g.holder()) {
		if column[0] != bitmapColumn {
			g.shape.types[column[0]] = column[1]
		}
	}
	g.shape.key = filter(word.FindAllString(found[0][1], -1), g.shape.has)
	g.shape.partitionBy = filter(word.FindAllString(found[0][2], -1), g.shape.has)
	return ddl
}

// awaitQueries waits for the statements that a command left running or queued.
func (g *target) awaitQueries(t require.TestingT) {
	query := "SELECT query FROM system.processes WHERE query_id != queryID() AND match(query, " + quote(g.database+`\b`) + ")"
	for _, node := range g.site.nodes() {
		for deadline := time.Now().Add(commandTimeout); node.sql(t, query) != ""; time.Sleep(25 * time.Millisecond) {
			require.True(t, time.Now().Before(deadline), "a killed command's query does not end")
		}
	}
	if g.site.isCluster() {
		// Each server takes the queue in order, so this ends after all that is in it.
		g.entrances[0].sql(t, "DROP TABLE IF EXISTS default.absent ON CLUSTER "+harness.Sharded)
	}
}

// awaitReplicas waits until each has done what the others have.
func (g *target) awaitReplicas(t require.TestingT) {
	if g.topology == replicatedDatabase {
		for _, node := range g.holders() {
			node.sql(t, "SYSTEM SYNC DATABASE REPLICA "+g.database)
		}
	}
	if g.isReplicated() && g.exists {
		for _, node := range g.holders() {
			node.sql(t, "SYSTEM SYNC REPLICA "+g.holder())
		}
	}
}

// tablesOf lists what the database holds on one server.
func (g *target) tablesOf(t require.TestingT, node *server) []string {
	return strings.Fields(node.sql(t, "SHOW TABLES FROM "+g.database))
}

// strayTables lists what an import left in the database and has no reason to keep.
func (g *target) strayTables(t require.TestingT, nodes []*server) (stray []string) {
	for _, node := range nodes {
		for _, name := range g.tablesOf(t, node) {
			if !slices.Contains([]string{g.name, g.holderName(), rejectsTable}, name) && !ledgerName.MatchString(name) {
				stray = append(stray, name+" on "+g.site.nameOf(node))
			}
		}
	}
	return stray
}

// drawChange returns what the table's owner might run between imports, and the
// table's name after it.
func (g *target) drawChange(d dice, w *warehouse) (orders []order, name string) {
	condition := pick(d, "1", "toString(tag) = "+quote(pick(d, w.tags...)), "bitmapMax(users) % 2 = 0")
	merge := g.onEachShard("OPTIMIZE TABLE " + g.holder() + " FINAL")
	if g.topology == overPlain {
		// Its replicas merge apart, and the condition must meet the same rows on each.
		orders = append(orders, merge)
	}
	switch d.IntN(6) {
	case 0, 1:
		return []order{merge}, g.name
	case 2:
		return append(orders, g.onEachShard("ALTER TABLE "+g.holder()+" DELETE WHERE "+condition+" SETTINGS mutations_sync = 2")), g.name
	case 3:
		return append(orders, g.onEachShard("DELETE FROM "+g.holder()+" WHERE "+condition)), g.name
	default:
		return []order{g.define("RENAME TABLE "+g.table()+" TO "+g.table()+"_2", g.entrances)}, g.name + "_2"
	}
}
