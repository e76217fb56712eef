package sql

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

func TestPublishedBase64State(t *testing.T) {
	const text = "('AAUDAAAABAAAAGQAAAC7MwAAkW1dAw==')"
	require.Equal(t, "[3,4,100,13243,56454545] [3,4,100,13243,56454545] [3,4,100,13243,56454545]",
		db.Text(t, "SELECT %s, %s, %s", members("bitmapFromRoaringUInt32"+text), members("bitmapFromRoaringUInt64"+text), members("bitmapFromRoaring"+text)))
}

func TestBlobArgumentTypes(t *testing.T) {
	// It ends in a byte that is not zero, which a cast from FixedString would drop.
	blob := legacy("1 1000")
	for _, argument := range []string{
		blob, "materialize(" + blob + ")", "toNullable(" + blob + ")", "materialize(toNullable(" + blob + "))",
		"toLowCardinality(materialize(" + blob + "))", "toLowCardinality(materialize(toNullable(" + blob + ")))",
		"toFixedString(materialize(" + blob + "), 29)", "toFixedString(" + blob + ", 35)", "toNullable(toFixedString(materialize(" + blob + "), 35))",
		"CAST(materialize(" + blob + ") AS SimpleAggregateFunction(anyLast, String))",
		"CAST(materialize(" + blob + ") AS SimpleAggregateFunction(anyLast, Nullable(String)))",
	} {
		require.Equal(t, "[1,1000] [1,1000] 2\n[1,1000] [1,1000] 2", db.Text(t, "SELECT %s, %s, tupleElement(roaringInspect(%s), 'cardinality') FROM numbers(2)",
			members("bitmapFromRoaring("+argument+")"), members("bitmapFromRoaringFormatInt16("+argument+", 'auto')"), argument), argument)
	}
}

func TestFixedStringThatEndsInZero(t *testing.T) {
	// Newer servers cast it to String, and so cut the blob short.
	fixed := "toFixedString(materialize(" + legacy("1 2") + "), 29)"
	if rows, err := db.Try("SELECT " + members("bitmapFromRoaring("+fixed+")")); err != nil {
		require.ErrorContains(t, err, "the blob is cut off")
	} else {
		require.Equal(t, "[1,2]", rows[0][0])
	}
	require.Equal(t, "[1,2]", db.Text(t, "SELECT "+members("bitmapFromRoaring(substring("+fixed+", 1))")))
}

// Newer servers cast a state to String, which a narrower one does not survive under detection.
func TestStateAsABlob(t *testing.T) {
	const state = "bitmapBuild(materialize([1000, 1]))"
	require.Equal(t, "[1,1000] [1,1000] [1,1000] 2", db.Text(t, "SELECT %s, %s, %s, tupleElement(roaringInspect(%s), 'cardinality')", members("bitmapFromRoaringUInt16("+state+")"),
		members("bitmapFromRoaringFormatInt16("+state+", 'auto')"), members("bitmapFromRoaringFormat("+state+", 'clickhouse')"), state))
	requireMembersOr(t, "bitmapFromRoaring("+state+")", "[1,1000]", "UInt16.*UInt64.*name the format 'clickhouse'")
	requireMembersOr(t, "bitmapFromRoaring((SELECT groupBitmapState(toNullable(number)) FROM numbers(2)))", "[0,1]", "Nullable column.*name the format 'clickhouse'")
}

func requireMembersOr(t *testing.T, bitmap, want, refusal string) {
	t.Helper()
	if rows, err := db.Try("SELECT " + members(bitmap)); err == nil {
		require.Equal(t, want, rows[0][0], bitmap)
	} else if db.Version != "23.6" {
		require.Regexp(t, refusal, err.Error(), bitmap)
	}
}

// Without its trailing zeros, each of these has the size of a narrower state.
func TestSmallStateInAFixedString(t *testing.T) {
	for _, c := range []struct{ element, narrower, state, want string }{
		{"UInt64", "UInt32", "0002 0500000000000080 0000000000000000", "[0,9223372036854775813]"},
		{"UInt32", "UInt16", "0002 01000201 00000000", "[0,16908289]"},
		{"UInt32", "UInt8", "0002 01020000 00000000", "[0,513]"},
		{"UInt16", "UInt8", "0003 0102 0300 0000", "[0,3,513]"},
		{"Int32", "Int8", "0001 c8000000", "[200]"},
	} {
		state := corpus.Hex(c.state)
		fixed := fmt.Sprintf("toFixedString(materialize(%s), %d)", literal(state), len(state))
		requireMembersOr(t, "bitmapFromRoaring"+c.element+"("+fixed+")", c.want, `\b`+c.narrower+`\b.*\b`+c.element)
		require.Equal(t, c.want, db.Text(t, "SELECT "+members("bitmapFromRoaring"+c.element+"(substring("+fixed+", 1))")))
		// This is what the newer servers send.
		trimmed := literal(bytes.TrimRight(state, "\x00"))
		require.Regexp(t, c.narrower+".*"+c.element, db.Text(t, "SELECT tupleElement(roaringDigest(%s, 'auto', '%s'), 'error')", trimmed, c.element))
	}
}

func TestSmallStateInAFixedStringThatFitsNoWidth(t *testing.T) {
	requireMembersOr(t, "bitmapFromRoaring(toFixedString(toString(bitmapBuild([toUInt64(1), 2, 3])), 26))", "[1,2,3]", `the state has .*FixedString.*substring\(blob, 1\)`)
}

func TestNullAndEmpty(t *testing.T) {
	require.Equal(t, "[] [] [] 0000000000", db.Text(t, "SELECT %s, %s, %s, hex(bitmapToRoaring(NULL, 'legacy64'))",
		members("bitmapFromRoaring(NULL)"), members("bitmapFromRoaring('')"), members("bitmapFromRoaringFormatUInt32(NULL, 'doris')")))
	for _, columnType := range []string{"Nullable(String)", "LowCardinality(Nullable(String))"} {
		require.Equal(t, "[]\n[5]\n[]\n[]", db.Text(t, "SELECT %s FROM (SELECT CAST([NULL, %s, '', NULL][number + 1] AS %s) AS b FROM numbers(4))",
			members("bitmapFromRoaring(b)"), legacy("5"), columnType))
	}
	require.Empty(t, db.Text(t, "SELECT bitmapCardinality(bitmapFromRoaring(toString(number))) FROM numbers(5) WHERE number > 9"))
}

func TestFormatArgument(t *testing.T) {
	for _, format := range []string{"'LEGACY64'", "toNullable('legacy64')", "toLowCardinality(materialize('legacy64'))", "toFixedString('legacy64', 8)"} {
		require.Equal(t, "[5]", db.Text(t, "SELECT "+members("bitmapFromRoaringFormat("+legacy("5")+", "+format+")")))
	}
	require.Equal(t, "[1,2]\n[1,2]\n[1,2]\n[1,2]\n[1,2]\n[1,2]", db.Text(t,
		"SELECT %s FROM (SELECT arrayJoin(['portable64', 'legacy64', 'roaring32', 'art64', 'doris', 'starrocks']) AS f)",
		members("bitmapFromRoaringFormat(bitmapToRoaring(bitmapBuild([1, 2]), f), f)")))

	requireFails(t, "SELECT bitmapFromRoaringFormat('', 'legacy')", `unsupported format "legacy"`)
	requireFails(t, "SELECT bitmapToRoaring(bitmapBuild([1]), 'auto')", "use one of portable64, legacy64, roaring32, art64, doris, starrocks")
	requireFails(t, "SELECT bitmapFromRoaringFormat('', NULL)", `unsupported format ""`, "NULL")
	requireFails(t, "SELECT bitmapFromRoaringFormat('legacy64', repeat('x', 5000))", "are the arguments in the right order?")
	requireFails(t, "SELECT bitmapFromRoaringFormat("+legacy("5")+", 'portable64')", "the blob is valid as legacy64")
}

func TestWrongTypes(t *testing.T) {
	for _, argument := range []string{"number", "number + 0.5", "[number, 2]", "(number, 'a')", "toDate(number)", "initializeAggregation('sumState', number + 7)"} {
		from := " FROM numbers(100000)"
		requireFails(t, "SELECT sum(bitmapCardinality(bitmapFromRoaring("+argument+")))"+from, "expected a String", "at offset")
		requireFails(t, "SELECT sum(length(bitmapToRoaring("+argument+", 'legacy64')))"+from, "expected a groupBitmap state")
	}
	requireFails(t, "SELECT bitmapToRoaring("+legacy("5")+", 'legacy64')", "expected a groupBitmap state, not String")
}

func TestStatesOfOtherAggregates(t *testing.T) {
	for state, want := range map[string]string{
		"groupBitmapState(number)":                                     "[0,1,2]",
		"groupBitmapState(nullIf(number, 1))":                          "[0,2]",
		"groupBitmapState(nullIf(number * 0, 0))":                      "[]",
		"groupBitmapStateIf(number, number > 0)":                       "[1,2]",
		"groupBitmapIfState(number, number > 0)":                       "[1,2]",
		"groupBitmapIfState(nullIf(number, 1), number > 0)":            "[2]",
		"groupBitmapIfState(nullIf(number, 1), number > 9)":            "[]",
		"groupBitmapIfState(number, toNullable(number > 0))":           "[1,2]",
		"groupBitmapArrayState([number, NULL, 9])":                     "[0,1,2,9]",
		"groupBitmapOrIfState(bitmapBuild([number]), number > 9)":      "[]",
		"anyLastSimpleState(bitmapBuild([4, 5]))":                      "[4,5]",
		"groupBitmapOrState(bitmapBuild([number, 7]))":                 "[0,1,2,7]",
		"groupBitmapAndState(bitmapBuild([number, 7]))":                "[7]",
		"groupBitmapMergeState(bitmapBuild([number]))":                 "[0,1,2]",
		"bitmapAndnot(bitmapBuild(range(99)), bitmapBuild(range(99)))": "[]",
	} {
		for _, call := range []string{"(bitmapToRoaring(" + state + ", 'portable64'))", "Format(" + state + ", 'clickhouse')", "Format(toString(" + state + "), 'clickhouse')"} {
			require.Equal(t, want, db.Text(t, "SELECT %s FROM numbers(3) LIMIT 1", members("bitmapFromRoaring"+call)), call)
		}
	}
	name := database(t)
	db.Exec(t, "CREATE TABLE "+name+".t (b AggregateFunction(groupBitmapOr, AggregateFunction(groupBitmap, Int8))) ENGINE = MergeTree ORDER BY tuple()",
		"INSERT INTO "+name+".t SELECT groupBitmapOrState(bitmapBuild(CAST([-1, 2] AS Array(Int8))))")
	require.Equal(t, "[-1,2]", db.Text(t, "SELECT %s FROM %s.t", members("bitmapFromRoaringInt64(bitmapToRoaring(b, 'legacy64'))"), name))
}

// ClickHouse's own bitmapBuild is the oracle: our states must hold its members
// and combine with its states, and its states must export to the same bits.
func TestElementTypesAgainstBitmapBuild(t *testing.T) {
	random := rand.New(rand.NewPCG(2027, 3))
	for _, element := range formats.Elements() {
		var sets [][]uint64
		var blobs [][]byte
		var arrays strings.Builder
		for id := range 40 {
			set, numbers := corpus.RandomSet(random, element.Bits()), []string{}
			for i, member := range set {
				numbers = append(numbers, fmt.Sprint(member))
				if shift := 64 - element.Bits(); element.Signed() {
					set[i] = uint64(int64(member<<shift) >> shift)
					numbers[i] = fmt.Sprint(int64(set[i]))
				}
			}
			sets, blobs = append(sets, set), append(blobs, corpus.Legacy64(corpus.Buckets(set, id%2 == 0)))
			fmt.Fprintf(&arrays, `%d\t[%s]\n`, id, strings.Join(numbers, ","))
		}
		rows := db.Rows(t, `SELECT toUInt8(arraySort(bitmapToArray(ours)) = arraySort(a) AND bitmapXorCardinality(ours, theirs) = 0
				AND bitmapCardinality(bitmapXor(ours, theirs)) = 0 AND toTypeName(ours) = toTypeName(theirs)), hex(bitmapToRoaring(theirs, 'portable64'))
			FROM (SELECT id, a, bitmapFromRoaring%[1]s(blob) AS ours, bitmapBuild(a) AS theirs
				FROM %[2]s AS l JOIN format(TSV, 'id UInt32, a Array(%[1]s)', '%[3]s') AS r USING id) ORDER BY id`, element, harness.Blobs(blobs...), &arrays)
		require.Len(t, rows, len(sets))
		for i, row := range rows {
			require.Equal(t, "1", row[0], "%v set %d", element, i)
			read, err := corpus.Read(corpus.Hex(row[1]), "portable64", 0)
			require.NoError(t, err)
			require.Equal(t, sets[i], corpus.Members(read), element)
		}
	}
}

func TestSignAndWidth(t *testing.T) {
	minusOne, narrow := legacy("0xffffffffffffffff"), "'3a300000 01000000 ffff0000 10000000 ffff'"
	narrow = strings.ReplaceAll(narrow, " ", "")
	var calls []string
	for _, call := range []string{"(" + minusOne, "Int64(" + minusOne, "Int32(" + minusOne, "Int8(" + minusOne, "(" + narrow, "UInt32(" + narrow, "Int32(" + narrow, "Int64(" + narrow} {
		calls = append(calls, members("bitmapFromRoaring"+call+")"))
	}
	require.Equal(t, "[18446744073709551615] [-1] [-1] [-1] [4294967295] [4294967295] [-1] [-1]", db.Text(t, "SELECT "+strings.Join(calls, ", ")))

	requireFails(t, "SELECT bitmapFromRoaringUInt32("+legacy("1 4294967301")+")", "bitmapFromRoaringUInt32: legacy64: member 4294967301 does not fit UInt32")
	requireFails(t, "SELECT bitmapFromRoaringInt8("+legacy("0-500")+")", "member 128 does not fit Int8")
	requireFails(t, "SELECT bitmapToRoaring(bitmapBuild([4294967296]), 'roaring32')", "member 4294967296 does not fit roaring32")
}
