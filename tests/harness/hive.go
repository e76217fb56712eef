package harness

import "testing"

// StartHive starts Hive 2.3.9 for one test, with its tables in the given folder
// and its clock in the given time zone. Unlike Spark's Hive support, it has
// Hive's own parser, readers and writers.
func StartHive(t testing.TB, warehouse, zone string) *Shell {
	return startShell(t, "hiveshell", warehouse, zone)
}
