package harness

import "testing"

// StartSpark starts Spark SQL, with Hive support, for one test. Its tables go
// into the given folder, and its clock shows UTC.
func StartSpark(t testing.TB, warehouse string) *Shell { return StartSparkIn(t, warehouse, "UTC") }

// StartSparkIn is StartSpark in another time zone.
func StartSparkIn(t testing.TB, warehouse, zone string) *Shell {
	return startShell(t, "spark", warehouse, zone)
}
