package hive

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/chroaring/chroaring/internal/lazy"
)

// Pattern matches paths as ClickHouse's globs are documented to. Unlike the
// server, it also matches names that are not UTF-8.
type Pattern struct{ compiled *regexp.Regexp }

var (
	globPart    = lazy.Regexp(`\*\*/|\*\*|[*?]|\{[^{}*]*\}|[^*?{]+|\{`)
	numberRange = lazy.Regexp(`^\{(\d{1,9})\.\.(\d{1,9})\}$`)
	wildcards   = map[string]string{"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
)

// A longer range is matched as any number.
const maxRange = 10_000

// ParsePattern reads *, **, ?, {a,b} and {1..9}.
func ParsePattern(glob string) Pattern {
	expression := globPart().ReplaceAllStringFunc(strings.ToValidUTF8(glob, "\ufffd"), func(part string) string {
		if ends := numberRange().FindStringSubmatch(part); ends != nil {
			return rangeOf(ends[1], ends[2])
		} else if wildcard, found := wildcards[part]; found {
			return wildcard
		} else if len(part) > 1 && part[0] == '{' {
			return "(?:" + strings.NewReplacer(",", "|", `\?`, "[^/]").Replace(regexp.QuoteMeta(part[1:len(part)-1])) + ")"
		}
		return regexp.QuoteMeta(part)
	})
	compiled, _ := regexp.Compile("(?s)^" + expression + "$") // nil, which matches nothing, if it is too large
	return Pattern{compiled}
}

func rangeOf(from, to string) string {
	first, _ := strconv.Atoi(from)
	last, _ := strconv.Atoi(to)
	if first > last {
		first, last, from = last, first, to
	}
	if last-first > maxRange {
		return `\d+`
	}
	var numbers []string
	for n := first; n <= last; n++ {
		number := strconv.Itoa(n)
		if from[0] == '0' {
			number = strings.Repeat("0", max(0, len(from)-len(number))) + number
		}
		numbers = append(numbers, number)
	}
	return "(?:" + strings.Join(numbers, "|") + ")"
}

// Matches reports whether the pattern matches the whole of a path.
func (p Pattern) Matches(path string) bool { return p.compiled != nil && p.compiled.MatchString(path) }
