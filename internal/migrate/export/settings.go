package export

import (
	"maps"

	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/hive"
)

func readSettings() clickhouse.Settings {
	settings := clickhouse.Settings{"print_pretty_type_names": "0"}
	maps.Copy(settings, clickhouse.FileSettings)
	maps.Copy(settings, clickhouse.FinalWithinPartitions)
	return settings
}

func writeSettings(table hive.Table, overwrite bool) clickhouse.Settings {
	bit := func(on bool) string {
		if on {
			return "1"
		}
		return "0"
	}
	return clickhouse.Settings{
		"output_format_parquet_string_as_string":   "0",
		"output_format_orc_string_as_string":       bit(table.MarksStringsAsText()),
		"output_format_parquet_compression_method": "snappy", // every Hive has these two
		"output_format_orc_compression_method":     "zlib",
		"output_format_parquet_write_bloom_filter": "0",
		"engine_file_truncate_on_insert":           bit(overwrite),
		"s3_truncate_on_insert":                    bit(overwrite),
		"hdfs_truncate_on_insert":                  bit(overwrite),
		"async_insert":                             "0",
	}
}
