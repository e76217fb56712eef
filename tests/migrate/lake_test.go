package migrate

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/tests/harness"
)

// In each of these tables the row "gone" has been deleted, but is still in a file.
var lakeTables = []string{"delta_rewritten", "delta_vectors", "iceberg_rewritten", "iceberg_positions", "iceberg_vectors"}

func isDelta(table string) bool { return strings.HasPrefix(table, "delta") }

// requireLakeLoads imports a table through ClickHouse's own function for it,
// or sees it refused where the server would misread it.
func (s server) requireLakeLoads(table, from string) {
	s.createTags(daily)
	switch {
	case table == "iceberg_vectors":
		s.refuses(from).naming("puffin|delet")
		s.requireTags()
	case table == "delta_vectors" && s.Engine == "25.8":
		// This version ignores the vectors, with no error.
		s.refuses(from).naming("deletion vector")
		s.requireTags()
		s.reports(1, s.verifyArgs(from)...)
	default:
		for range 2 {
			s.imports(from)
			s.requireTags("1 a [1,4294967301]", "2 b [2]")
		}
		require.Equal(s.t, 2, s.reports(0, s.verifyArgs(from)...).Rows)
	}
}

// requireLakeFoldersRefused tries the ways to point at a table's files. source
// makes a table function from a path within the warehouse.
func (s server) requireLakeFoldersRefused(table string, source func(path string) string) {
	data, function := table+"/data", "iceberg"
	if isDelta(table) {
		data, function = table, "deltaLake"
	}
	s.createTags(daily)
	for _, path := range []string{table + "/**", data + "/*/*.parquet", data + "/dt=1/*"} {
		// The folder's name must not pass for the function's.
		advice := strings.ReplaceAll(s.refuses(source(path)).text, table, "")
		require.Contains(s.t, advice, function, path)
		s.requireTags()
	}
	require.Contains(s.t, strings.ReplaceAll(s.reports(1, s.verifyArgs(source(data+"/dt=1/*"))...).Error, table, ""), function)
}

func TestLakeTables(t *testing.T) {
	s := start(t)
	for _, table := range lakeTables {
		s.run(table+" through its function", func(s server) {
			s.copySparkWarehouse()
			// Delta needs a whole path, and Iceberg the one in its metadata.
			from := "icebergLocal('warehouse/" + table + "')"
			if isDelta(table) {
				from = "deltaLakeLocal('" + s.File("warehouse", table) + "')"
			}
			s.requireLakeLoads(table, from)
			s.requireLakeLoads(table, "view(SELECT * FROM "+from+")")
		})
		s.run(table+" as files", func(s server) {
			s.copySparkWarehouse()
			s.requireLakeFoldersRefused(table, func(path string) string { return "file('warehouse/" + path + "', Parquet)" })
		})
	}

	s.run("a Hive table beside them", func(s server) {
		s.copySparkWarehouse()
		s.write("warehouse/data/dt=1/0", "Parquet", tags("a=1"))
		s.write("warehouse/metadata/dt=1/0", "Parquet", tags("b=2"))
		s.createTags(daily)
		s.imports("file('warehouse/data/*/*', Parquet)")
		s.requireTags("1 a [1]")
	})
}

func TestLakeTablesOnS3(t *testing.T) {
	bucket := harness.StartS3(t)
	s := start(t)
	call := func(function, path, more string) string {
		return fmt.Sprintf("%s('%s/warehouse/%s', '%s', %s%s)", function, bucket, path, harness.S3Key, chsql.Quote(harness.S3Secret), more)
	}
	warehouse := os.DirFS("testdata/spark/warehouse")
	require.NoError(t, fs.WalkDir(warehouse, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(warehouse, path)
		s.Rows(t, "INSERT INTO FUNCTION %s SETTINGS use_hive_partitioning = 0 SELECT unhex('%x')", call("s3", path, ", RawBLOB"), content)
		return err
	}))
	for _, table := range lakeTables {
		s.run(table+" through its function", func(s server) {
			function := "icebergS3"
			if isDelta(table) {
				function = "deltaLake"
			}
			s.requireLakeLoads(table, call(function, table, ""))
		})
		s.run(table+" as files", func(s server) {
			s.requireLakeFoldersRefused(table, func(path string) string { return call("s3", path, ", Parquet") })
		})
	}
}

// Only the layouts are real here. The files in them are plain Parquet.
func TestOtherLayoutsThatKeepDeletedRows(t *testing.T) {
	s := start(t)
	for _, c := range []struct {
		format string
		data   []string
		marker string
	}{
		{"ACID", []string{"dt=1/base_0000001/bucket_00000", "dt=1/delete_delta_0000002_0000002_0000/bucket_00000"}, ""},
		{"ACID", []string{"dt=1/delta_0000001_0000001_0000/bucket_00000"}, "dt=1/delta_0000001_0000001_0000/_orc_acid_version"},
		{"Hudi", []string{"dt=1/f1-0_0-1-1_20270101000000000.parquet"}, ".hoodie/hoodie.properties"},
		{"Paimon", []string{"dt=1/bucket-0/data-f1-0.parquet"}, "snapshot/snapshot-1"},
	} {
		s.run(c.format, func(s server) {
			for _, path := range c.data {
				s.write("tags/"+path, "Parquet", tags("gone=9"))
			}
			if c.marker != "" {
				s.writeFile("tags/"+c.marker, []byte("{}"))
			}
			s.createTags(daily)
			for _, path := range []string{"**", "dt=1/**", c.data[0]} {
				s.refuses("file('tags/" + path + "', Parquet)").naming(c.format)
				s.requireTags()
			}
		})
	}
}
