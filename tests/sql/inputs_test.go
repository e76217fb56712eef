package sql

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/corpus"
)

func TestBlobsOfOtherWriters(t *testing.T) {
	for _, input := range corpus.Inputs() {
		if input.Format == "parquet" {
			continue
		}
		query := "SELECT " + fingerprint(fmt.Sprintf("bitmapFromRoaringFormat(%s, '%s')", literal(input.Content), input.Format))
		if input.Refusal != "" {
			requireFails(t, query, input.Refusal)
		} else {
			require.Equal(t, fingerprintOf(input.Members), db.Text(t, query), input.Name)
		}
		if input.Format == "clickhouse-swapped" {
			requireFails(t, "SELECT bitmapFromRoaring("+literal(input.Content)+")", input.Format)
		}
	}
}

// The server sorts a stored state's buckets by the keys as it read them.
func TestStoredSwappedStatesCanBeRepaired(t *testing.T) {
	for _, name := range []string{"jdbc-0.4.0-swapped-one-bucket.bin", "jdbc-0.4.0-swapped-many-buckets.bin"} {
		input := corpus.InputNamed(name)
		row := db.Rows(t, "SELECT %s, %s FROM (SELECT CAST(%s AS %s) AS stored)",
			fingerprint("stored"), fingerprint("bitmapFromRoaringFormat(toString(stored), 'clickhouse-swapped')"), literal(input.Content), state)[0]
		require.NotEqual(t, fingerprintOf(input.Members), row[0], name)
		require.Equal(t, fingerprintOf(input.Members), row[1], name)
	}
}
