package migrate

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/tests/harness"
)

func TestS3(t *testing.T) {
	bucket := harness.StartS3(t)
	nodes := harness.StartCluster(t, harness.ClusterOptions{Options: harness.Options{Engine: cmp.Or(os.Getenv("CHROARING_TEST_ENGINE"), harness.CurrentEngine)}, Replicas: 1, NoKeeper: true}).Nodes()
	s := server{nodes[0], t}
	s.exec("CREATE DATABASE cdp")
	s3 := func(path, secret string) string {
		return fmt.Sprintf("s3('%s/%s', '%s', %s, Parquet)", bucket, path, harness.S3Key, chsql.Quote(secret))
	}
	s.createTags(daily)
	s.exec("INSERT INTO cdp.tags SELECT arrayJoin(['1', '中 文:%,}']), 'a', bitmapBuild([1, 4294967301])")
	s.DSN = fmt.Sprintf("clickhouse://%s:%s@127.0.0.1:%d", harness.User, harness.Password, s.Port)
	to, from := s3("tags/", harness.S3Secret), s3("tags/*/*", harness.S3Secret)

	output := s.succeeds(s.exportArgs(to, "--partition-by", "dt")...)
	require.Contains(t, output, "LOCATION 's3a://hive/tags'")
	output += s.fails("exists, so nothing was written", s.exportArgs(to, "--partition-by", "dt")...)
	s.exec("INSERT INTO FUNCTION " + strings.Replace(s3("tags/dt=1/.part-0.crc", harness.S3Secret), "Parquet", "TSV", 1) + " SETTINGS use_hive_partitioning = 0 SELECT 'junk'")

	for _, source := range []string{from, strings.Replace(from, "s3(", "s3Cluster(sharded, ", 1), s3("*/dt=*/*", harness.S3Secret)} {
		s.createTags(daily)
		output += s.imports(source, "--dry-run") + s.imports(source)
		s.requireTags("1 a [1,4294967301]", "中 文:%,} a [1,4294967301]")
	}
	require.Contains(t, output, "{secret2:String}")

	for _, source := range []string{
		s3("tags/*/*", "s3cr3t-wrong"), s3("none/*", harness.S3Secret), from + " s3cr3t", strings.TrimSuffix(from, ")"), strings.Replace(from, "Parquet", "ORC", 1),
		strings.Replace(from, "Parquet", "Parquet, 'a b c', 'd', 'e', 'f', 'g'", 1), strings.Replace(from, "'"+harness.S3Key, "+ * '"+harness.S3Key, 1),
		"view(SELECT missing FROM " + from + ")", "url('" + strings.Replace(bucket, "//", "//ann:s3cr3t@", 1) + "/x?X-Amz-Signature=s3cr3t', Parquet)",
	} {
		output += s.importFails("chroaring: ", source)
	}
	output += s.importFails("--where", from, "--where", "dt = = 1")
	s.DSN = strings.Replace(s.DSN, harness.Password, "pa55-wrong", 1)
	output += s.fails("cannot connect", s.importArgs(from)...)
	require.NotRegexp(t, "s3cr3t|pa55|"+harness.S3Key, output)
}
