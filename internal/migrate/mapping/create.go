package mapping

import (
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/source"
)

var narrowInteger = lazy.Regexp(`\bInt(8|16|32)\b`)

// Design returns the table that --create makes for a source, and its columns.
//
// Every other column is in the key, since merging would keep only one value of
// any that is not. Columns stay Nullable, or the members of NULL and of the
// empty string would merge.
func Design(name chsql.TableName, src *source.Source, bitmaps []string, element formats.Element, partitionBy string) (*clickhouse.Table, []chsql.Column, error) {
	var columns []chsql.Column
	for _, c := range src.Columns {
		// Later files may be from after the column was widened.
		if src.IsFiles() {
			c.Type = c.Type.WithLeaves(func(leaf chsql.Type) chsql.Type {
				return chsql.ParseType(narrowInteger().ReplaceAllString(leaf.String(), "Int64"))
			})
		}
		columns = append(columns, c)
	}
	partition := list.Map(src.FolderNames, chsql.Name)
	if src.Table != nil {
		partition = slices.Clone(src.Table.Partition)
	}
	for i, derived := range src.Derived {
		// A new column takes the place of the one that it renames, and a bitmap that of its blobs.
		reads, at := src.Reads(src.Expression(i)), chsql.IndexOf(chsql.Names(columns), derived.Name)
		if at < 0 && len(reads) == 1 && (src.Renames(i) || chsql.IndexOf(bitmaps, derived.Name) >= 0) {
			at = slices.Index(chsql.Names(columns), reads[0])
			if key := slices.Index(list.Map(partition, chsql.Word), reads[0]); key >= 0 {
				partition[key] = chsql.Name(derived.Name)
			}
		}
		// Values from folders are not Nullable, like the folders' own columns, so that they can be a partition key.
		if len(reads) > 0 && !slices.ContainsFunc(reads, func(name string) bool { return !slices.Contains(src.FolderNames, name) }) {
			derived.Type = derived.Type.NotNull()
		} else if derived.Type.Family == "Nothing" {
			derived.Type = chsql.ParseType("Nullable(String)")
		}
		if at < 0 {
			columns = append(columns, derived)
		} else {
			columns[at] = derived
		}
	}
	for _, wanted := range bitmaps {
		at := chsql.IndexOf(chsql.Names(columns), wanted)
		if at < 0 {
			return nil, nil, chsql.NoColumn("the source", wanted, columns)
		}
		columns[at].Type = chsql.ParseType(fmt.Sprintf("AggregateFunction(groupBitmap, %v)", element))
	}
	if partitionBy != "" {
		partition = chsql.Expressions(partitionBy)
	}
	keys := list.Filter(columns, func(c chsql.Column) bool { return c.Type.Family != "AggregateFunction" && c.Type.Aggregate == "" })
	t := &clickhouse.Table{TableName: name, Stored: name, Engine: "AggregatingMergeTree", Partition: partition, Order: list.Map(chsql.Names(keys), chsql.Name)}
	t.Clauses = t.KeyClauses()
	return t, columns, nil
}

// Distribute returns the Distributed table that --create --cluster puts before a table on each node.
// Rows that share a key share a shard, and so do all the days of a tag, or all the tags of a range.
func Distribute(name chsql.TableName, cluster string, stored *clickhouse.Table, isSplit bool) *clickhouse.Table {
	inPartitionKey := chsql.Identifiers(chsql.Commas(stored.Partition))
	key := list.Filter(stored.Order, func(element string) bool { return !slices.Contains(inPartitionKey, chsql.Word(element)) })
	if len(key) == 0 {
		key = append([]string{"0"}, stored.Order...)
	}
	t := *stored
	// A tuple's text is never NULL, as a sharding key must not be.
	t.TableName, t.UUID, t.Cluster, t.ShardingKey = name, "", cluster, "cityHash64(toString(tuple("+chsql.Commas(key)+")))"
	if isSplit {
		t.ShardingKey = chsql.Name(RangeColumn)
	}
	return &t
}
