package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/version"
)

// The legacy64 of {1, 2^32+5}: misread keys would keep its count and change its members.
const (
	knownBlob    = "0000000002000000003A3000000100000000000000100000000100000000013A3000000100000000000000100000000500"
	knownMembers = "[1,4294967301]"
	// The roaring32 of 0 to 99, which becomes a large state.
	knownRun = "3B3000000100006300010000006300"
)

// symptoms map what a server says to what mends it.
var symptoms = []struct{ text, remedy string }{
	{"does not exist inside user scripts folder", "The binary is missing. Run chroaring install with --scripts-dir set to the folder named above."},
	{"is not executable inside user scripts folder", "The binary is not executable for the server's user. Run chroaring install again, and see that the folder is not mounted noexec."},
	{"must be inside user scripts folder", "The binary is a link that leads out of the scripts folder. Run chroaring install, which copies it."},
	{"run chroaring install", "The XML does not match the binary or the server. Run chroaring install --dsn on that server."},
	{"Not enough privileges", "Grant the privilege named above, or check as another user."},
	{"", "The binary did not answer. See that it is built for the server's CPU, and that `chroaring --version` runs in the scripts folder as the server's user."},
}

// Check converts known blobs on the server, or on each node of a cluster. Its
// error says what is wrong and how to mend it.
func Check(ctx context.Context, session *clickhouse.Session, cluster string, out io.Writer) error {
	return CheckOn(ctx, session, out, func(query string) string {
		if cluster == "" {
			return query
		}
		return fmt.Sprintf("SELECT * FROM clusterAllReplicas(%s, view(%s)) ORDER BY node", chsql.Quote(cluster), query)
	})
}

// CheckOn is Check on the nodes to which spread sends a query.
func CheckOn(ctx context.Context, session *clickhouse.Session, out io.Writer, spread func(query string) string) error {
	onNodes := func(query string) ([][]string, error) {
		return session.Rows(ctx, spread("SELECT hostName() || ':' || toString(tcpPort()) AS node, "+query))
	}
	loaded, err := onNodes("arrayStringConcat(groupArrayIf(name, has([" + chsql.QuoteAll(functionNames()) + "], name)), ' ') AS names FROM system.functions")
	if err != nil {
		return err
	}
	var problems []error
	for _, row := range loaded {
		problems = append(problems, checkLoaded(row[0], strings.Fields(row[1])))
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}

	// materialize keeps the first node from computing the answers for all.
	results, err := onNodes(fmt.Sprintf(`version() AS server, chroaringVersion(materialize('')) AS binary,
		toString(bitmapToArray(bitmapFromRoaring(materialize(unhex('%[1]s'))))) AS members,
		hex(bitmapToRoaring(bitmapFromRoaring(materialize('%[1]s')), 'legacy64')) AS small,
		hex(bitmapToRoaring(bitmapFromRoaringUInt32(materialize('%[2]s')), 'roaring32')) AS large`, knownBlob, knownRun))
	if err != nil {
		return diagnose(err)
	}
	for _, row := range results {
		switch node := row[0]; {
		case row[2] != version.String():
			problems = append(problems, fmt.Errorf("%s: the server runs chroaring %s, but this is %s. Run this version's chroaring install --dsn there", node, row[2], version.String()))
		case !slices.Equal(row[3:], []string{knownMembers, knownBlob, knownRun}):
			problems = append(problems, fmt.Errorf("%s: known blobs converted wrongly, to %q. Do not use this installation", node, row[3:]))
		default:
			fmt.Fprintf(out, "%s: chroaring %s works on ClickHouse %s\n", node, row[2], row[1])
		}
	}
	return errors.Join(problems...)
}

func checkLoaded(node string, loaded []string) error {
	missing := slices.DeleteFunc(functionNames(), func(name string) bool { return slices.Contains(loaded, name) })
	switch {
	case len(missing) == 0:
		return nil
	case len(loaded) == 0:
		return fmt.Errorf("%s: the config is not loaded. Run chroaring install --dsn on that server. If you have, the server's "+
			"user_defined_executable_functions_config does not match chroaring_function.xml: set --config-dir to the folder that it names", node)
	case slices.Equal(missing, []string{"bitmapToRoaring"}):
		return fmt.Errorf("%s: bitmapToRoaring is not loaded, as happens before ClickHouse 24.8. Run chroaring install --dsn on that server, which fits the XML to it", node)
	default:
		return fmt.Errorf("%s: the XML is from another version and lacks %s. Run chroaring install --dsn on that server", node, strings.Join(missing, ", "))
	}
}

func diagnose(err error) error {
	if !clickhouse.IsRefusal(err) {
		return err
	}
	i := slices.IndexFunc(symptoms, func(s struct{ text, remedy string }) bool { return strings.Contains(err.Error(), s.text) })
	return fmt.Errorf("%w\n%s", err, symptoms[i].remedy)
}
