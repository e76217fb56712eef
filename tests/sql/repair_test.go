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

func TestDocumentedRepairs(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "functions.md"))
	require.NoError(t, err)
	statements := regexp.MustCompile(`(?s)(ALTER TABLE|SELECT tag FROM) from_jdbc.*?;`).FindAllString(string(page), -1)
	require.Len(t, statements, 3)
	if db.Version == "23.6" {
		t.Skip("it cannot call a function in a mutation")
	}

	const negative = "0xfffffffed5fa0e00-0xfffffffed5fa0e31 0xffffffffffffffff"
	swapped := func(set string) []byte { return corpus.SwappedState(corpus.Buckets(corpus.Set(set), true)) }
	jdbc := corpus.InputNamed("jdbc-0.4.0-swapped-one-bucket.bin")
	const spread, sound = "1-40 0x200000005 0x12300000006 0xffff00000007", "4294967301 13800000000 0xffff00000008 0xfffffffe00000009"
	rows := []struct {
		tag, state string
		want       []uint64
	}{
		{"large", literal(jdbc.Content), jdbc.Members},
		{"merged", "toString(bitmapOr(bitmapOr(CAST(" + literal(jdbc.Content) + " AS " + state + "), CAST(" + literal(swapped(spread)) + " AS " + state + ")), bitmapFromRoaring(" + legacy(sound) + ")))",
			slices.Compact(slices.Sorted(slices.Values(slices.Concat(jdbc.Members, corpus.Set(spread+" "+sound)))))},
		{"negative", literal(swapped("13800000001 " + negative)), corpus.Set("13800000001 " + negative)},
		{"small", "toString(bitmapFromRoaringFormat(" + literal(swapped("7 12884901893 0xfffffffed5fa0e00")) + ", 'clickhouse'))", corpus.Set("7 12884901893 0xfffffffed5fa0e00")},
		{"sound", "toString(bitmapFromRoaring(" + legacy(sound+" "+negative) + "))", corpus.Set(sound + " " + negative)},
	}
	name := database(t)
	for _, element := range []string{"UInt64", "Int64"} {
		table, stateType := name+".of"+element, "AggregateFunction(groupBitmap, "+element+")"
		db.Exec(t, "CREATE TABLE "+table+" (tag String, users "+stateType+") ENGINE = MergeTree ORDER BY tag")
		var want []string
		for _, row := range rows {
			db.Exec(t, "INSERT INTO "+table+" SELECT '"+row.tag+"', CAST("+row.state+" AS "+stateType+")")
			want = append(want, fingerprintOf(row.want))
		}
		documented := func(i int) string { return strings.NewReplacer("from_jdbc", table, ";", "").Replace(statements[i]) }
		byKeys, find, byMembers := documented(0), documented(1), documented(2)

		require.Equal(t, "large\nmerged\nnegative\nsmall", db.Text(t, find))
		db.Exec(t, byKeys, byKeys)
		require.Equal(t, "merged\nsmall", db.Text(t, find))
		for range 2 {
			db.Exec(t, byMembers)
			require.Empty(t, db.Text(t, find))
			require.Equal(t, strings.Join(want, "\n"), db.Text(t, "SELECT %s FROM %s ORDER BY tag", fingerprint("CAST(toString(users) AS "+state+")"), table))
		}
	}
}
