package server

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

// A replicated table looks a mutation's functions up among the built-in ones
// only, to see that they are deterministic (MutationsNonDeterministicHelpers.cpp).
// Of our engines, only these two run replication.
func TestMutationsOfReplicatedTables(t *testing.T) {
	zooKeeper := harness.StartZooKeeper(t)
	for _, engine := range []string{"24.8", "25.8"} {
		t.Run(engine, func(t *testing.T) {
			var replicas []*harness.Server
			for replica := range 2 {
				s := harness.Start(t, harness.Options{Engine: engine, Config: zooKeeper +
					fmt.Sprintf("<interserver_http_host>127.0.0.1</interserver_http_host><interserver_http_port>%d</interserver_http_port>", harness.FreePort())})
				s.Text(t, "CREATE TABLE t (tag String, blob String, users AggregateFunction(groupBitmap, UInt64)) ENGINE = ReplicatedMergeTree('/%s', '%d') ORDER BY tag", engine, replica)
				replicas = append(replicas, s)
			}
			replicas[0].Text(t, "INSERT INTO t (tag, blob) SELECT untuple(arrayJoin([('a', %s), ('b', %s), ('c', %s)]))", legacy("1"), legacy("2 3"), legacy("4-6"))

			for _, step := range []struct{ mutation, want string }{
				{"ALTER TABLE t UPDATE users = bitmapFromRoaring(blob) WHERE 1", "a [1]\nb [2,3]\nc [4,5,6]"},
				{"ALTER TABLE t DELETE WHERE tupleElement(roaringInspect(blob), 'cardinality') = 1", "b [2,3]\nc [4,5,6]"},
				{"DELETE FROM t WHERE bitmapContains(bitmapFromRoaring(blob), 5)", "b [2,3]"},
			} {
				_, err := replicas[0].Try(step.mutation)
				require.ErrorContains(t, err, "Unknown function")
				replicas[0].Exec(t, step.mutation+" SETTINGS allow_nondeterministic_mutations = 1, mutations_sync = 2")
				for _, s := range replicas {
					require.Equal(t, step.want, s.Text(t, "SELECT tag, toString(bitmapToArray(users)) FROM t ORDER BY tag"), step.mutation)
				}
			}
		})
	}
}
