package chsql

import (
	"strconv"
	"strings"

	"github.com/chroaring/chroaring/internal/lazy"
)

type tokenKind uint8

const (
	symbol tokenKind = iota
	blank            // white space or a comment
	word
	quoted // a string or a quoted name
	unclosed
)

var (
	wordStart    = lazy.Regexp(`^\w+`)
	blankStart   = lazy.Regexp(`^(\s+|(--|//|# |#!)[^\n]*)`)
	heredocStart = lazy.Regexp(`^\$\w*\$`)
)

// cutToken reads the token that starts text, as ClickHouse's Lexer.cpp does.
func cutToken(text string) (kind tokenKind, token, rest string) {
	length := 1
	switch tag := heredocStart().FindString(text); {
	case strings.IndexByte("'`\"", text[0]) >= 0:
		_, rest, closed := CutQuoted(text)
		if kind, length = quoted, len(text)-len(rest); !closed {
			kind, length = unclosed, len(text)
		}
	case strings.HasPrefix(text, "/*"):
		kind, length = blank, blockCommentLength(text)
	case tag != "" && strings.Contains(text[len(tag):], tag):
		kind, length = quoted, 2*len(tag)+strings.Index(text[len(tag):], tag)
	case blankStart().MatchString(text):
		kind, length = blank, len(blankStart().FindString(text))
	case wordStart().MatchString(text):
		kind, length = word, len(wordStart().FindString(text))
	}
	return kind, text[:length], text[length:]
}

// Block comments nest.
func blockCommentLength(text string) int {
	for at, depth := 0, 0; at+1 < len(text); at++ {
		switch text[at : at+2] {
		case "/*":
			depth, at = depth+1, at+1
		case "*/":
			if depth, at = depth-1, at+1; depth == 0 {
				return at + 1
			}
		}
	}
	return len(text)
}

// Identifiers returns the words and quoted names in an expression, less those of functions.
func Identifiers(expression string) (names []string) {
	for expression != "" {
		kind, token, rest := cutToken(expression)
		isName := kind == word || kind == quoted && (token[0] == '`' || token[0] == '"')
		if isName && !strings.HasPrefix(rest, "(") {
			names = append(names, Word(token))
		}
		expression = rest
	}
	return names
}

var escapes = map[byte]string{
	'a': "\a", 'b': "\b", 'e': "\x1b", 'f': "\f", 'n': "\n", 'r': "\r", 't': "\t", 'v': "\v", '0': "\x00", 'N': "",
	'\\': `\`, '\'': "'", '"': `"`, '`': "`", '/': "/", '=': "=",
}

// CutQuoted reads the string or quoted name that starts text, as ClickHouse
// does, and returns what follows it.
func CutQuoted(text string) (value, rest string, ok bool) {
	if text == "" || strings.IndexByte("'`\"", text[0]) < 0 {
		return "", text, false
	}
	var out strings.Builder
	for at := 1; at < len(text); at++ {
		c, last := text[at], at+1 == len(text)
		switch {
		case c == text[0] && (last || text[at+1] != c):
			return out.String(), text[at+1:], true
		case c == text[0]:
			out.WriteByte(c)
			at++
		case c != '\\' || last:
			out.WriteByte(c)
		default:
			at++
			if code, err := strconv.ParseUint(text[at+1:min(at+3, len(text))], 16, 8); text[at] == 'x' && err == nil {
				out.WriteByte(byte(code))
				at += 2
			} else if escaped, known := escapes[text[at]]; known {
				out.WriteString(escaped)
			} else {
				out.WriteString(text[at-1 : at+1])
			}
		}
	}
	return "", text, false
}

// Literal returns the value of an argument that is one string literal.
func Literal(arg string) (string, bool) {
	value, rest, ok := CutQuoted(arg)
	return value, ok && arg[0] == '\'' && rest == ""
}

// Word returns the value of an argument that is a bare word or is quoted.
func Word(arg string) string {
	if value, rest, ok := CutQuoted(arg); ok && rest == "" {
		return value
	}
	return arg
}
