package clickhouse

import (
	"cmp"
	"context"
	"fmt"
	"strings"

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

// Table is a table as the server describes it.
type Table struct {
	chsql.TableName
	UUID     string
	HasViews bool
	Cluster  string // of a Distributed table; what follows then describes its shards'

	Stored         chsql.TableName // the table that holds the rows
	DatabaseEngine string
	Engine         string
	EngineArgs     []string
	Clauses        string   // what follows the engine in its definition
	Partition      []string // the key's expressions
	Order          []string
}

// LookUp returns nil if there is no such table.
func (s *Session) LookUp(ctx context.Context, t chsql.TableName) (*Table, error) {
	query := func(t chsql.TableName) string {
		return fmt.Sprintf(`SELECT engine, engine_full, partition_key, sorting_key, toString(uuid) AS id, toUInt64(length(dependencies_table)) AS views,
			toString(ifNull((SELECT any(engine) FROM system.databases WHERE name = %s), '')) AS database_engine FROM system.tables WHERE %s`, chsql.Quote(t.Database), t.Is("name"))
	}
	rows, err := s.Rows(ctx, query(t))
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	found := &Table{TableName: t, Stored: t, UUID: rows[0][4], HasViews: rows[0][5] != "0"}
	if call, _, err := chsql.CutCall(rows[0][1]); err == nil && call.Name == "Distributed" {
		found.Stored = chsql.TableName{Database: cmp.Or(chsql.Word(call.Args[1]), t.Database), Table: chsql.Word(call.Args[2])}
		if found.Cluster, err = s.expandMacros(ctx, chsql.Word(call.Args[0])); err != nil {
			return nil, err
		}
		// No LIMIT: it would make the server break off its connections to shards.
		if rows, err = s.Rows(ctx, fmt.Sprintf("SELECT * FROM cluster(%s, view(%s))", chsql.Quote(found.Cluster), query(found.Stored))); err != nil {
			return nil, err
		} else if len(rows) == 0 {
			return nil, fmt.Errorf("%s points to %s, which no shard has", t, found.Stored)
		}
	}
	row := rows[0]
	found.Engine, found.Partition, found.Order, found.DatabaseEngine = row[0], chsql.Expressions(row[2]), chsql.Expressions(row[3]), row[6]
	if found.Clauses = strings.TrimPrefix(row[1], found.Engine); strings.HasPrefix(found.Clauses, "(") {
		var call chsql.Call
		call, found.Clauses, err = chsql.CutCall(row[1])
		found.EngineArgs = call.Args
	}
	return found, err
}

// LookUpSource is LookUp for --from. clickhouse local would take a path for a table.
func (s *Session) LookUpSource(ctx context.Context, t chsql.TableName) (*Table, error) {
	found, err := s.LookUp(ctx, t)
	if err == nil && found == nil {
		err = fmt.Errorf("--from: there is no table %s; name files with file('...') or s3('...')", t)
	}
	return found, err
}

func (s *Session) expandMacros(ctx context.Context, text string) (string, error) {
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

// FinalWithinPartitions makes FINAL give what the merges will.
var FinalWithinPartitions = Settings{"do_not_merge_across_partitions_select_final": "1"}
