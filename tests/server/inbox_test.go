package server

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

// post sends a statement over HTTP, which takes an INSERT's data in its text.
func post(t *testing.T, s *harness.Server, sql string) (reply string) {
	response, err := http.Post(fmt.Sprintf("http://127.0.0.1:%d/", s.HTTPPort), "text/plain", strings.NewReader(sql))
	require.NoError(t, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return string(body)
}

// These are the tables that the migration guide recommends.
func TestAnInboxNeverStoresABitmapThatWasNotSent(t *testing.T) {
	s := start(t, harness.Options{})
	s.Exec(t, "CREATE DATABASE cdp", `CREATE TABLE cdp.tags (tag String, users AggregateFunction(groupBitmap, UInt32)
			DEFAULT bitmapBuild([toUInt32(throwIf(materialize(1), 'insert into the inbox'))])) ENGINE = AggregatingMergeTree ORDER BY tag`,
		"CREATE TABLE cdp.inbox (tag String, encoded String, CONSTRAINT encoded_is_given CHECK encoded != '') ENGINE = Null",
		"CREATE MATERIALIZED VIEW cdp.convert TO cdp.tags AS SELECT tag, bitmapFromRoaringUInt32(encoded) AS users FROM cdp.inbox")

	// An empty refusal means that the row is stored.
	for insert, refusal := range map[string]string{
		"inbox (tag, encoded) VALUES ('named', 'BLOB')":                  "",
		"inbox VALUES ('values', 'BLOB')":                                "",
		"inbox SELECT 'select', 'BLOB'":                                  "",
		"inbox FORMAT CSVWithNames\nencoded,tag\nBLOB,csv":               "",
		`inbox FORMAT JSONEachRow {"tag": "json", "encoded": "BLOB"}`:    "",
		"inbox (tag) VALUES ('left out')":                                "encoded_is_given",
		"inbox VALUES ('null', NULL)":                                    "encoded_is_given",
		`inbox FORMAT JSONEachRow {"tag": "misspelt", "encode": "BLOB"}`: "encoded_is_given",
		"tags (tag) VALUES ('left out')":                                 "insert into the inbox",
		`tags FORMAT JSONEachRow {"tag": "direct", "encoded": "BLOB"}`:   "insert into the inbox",
		"tags FORMAT CSVWithNames\nencoded,tag\nBLOB,direct":             "insert into the inbox",
	} {
		reply := post(t, s, "INSERT INTO cdp."+strings.Replace(insert, "BLOB", "AAEFAAAA", 1))
		require.Equal(t, refusal == "", reply == "", "%s: %s", insert, reply)
		require.Contains(t, reply, refusal, insert)
	}
	require.NoError(t, s.Restart())
	s.Exec(t, "OPTIMIZE TABLE cdp.tags FINAL")
	require.Equal(t, "csv [5]\njson [5]\nnamed [5]\nselect [5]\nvalues [5]", s.Text(t, "SELECT tag, toString(bitmapToArray(users)) FROM cdp.tags ORDER BY tag"))
}
