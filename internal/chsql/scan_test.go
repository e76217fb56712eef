package chsql

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCutCall(t *testing.T) {
	call, rest, err := CutCall(` s3 ('a,b)', 'it''s\'', headers('x'='y', 'z'='w'), [1, 2], Parquet) tail`)
	require.NoError(t, err)
	require.Equal(t, Call{"s3", []string{`'a,b)'`, `'it''s\''`, `headers('x'='y', 'z'='w')`, "[1, 2]", "Parquet"}}, call)
	require.Equal(t, " tail", rest)
	require.Equal(t, "it's'", Word(call.Args[1]))
	require.Equal(t, "\x01\\%\n", Word(`'\x01\%\n'`))

	for _, text := range []string{"s3('hunter2", "s3('hunter2'", "'hunter2'"} {
		_, _, err := CutCall(text)
		require.Error(t, err)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestCommentsAreNotCode(t *testing.T) {
	call, rest, err := CutCall("f(a -- it's, (\n, /* ) /* , */ ' */ $x$,)$x$) tail")
	require.NoError(t, err)
	require.Equal(t, []string{"a", "$x$,)$x$", " tail"}, append(call.Args, rest))
	require.Equal(t, []string{"a", "b c", "AND", "d"}, Identifiers("f(a) = `b c` -- e\nAND \"d\" = 'g'"))
}

func TestConjuncts(t *testing.T) {
	for condition, want := range map[string][]string{
		"":                              {},
		"a and (b OR c) AND f(d AND e)": {"a ", " (b OR c) ", " f(d AND e)"},
		"a = ' AND ' -- AND b":          {"a = ' AND ' -- AND b"},
		"a AND b OR c":                  {"a AND b OR c"},
		"a BETWEEN 1 AND 2":             {"a BETWEEN 1 AND 2"},
		"a AND b ? c : d":               {"a AND b ? c : d"},
		"CASE WHEN a AND b THEN 1 END":  {"CASE WHEN a AND b THEN 1 END"},
	} {
		require.Equal(t, want, append([]string{}, Conjuncts(condition)...))
	}
}

func TestExpressions(t *testing.T) {
	for key, want := range map[string][]string{"": nil, "tuple()": nil, "a": {"a"}, "(a, f(b, c))": {"a", "f(b, c)"}, "a, b": {"a", "b"}, "(a + 1) % 2": {"(a + 1) % 2"}} {
		require.Equal(t, want, Expressions(key), key)
	}
}

func TestParseType(t *testing.T) {
	typ := ParseType("SimpleAggregateFunction(max, Map(LowCardinality(String), Tuple(`a b` Nullable(Decimal(9, 2)), c DateTime64(3, 'UTC'))))")
	require.Equal(t, []string{"max", "Map", "String"}, []string{typ.Aggregate, typ.Family, typ.Elements[0].Base})
	tuple := typ.Elements[1]
	require.Equal(t, []string{"a b", "c"}, tuple.Fields)
	require.Equal(t, "Nullable(Decimal(9, 2))", tuple.Elements[0].String())
	require.Equal(t, "UTC", tuple.Elements[1].Zone())
	require.Empty(t, ParseType("Tuple(Decimal(9, 2), String)").Fields)
}

func TestParseTable(t *testing.T) {
	for text, want := range map[string][2]string{
		"t": {"", "t"}, "标签 库.it's": {"标签 库", "it's"}, "`a.b`.`c``d`": {"a.b", "c`d"}, `"a"."b(c)"`: {"a", "b(c)"}, "db.a`b": {"db", "a`b"},
	} {
		name, err := ParseTableName(text)
		require.NoError(t, err)
		require.Equal(t, want, [2]string{name.Database, name.Table})
	}
	for _, text := range []string{"", "a.", "a.b.c", "https://ann:hunter2@host", "s3('hunter2')"} {
		_, err := ParseTableName(text)
		require.Error(t, err, text)
	}
}

// FuzzScan wants any text, once quoted, to come back as one value.
func FuzzScan(f *testing.F) {
	f.Add("it's `a`, \\x41\n)", "s3('a', headers('b'='c'))")
	f.Add(`\`, `f('\x4`)
	f.Fuzz(func(t *testing.T, value, text string) {
		call, rest, err := CutCall("f(" + Quote(value) + "," + Name(value) + ")")
		require.NoError(t, err)
		require.Empty(t, rest)
		require.Len(t, call.Args, 2)
		require.Equal(t, []string{value, value}, []string{Word(call.Args[0]), Word(call.Args[1])})

		ParseType(text)
		Identifiers(text)
		Expressions(text)
		require.LessOrEqual(t, len(Conjuncts(text)), 1+strings.Count(strings.ToUpper(text), "AND"))
		if call, _, err := CutCall(text); err == nil {
			again, _, err := CutCall(call.String())
			require.NoError(t, err)
			require.Equal(t, call, again)
		}
		if name, err := ParseTableName(text); err == nil && name.Database != "" {
			again, err := ParseTableName(name.SQL())
			require.NoError(t, err)
			require.Equal(t, name, again)
		}
	})
}
