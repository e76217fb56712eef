package chsql

import (
	"errors"
	"strings"
)

// Endpoint is what --from or --to names: a table, files, or another table function.
type Endpoint struct {
	Table    TableName
	Function string   // the function's name, or "" for a table
	Files    *FileSet // nil unless the function reads files at a path given as a string

	text, call string
}

// ParseEndpoint reads a table's name or a call, whose credentials go into secrets.
func ParseEndpoint(text string, secrets *Secrets) (Endpoint, error) {
	if !IsCall(text) {
		table, err := ParseTableName(text)
		return Endpoint{Table: table}, err
	}
	call, rest, err := CutCall(text)
	if err != nil {
		return Endpoint{}, err
	} else if strings.TrimSpace(rest) != "" {
		return Endpoint{}, errors.New("text follows the closing bracket")
	}
	masked := secrets.Mask(strings.TrimSpace(text))
	return Endpoint{Function: call.Name, Files: parseFileSet(call, secrets), text: text, call: masked}, nil
}

// Text returns a call as the user wrote it. It must not be sent or shown, as it may hold secrets.
func (e Endpoint) Text() string { return e.text }

// SQL returns what follows FROM: the user's own text, but for its secrets.
func (e Endpoint) SQL() string {
	if e.Function != "" {
		return e.call
	}
	return e.Table.SQL()
}
