package hive

import "strings"

// Format is a format of files that Hive and ClickHouse share, by ClickHouse's name.
type Format string

// The formats that hold typed columns.
const (
	Parquet Format = "Parquet"
	ORC     Format = "ORC"
)

// Extension returns what ends the name of such a file, without the dot.
func (f Format) Extension() string { return strings.ToLower(string(f)) }

// ColumnName returns the name that a column must have in such a file. Hive reads
// an ORC column as NULL if its name holds a capital.
func (f Format) ColumnName(name string) string {
	if f == ORC {
		return strings.ToLower(name)
	}
	return name
}
