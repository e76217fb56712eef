package hive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
)

// PartitionPath returns the folders for some partition values, with a slash after each.
func PartitionPath(folders []Folder) (path string) {
	for _, folder := range folders {
		if folder.Value == "" {
			folder.Value = DefaultPartition
		}
		path += Escape(strings.ToLower(folder.Name)) + "=" + Escape(folder.Value) + "/"
	}
	return path
}

// addPartitions returns the statements that make Hive see some partitions' paths.
// Its MSCK fails on a value that is escaped, unless it is told not to look, which
// not every user may do. Its ADD PARTITION takes any value but NULL.
func addPartitions(table, location string, paths []string) string {
	repair := "MSCK REPAIR TABLE " + table + ";\n"
	occurs := func(text string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(path, text) })
	}
	switch {
	case !occurs("%"):
		return repair
	case occurs(DefaultPartition):
		return "SET hive.msck.path.validation=ignore;\n" + repair
	}
	var statements strings.Builder
	for _, path := range paths {
		values := list.Map(Folders(path), func(f Folder) string { return quoteName(f.Name) + " = " + quote(f.Value) })
		fmt.Fprintf(&statements, "ALTER TABLE %s ADD IF NOT EXISTS PARTITION (%s) LOCATION %s;\n",
			table, chsql.Commas(values), quote(strings.TrimSuffix(location, "/")+"/"+strings.TrimSuffix(path, "/")))
	}
	return statements.String()
}
