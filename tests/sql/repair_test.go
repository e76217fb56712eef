package sql

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

func TestDocumentedRepairOfMergedRows(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "formats.md"))
	require.NoError(t, err)
	repair := string(regexp.MustCompile("(?s)```sql\n(INSERT INTO repaired_tags.*?)```").FindSubmatch(page)[1])

	const stateType = "AggregateFunction(groupBitmap, UInt64)"
	name := database(t)
	tables := []string{name + ".tags", name + ".once", name + ".twice"}
	for _, table := range tables {
		db.Exec(t, "CREATE TABLE "+table+" (tag String, users "+stateType+") ENGINE = AggregatingMergeTree ORDER BY tag")
	}
	jdbc := corpus.InputNamed("jdbc-0.4.0-swapped-one-bucket.bin")
	spread := corpus.Set("1-40 0x200000005 0x12300000006 0xffff00000007")
	for _, state := range []string{
		literal(jdbc.Content), literal(corpus.SwappedState(corpus.Buckets(spread, true))),
		"toString(bitmapBuild([toUInt64(13800000000), 4294967301]))", // sound, and one member is in both readings
	} {
		db.Exec(t, "INSERT INTO "+tables[0]+" SELECT 'a', CAST("+state+" AS "+stateType+")")
	}
	db.Exec(t, "OPTIMIZE TABLE "+tables[0]+" FINAL")
	want := fingerprintOf(slices.Sorted(slices.Values(slices.Concat(jdbc.Members, spread, []uint64{4294967301}))))
	require.NotEqual(t, want, db.Text(t, "SELECT %s FROM %s", fingerprint("users"), tables[0]))

	for i, target := range tables[1:] {
		db.Exec(t, strings.NewReplacer("repaired_tags", target, "FROM tags", "FROM "+tables[i]).Replace(repair))
		require.Equal(t, want, db.Text(t, "SELECT %s FROM %s", fingerprint("users"), target))
	}
}
