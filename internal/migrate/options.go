// Package migrate imports a source into a table, and verifies one against the
// other. It only drives SQL: every row stays inside the server.
package migrate

import (
	"errors"
	"strconv"
	"strings"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/migrate/source"
)

// Options are the flags of chroaring verify, which import has too.
type Options struct {
	From, To, Where string
	Bitmaps         []string
	Columns         []source.Derivation
	Format          formats.Format
	TrustKeys       bool
	Settings        clickhouse.Settings
	Zone, EscapedBy string
	MaxRejects      *RejectLimit
	SplitBits       *int // nil leaves the sets whole
}

// Mode says what becomes of rows that the target has in scope, and the source does not.
type Mode int

// The modes: those rows fail their partition, are dropped, or stay.
const (
	Refuse Mode = iota
	Replace
	Append
)

// ImportOptions are the flags of chroaring import.
type ImportOptions struct {
	Options
	Mode    Mode
	Rejects string

	Create      bool
	Element     formats.Element // for Create
	PartitionBy string          // for Create
	Cluster     string          // for Create

	AllowNonAtomic bool
	DryRun         bool
}

// RejectLimit is the most bad rows that a partition may have.
type RejectLimit struct {
	text      string
	value     float64
	isPercent bool
}

// ParseRejectLimit reads N or P%.
func ParseRejectLimit(text string) (*RejectLimit, error) {
	number, isPercent := strings.CutSuffix(text, "%")
	value, err := strconv.ParseFloat(number, 64)
	if isValid := err == nil && value >= 0 && (isPercent && value <= 100 || !isPercent && value == float64(uint64(value))); !isValid {
		return nil, errors.New("expected a number of rows, or a share of them such as 0.5%")
	}
	return &RejectLimit{text, value, isPercent}, nil
}

func (l *RejectLimit) allows(bad, all uint64) bool {
	if l.isPercent {
		return float64(bad)*100 <= l.value*float64(all)
	}
	return float64(bad) <= l.value
}

// ParseSplitBits reads the N of --split-bits.
func ParseSplitBits(text string) (*int, error) {
	bits, err := strconv.Atoi(text)
	if err != nil || bits < 0 || bits > formats.MaxSplitBits {
		return nil, errors.New("expected a number of bits from 0 to 64")
	}
	return &bits, nil
}

// ParseDerivation reads TARGET=EXPRESSION.
func ParseDerivation(text string) (source.Derivation, error) {
	name, expression, _ := strings.Cut(text, "=")
	if name, expression = strings.TrimSpace(name), strings.TrimSpace(expression); name == "" || expression == "" {
		return source.Derivation{}, errors.New("expected TARGET=EXPRESSION")
	}
	return source.Derivation{Name: strings.Trim(name, "`"), Expression: expression}, nil
}

// ParseEscape reads a table's escape character. Hive's own DDL doubles a backslash.
func ParseEscape(text string) (string, error) {
	if text == `\\` {
		text = `\`
	}
	if len(text) != 1 || strings.ContainsAny(text, "0123456789nrN\r\n") {
		return "", errors.New(`expected one ASCII character such as \`)
	}
	return text, nil
}
