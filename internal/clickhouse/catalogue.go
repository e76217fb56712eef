package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
)

// Describe returns the columns of a table or a table function.
func (s *Session) Describe(ctx context.Context, source string) ([]chsql.Column, error) {
	rows, err := s.Rows(ctx, "DESCRIBE TABLE "+source)
	return list.Map(rows, func(row []string) chsql.Column {
		return chsql.Column{Name: row[0], Type: chsql.ParseType(row[1]), DefaultKind: row[2], Default: row[3], TTL: row[6]}
	}), err
}

// StoredColumns returns the columns of the table that holds a table's rows, of
// which a Distributed table may show fewer. It notes that one's own in Front.
func (s *Session) StoredColumns(ctx context.Context, t *Table) ([]chsql.Column, error) {
	columns, err := s.Describe(ctx, t.Stored.SQL())
	if t.Cluster == "" {
		return columns, err
	} else if IsCode(err, proto.ErrUnknownTable, proto.ErrUnknownDatabase) {
		columns, err = s.Describe(ctx, "cluster("+chsql.QuoteAll([]string{t.Cluster, t.Stored.Database, t.Stored.Table})+")")
	}
	if err != nil {
		return nil, err
	}
	t.Front, err = s.Describe(ctx, t.SQL())
	for i, c := range columns {
		// An INSERT would take the Distributed table's default, and staging has the other. So neither may be relied on.
		if front, _ := chsql.FindColumn(t.Front, c.Name); c.DefaultKind == "DEFAULT" && front.Default != "" && front.Default != c.Default {
			columns[i].DefaultKind, columns[i].Default = "", ""
		}
	}
	return columns, err
}

// Table is a table as the server describes it.
type Table struct {
	chsql.TableName
	UUID     string
	HasViews bool
	// These are a Distributed table's. What follows then describes its shards'.
	Cluster, ShardingKey string
	Front                []chsql.Column

	Stored         chsql.TableName // the table that holds the rows
	DatabaseEngine string
	Engine         string
	EngineArgs     []string
	Clauses        string   // what follows the engine in its definition
	Partition      []string // the key's expressions
	Order          []string
}

// TableQuery gives the row that ReadTable reads, if the server has the table.
func TableQuery(t chsql.TableName) string {
	return fmt.Sprintf(`SELECT engine, engine_full, partition_key, sorting_key, toString(uuid) AS id, toUInt64(length(dependencies_table)) AS views, database_engine
		FROM (SELECT engine, engine_full, partition_key, sorting_key, uuid, dependencies_table FROM system.tables WHERE %s) AS found CROSS JOIN (SELECT any(engine) AS database_engine FROM system.databases WHERE name = %s) AS around`, t.Is("name"), chsql.Quote(t.Database))
}

// ReadTable describes a table by itself, whatever its engine.
func ReadTable(name chsql.TableName, row []string) (t *Table, err error) {
	t = &Table{TableName: name, Stored: name, Engine: row[0], Partition: chsql.Expressions(row[2]), Order: chsql.Expressions(row[3]), UUID: row[4], HasViews: row[5] != "0", DatabaseEngine: row[6]}
	if t.Clauses = strings.TrimPrefix(row[1], t.Engine); strings.HasPrefix(t.Clauses, "(") {
		var call chsql.Call
		call, t.Clauses, err = chsql.CutCall(row[1])
		t.EngineArgs = call.Args
	}
	return t, err
}

// LookUp returns nil if there is no such table.
func (s *Session) LookUp(ctx context.Context, name chsql.TableName) (*Table, error) {
	rows, err := s.Rows(ctx, TableQuery(name))
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	front, err := ReadTable(name, rows[0])
	if err != nil || front.Engine != "Distributed" {
		return front, err
	}
	args := slices.Concat(front.EngineArgs, []string{""})
	stored := chsql.TableName{Database: chsql.Word(args[1]), Table: chsql.Word(args[2])}
	if stored.Database == "" {
		return nil, fmt.Errorf("%s names no database, so each shard may use another. Name one in its engine. To read it as it is, write view(SELECT * FROM %s)", name, name.SQL())
	}
	cluster, err := s.ExpandMacros(ctx, chsql.Word(args[0]))
	if err != nil {
		return nil, err
	}
	// No LIMIT: it would make the server break off its connections to shards.
	if rows, err = s.Rows(ctx, fmt.Sprintf("SELECT * FROM cluster(%s, view(%s)) SETTINGS skip_unavailable_shards = 1", chsql.Quote(cluster), TableQuery(stored))); err != nil {
		return nil, err
	} else if len(rows) == 0 {
		return nil, fmt.Errorf("%s points to %s, which no shard that is up has", name, stored)
	}
	t, err := ReadTable(stored, rows[0])
	t.TableName, t.UUID, t.HasViews, t.Cluster, t.ShardingKey = name, front.UUID, front.HasViews, cluster, args[3]
	return t, err
}

// LookUpSource is LookUp for --from. clickhouse local would take a path for a table.
func (s *Session) LookUpSource(ctx context.Context, t chsql.TableName) (*Table, error) {
	found, err := s.LookUp(ctx, t)
	if err == nil && found == nil {
		err = fmt.Errorf("--from: there is no table %s; name files with file('...') or s3('...')", t)
	}
	return found, err
}

// ExpandMacros fills in names such as {cluster}.
func (s *Session) ExpandMacros(ctx context.Context, text string) (string, error) {
	if !strings.Contains(text, "{") {
		return text, nil
	}
	rows, err := s.Rows(ctx, "SELECT macro, substitution FROM system.macros")
	for _, row := range rows {
		text = strings.ReplaceAll(text, "{"+row[0]+"}", row[1])
	}
	return text, err
}

// Family is what the engine does to rows with the same key: "" for nothing,
// or Aggregating, Replacing and so on.
func (t *Table) Family() string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(t.Engine, "Replicated"), "Shared"), "MergeTree")
}

// Exists is false for a table that has only been designed.
func (t *Table) Exists() bool { return t.UUID != "" }

// HasUUID is false in an Ordinary database.
func (t *Table) HasUUID() bool { return strings.Trim(t.UUID, "0-") != "" }

// OwnArgs returns the engine's arguments, without a replicated table's path and name.
func (t *Table) OwnArgs() []string {
	if t.IsReplicated() {
		return t.EngineArgs[min(2, len(t.EngineArgs)):]
	}
	return t.EngineArgs
}

// IsReplicated is true for the Replicated engines.
func (t *Table) IsReplicated() bool { return strings.HasPrefix(t.Engine, "Replicated") }

// MergesRows is true if rows with the same key become one.
func (t *Table) MergesRows() bool {
	return strings.HasSuffix(t.Engine, "MergeTree") && t.Family() != ""
}

// KeyClauses returns the partition and sorting keys as a table's definition has them.
func (t *Table) KeyClauses() string {
	clauses := " ORDER BY (" + chsql.Commas(t.Order) + ") SETTINGS allow_nullable_key = 1"
	if len(t.Order) == 0 {
		clauses = " ORDER BY tuple() SETTINGS allow_nullable_key = 1"
	}
	if len(t.Partition) > 0 {
		clauses = " PARTITION BY (" + chsql.Commas(t.Partition) + ")" + clauses
	}
	return clauses
}

// EveryShard ends a query over a table of the user's. A Distributed table's own setting
// to skip shards that are down gives way only to one in the query's text.
const EveryShard = " SETTINGS skip_unavailable_shards = 0"

// FinalWithinPartitions makes FINAL give what the merges will.
var FinalWithinPartitions = Settings{"do_not_merge_across_partitions_select_final": "1"}
