package chsql

import (
	"errors"
	"regexp"
	"strings"

	"github.com/chroaring/chroaring/internal/lazy"
)

// Call is a function's name and the text of each argument, without comments.
type Call struct {
	Name string
	Args []string
}

func (c Call) String() string { return c.Name + "(" + Commas(c.Args) + ")" }

var callStart = lazy.Regexp(`^\s*(\w+)\s*\(`)

// IsCall reports whether text starts as a call does.
func IsCall(text string) bool { return callStart().MatchString(text) }

// CutCall reads the call that starts text, and returns what follows it.
func CutCall(text string) (call Call, rest string, err error) {
	match := callStart().FindStringSubmatch(text)
	if match == nil {
		return Call{}, "", errors.New("expected a function's name and an opening bracket")
	}
	call.Name, rest = match[1], text[len(match[0]):]
	var arg strings.Builder
	for depth := 1; depth > 0; {
		if rest == "" {
			return Call{}, "", errors.New("a bracket is not closed")
		}
		kind, token, after := cutToken(rest)
		switch rest = after; {
		case kind == unclosed:
			return Call{}, "", errors.New("a quote is not closed")
		case kind == blank:
			token = " "
		case token == "(" || token == "[":
			depth++
		case token == ")" || token == "]":
			depth--
		}
		if depth > 1 || depth == 1 && token != "," {
			arg.WriteString(token)
			continue
		}
		if whole := strings.Trim(arg.String(), " "); whole != "" {
			call.Args = append(call.Args, whole)
		}
		arg.Reset()
	}
	return call, rest, nil
}

// Expressions splits a key, such as "a, f(b)" or "(a, f(b))", into its elements.
func Expressions(key string) []string {
	call, _, _ := CutCall("tuple(" + key + "\n)")
	if len(call.Args) == 1 {
		inner, rest, err := CutCall("tuple" + strings.TrimPrefix(call.Args[0], "tuple"))
		if err == nil && inner.Name == "tuple" && rest == "" {
			return inner.Args
		}
	}
	return call.Args
}

// Calls returns the calls in some SQL whose names match a pattern, at any depth.
func Calls(sql string, names *regexp.Regexp) (calls []Call) {
	for sql != "" {
		kind, token, rest := cutToken(sql)
		if kind == word && names.MatchString(token) {
			if call, _, err := CutCall(sql); err == nil {
				calls = append(calls, call)
			}
		}
		sql = rest
	}
	return calls
}

// Beside these, an AND may not be the outermost operator.
var bindsLooser = lazy.Regexp(`(?i)^(OR|BETWEEN|CASE|AS|\?)$`)

// Conjuncts splits a condition into conditions that must all hold.
func Conjuncts(condition string) (conjuncts []string) {
	start := 0
	for at, depth := 0, 0; at < len(condition); {
		_, token, _ := cutToken(condition[at:])
		switch {
		case token == "(" || token == "[":
			depth++
		case token == ")" || token == "]":
			depth--
		case depth == 0 && bindsLooser().MatchString(token):
			return []string{condition}
		case depth == 0 && strings.EqualFold(token, "AND"):
			conjuncts, start = append(conjuncts, condition[start:at]), at+len(token)
		}
		at += len(token)
	}
	if condition == "" {
		return nil
	}
	return append(conjuncts, condition[start:])
}
