package chsql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
)

// Secret is a literal that holds a credential.
type Secret struct {
	Name, Value string
	// Computable is true if a subquery may stand in its place.
	Computable bool
}

// Placeholder returns the query parameter that stands for the secret.
func (s Secret) Placeholder() string { return "{" + s.Name + ":String}" }

// Secrets are the credentials in table functions. SQL holds only placeholders
// for them, so what we print, or a server quotes back, has none.
type Secrets struct {
	Literals  []Secret
	Fragments []string // what must not show in an error
}

const storageFunctions = `s3|gcs|oss|cosn|hdfs|url|azure|iceberg|delta|hudi|paimon`

var (
	readsStorage   = lazy.Regexp(`(?i)^(` + storageFunctions + `)`)
	connects       = lazy.Regexp(`(?i)^(` + storageFunctions + `|mysql|postgres|mongo|redis|remote|jdbc|odbc|ytsaurus|arrowFlight)`)
	allCredentials = lazy.Regexp(`(?i)^(headers|extra_credentials)$`)
	formatName     = lazy.Regexp(`(?i)^(auto|Parquet|ORC|HiveText|Avro|Native|Arrow(Stream)?|(CSV|TSV|TabSeparated|CustomSeparated|RowBinary|JSON)(Raw|WithNames|AndTypes|Compact|Strings|EachRow|Lines)*)$`)
	harmlessWord   = lazy.Regexp(`(?i)^(|NOSIGN|none|gzip|gz|zstd|zst|lz4|bz2|xz|brotli|br|deflate|snappy)$`)
	urlStart       = lazy.Regexp(`^\w+://`)
	urlSecret      = lazy.Regexp(`^\w+://[^/:]*:([^@]+)@|\?([\w-]+=.*)`)
	bareWord       = lazy.Regexp(`^\w+$`)
)

func takesCredentials(function string) bool {
	return connects().MatchString(function) && !strings.HasSuffix(function, "Local")
}

// location returns a string literal, or a placeholder if it is a URL with a
// password or a signature.
func (s *Secrets) location(value string, computable bool) string {
	matches := urlSecret().FindAllStringSubmatch(value, -1)
	if !urlStart().MatchString(value) || matches == nil {
		return Quote(value)
	}
	return s.add(value, computable, list.Map(matches, func(match []string) string { return match[1] + match[2] })...)
}

func (s *Secrets) add(value string, computable bool, fragments ...string) string {
	i := slices.IndexFunc(s.Literals, func(known Secret) bool { return known.Value == value && known.Computable == computable })
	if i < 0 {
		i = len(s.Literals)
		s.Literals = append(s.Literals, Secret{fmt.Sprint("secret", i+1), value, computable})
		s.Fragments = append(s.Fragments, fragments...)
	}
	return s.Literals[i].Placeholder()
}

// Mask returns SQL with placeholders for the credentials of each call in it.
// The rest of the text stays as it is.
func (s *Secrets) Mask(sql string) string {
	// Inside view(), the server first looks at a call without running its subqueries.
	return s.maskText(sql, false, readsStorage().MatchString(sql))
}

// maskCall takes each string for a credential, unless it is plainly something else.
func (s *Secrets) maskCall(call Call, computable bool) Call {
	masked, afterURL := Call{Name: call.Name}, false
	onlyCredentials := allCredentials().MatchString(call.Name)
	for i, arg := range call.Args {
		isStructure := i > 0 && formatName().MatchString(Word(call.Args[i-1])) && strings.Contains(arg, " ")
		isCluster := i == 0 && strings.HasSuffix(call.Name, "Cluster")
		suspect := takesCredentials(call.Name) && !isStructure && !isCluster
		// After a URL, the server takes a name, bare or quoted, for a string.
		if word := Word(arg); suspect && afterURL && (word != arg || bareWord().MatchString(arg)) {
			arg = Quote(word)
		}
		afterURL = afterURL || urlStart().MatchString(Word(arg))
		masked.Args = append(masked.Args, s.maskText(arg, suspect || onlyCredentials, computable))
	}
	return masked
}

func (s *Secrets) maskText(text string, suspect, computable bool) string {
	var out strings.Builder
	for text != "" {
		kind, token, rest := cutToken(text)
		if kind == word && (takesCredentials(token) || allCredentials().MatchString(token)) {
			if call, after, err := CutCall(text); err == nil {
				token, rest = s.maskCall(call, computable).String(), after
			}
		} else if value, isString := Literal(token); isString && suspect && urlStart().MatchString(value) {
			token = s.location(value, computable)
		} else if isString && suspect && !formatName().MatchString(value) && !harmlessWord().MatchString(value) {
			token = s.add(value, computable, value)
		}
		out.WriteString(token)
		text = rest
	}
	return out.String()
}
