package migrate

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

// serveOneFile is a web server, and an S3 bucket "hive", with the one file
// tags/0. It answers only requests that carry the secret.
func serveOneFile(t *testing.T, content []byte, secret string) (address string) {
	const key = "tags/0"
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		query := r.URL.Query()
		switch {
		case password != secret && query.Get("X-Amz-Signature") != secret && r.Header.Get("X-Amz-Security-Token") != secret:
			w.WriteHeader(http.StatusForbidden)
		case query.Has("list-type"):
			var listed string
			if strings.HasPrefix(key, query.Get("prefix")) {
				listed = fmt.Sprintf(`<Contents><Key>%s</Key><Size>%d</Size><ETag>"1"</ETag><LastModified>2027-01-01T00:00:00.000Z</LastModified></Contents>`, key, len(content))
			}
			fmt.Fprintf(w, "<ListBucketResult><Name>hive</Name><IsTruncated>false</IsTruncated>%s</ListBucketResult>", listed)
		case r.URL.Path == "/hive/"+key:
			w.Header().Set("ETag", `"1"`)
			http.ServeContent(w, r, "", time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), bytes.NewReader(content))
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(web.Close)
	return web.Listener.Addr().String()
}

// Only the whole server, as the 25.8 wheel has it, keeps a query log.
func TestSecretsStayOutOfTheQueryLog(t *testing.T) {
	s := startWith(t, harness.Options{Engine: "25.8", Config: "<query_log><database>system</database><table>query_log</table></query_log>"})
	s.write("0", "Parquet", rowWith("'1' AS dt, 'a' AS tag", "1"))
	content, err := os.ReadFile(s.File("0"))
	require.NoError(t, err)
	const secret = "hush4hush"
	address := serveOneFile(t, content, secret)

	for name, from := range map[string]string{
		"an S3 session token":   "s3('http://ADDRESS/hive/tags/*', 'AKIATEST', 'hush4key', 'SECRET', Parquet)",
		"a token within a view": "view(SELECT * FROM s3('http://ADDRESS/hive/tags/0', 'AKIATEST', 'hush4key', 'SECRET', Parquet))",
		"a URL's password":      "url('http://ann:SECRET@ADDRESS/hive/tags/0', Parquet)",
		"a signed URL":          "url('http://ADDRESS/hive/tags/0?X-Amz-Expires=60&X-Amz-Signature=SECRET', Parquet)",
	} {
		s.run(name, func(s server) {
			s.exec("SYSTEM FLUSH LOGS", "TRUNCATE TABLE system.query_log")
			s.createTags(daily)
			from := strings.NewReplacer("ADDRESS", address, "SECRET", secret).Replace(from)
			output := s.imports(from)
			s.requireTags("1 a [1]")
			// The server's error quotes the URL.
			output += s.refuses(strings.Replace(from, "/tags/", "/absent/", 1)).text

			s.exec("SYSTEM FLUSH LOGS")
			log := s.Rows(s.t, "SELECT formatRow('JSONEachRow', *) FROM system.query_log")
			require.NotEmpty(s.t, log)
			for _, entry := range log {
				if at := strings.Index(entry[0], "hush4"); at >= 0 {
					require.Fail(s.t, "a secret is in the query log", entry[0][max(0, at-300):at+5])
				}
			}
			require.NotContains(s.t, output+s.succeeds(s.verifyArgs(from)...), "hush4")
		})
	}
}
