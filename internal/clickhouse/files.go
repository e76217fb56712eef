package clickhouse

import (
	"context"
	"fmt"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
)

// FileSettings make the server read files as they are now, and as they are written.
var FileSettings = Settings{
	"use_hive_partitioning": "0", // it does not decode values
	// These caches miss a file that is written twice in one second.
	"schema_inference_use_cache_for_file": "0", "schema_inference_use_cache_for_s3": "0", "schema_inference_use_cache_for_hdfs": "0",
	"use_cache_for_count_from_files": "0", "use_parquet_metadata_cache": "0", "use_query_condition_cache": "0",
	// Without these, a missing column is read as empty values.
	"input_format_parquet_allow_missing_columns": "0", "input_format_orc_allow_missing_columns": "0", "input_format_arrow_allow_missing_columns": "0",
	// Old writers left wrong statistics, by which rows would be skipped.
	"input_format_parquet_filter_push_down": "0", "input_format_parquet_page_filter_push_down": "0",
	"input_format_parquet_bloom_filter_push_down": "0", "input_format_orc_filter_push_down": "0",
	// 25.8 fails, or crashes, on a dictionary of nothing but NULL.
	"input_format_orc_dictionary_as_low_cardinality": "0",
	"schema_inference_make_columns_nullable":         "1",
	"s3_skip_empty_files":                            "0",
}

// File is a listed file. Its path is the one that FileSet.PathColumn gives.
type File struct {
	Path  string
	Bytes uint64
}

// List returns the files that some locations match, by path, without opening them.
func (s *Session) List(ctx context.Context, set *chsql.FileSet, locations ...string) ([]File, error) {
	var listings string
	for i, location := range locations {
		if i > 0 {
			listings += " UNION ALL "
		}
		listings += fmt.Sprintf("SELECT %s AS path, toUInt64(ifNull(_size, 1)) AS bytes FROM %s", set.PathColumn(), set.At(location, "One", ""))
	}
	rows, err := s.Rows(ctx, "SELECT DISTINCT * FROM ("+listings+") ORDER BY path")
	return list.Map(rows, func(row []string) File { return File{row[0], Number(row[1])} }), err
}
