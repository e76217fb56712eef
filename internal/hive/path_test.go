package hive

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFolders(t *testing.T) {
	require.Equal(t, []Folder{{"a:", "12:30/100%"}, {"dt", "2=3"}}, Folders("/w/dt=1/a%3A=12%3A30%2F100%/=x/dt=2=3/file=4"))
}

func TestPatterns(t *testing.T) {
	for glob, paths := range map[string][2][]string{
		"*/*":            {{"a/b", "dt=\xb1\xb1/0", "a\n/b"}, {"a", "a/b/c"}},
		"**":             {{"a", "a/{b}/c"}, nil},
		"**/x":           {{"x", "a/b/x"}, {"ax"}},
		"d={1,2?}/a.b":   {{"d=1/a.b", "d=23/a.b"}, {"d=2/a.b", "d=1/axb"}},
		"h={08..11}":     {{"h=08", "h=11"}, {"h=8", "h=12"}},
		"h={11..8}":      {{"h=8", "h=11"}, {"h=08"}},
		"{1..999999999}": {{"5"}, {"x"}},
	} {
		for i, matches := range []bool{true, false} {
			for _, path := range paths[i] {
				require.Equal(t, matches, ParsePattern(glob).Matches(path), "%s %q", glob, path)
			}
		}
	}
}

// FuzzPath wants any value to survive as a folder, and any plain path to match itself.
func FuzzPath(f *testing.F) {
	f.Add("a/b=%41{1..3}\xb1", "dt={1,2}/**")
	f.Fuzz(func(t *testing.T, value, glob string) {
		require.Equal(t, []Folder{{"k", value}}, Folders("t/k="+Escape(value)+"/0"))
		if matches := ParsePattern(glob).Matches(glob); !strings.ContainsAny(glob, "*?{") && glob == strings.ToValidUTF8(glob, "") && len(glob) < 1000 {
			require.True(t, matches)
		}
	})
}
