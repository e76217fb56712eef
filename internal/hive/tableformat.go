package hive

import (
	"regexp"
	"slices"

	"github.com/chroaring/chroaring/internal/lazy"
)

// TableFormat is a way to keep a table in which the data files alone do not say
// which rows it has: they also hold rows that were deleted or never committed.
type TableFormat struct {
	Name   string
	Remedy string
	// Marker is a glob, from the table's folder, for a file that gives it away. It may be "".
	Marker string

	path func() *regexp.Regexp
}

const copyFirst = "Copy it into a plain table with Hive or Spark, and import that"

// TableFormats are those that we can tell.
var TableFormats = []TableFormat{
	{"a Delta table", "Read it with deltaLake(...) or deltaLakeLocal(...)", "_delta_log/*", lazy.Regexp(`(^|/)_delta_log/`)},
	{"an Iceberg table", "Read it with iceberg(...) or icebergLocal(...)", "metadata/*.metadata.json*", lazy.Regexp(`(^|/)metadata/[^/]*\.metadata\.json`)},
	{"a Hudi table", "Read a copy-on-write table with hudi(...). Otherwise: " + copyFirst, ".hoodie/hoodie.properties*", lazy.Regexp(`(^|/)\.hoodie(/|_partition_metadata)`)},
	{"a Paimon table", copyFirst, "snapshot/snapshot-*", lazy.Regexp(`(^|/)(snapshot/snapshot-\d+$|bucket-\d+/data-)`)},
	{"the output of Spark's structured streaming", copyFirst, "_spark_metadata/*", lazy.Regexp(`(^|/)_spark_metadata/`)},
	{"a transactional (ACID) Hive table", "ClickHouse has no table function for those. " + copyFirst, "", lazy.Regexp(`(^|/)((delete_)?delta_\d+_\d+(_\d+)?|base_\d{7,})(_v\d+)?/|_orc_acid_version$`)},
}

// TableFormatOf returns the format that a file's path gives away, or nil.
func TableFormatOf(path string) *TableFormat {
	if i := slices.IndexFunc(TableFormats, func(format TableFormat) bool { return format.path().MatchString(path) }); i >= 0 {
		return &TableFormats[i]
	}
	return nil
}
