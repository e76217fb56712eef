package model

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// shape is what the model knows of a target: what its columns can hold, where a
// row goes, and what a merge does.
type shape struct {
	types       map[string]string // without the bitmap
	defaults    map[string]bool
	element     string
	engine      string
	key         []string
	partitionBy []string // columns, or byMonth
	scatters    bool     // rows that share a key may be on different shards, where they never merge
}

const (
	byMonth = "toYYYYMM(dt)"

	plainEngine       = "MergeTree"
	aggregating       = "AggregatingMergeTree"
	summing           = "SummingMergeTree"
	summingOnlyNumber = "SummingMergeTree(n)"
	replacing         = "ReplacingMergeTree"

	sumType = "SimpleAggregateFunction(sum, Int64)"
)

func (s shape) has(column string) bool { return s.types[column] != "" }

func (s shape) merges() bool { return s.engine != plainEngine }

func (s shape) unitesBitmaps() bool { return s.engine == aggregating || s.engine == summing }

func (s shape) sums() bool {
	if !s.has(numberColumn) || slices.Contains(s.key, numberColumn) {
		return false
	}
	return strings.HasPrefix(s.engine, summing) || s.engine == aggregating && s.types[numberColumn] == sumType
}

// keepsApart tells whether rows that differ in a column can never merge.
func (s shape) keepsApart(column string) bool {
	return !s.merges() || slices.Contains(s.key, column) || slices.Contains(s.partitionBy, column)
}

func (s shape) partitionOf(r row) string {
	if slices.Contains(s.partitionBy, byMonth) {
		day := r.cells[dayColumn].text
		return "month=" + day[:min(len(day), len("2027-01"))]
	}
	return r.cells.of(s.partitionBy)
}

// identity is equal for rows that merge with no loss.
func (s shape) identity(r row) string {
	return r.cells.of(filter(sortedKeys(s.types), func(column string) bool { return column != numberColumn || !s.sums() }))
}

// merged returns the rows after every merge that loses nothing.
func (s shape) merged(rows []row) []row {
	if !s.unitesBitmaps() {
		return rows
	}
	var result []row
	for _, group := range groupBy(rows, s.identity) {
		one, sum := row{cells: maps.Clone(group[0].cells)}, int64(0)
		for _, r := range group {
			number, _ := strconv.ParseInt(r.cells[numberColumn].text, 10, 64)
			one.members, sum = union(one.members, r.members), sum+number
		}
		if s.sums() {
			one.cells[numberColumn] = text(strconv.FormatInt(sum, 10))
		}
		result = append(result, one)
	}
	return result
}

func (s shape) equal(a, b []row) bool { return spell(s.merged(a)) == spell(s.merged(b)) }

// losesInMerge tells whether a merge would drop a member or a value of one partition.
func (s shape) losesInMerge(rows []row) bool {
	// This engine removes a row whose sum is zero, bitmap and all.
	if s.engine == summingOnlyNumber && s.sums() && slices.ContainsFunc(rows, func(r row) bool { return r.cells[numberColumn] == text("0") }) {
		return true
	}
	rows = s.merged(rows)
	return s.merges() && len(groupBy(rows, func(r row) string { return r.cells.of(s.key) })) < len(rows)
}

func (s shape) holdsMembers(members []uint64) bool {
	return s.element == "UInt64" || len(members) == 0 || slices.Max(members) <= math.MaxUint32
}

// store returns the source's cells as the target holds them, and whether all fit.
func (s shape) store(source cells) (stored cells, fits bool) {
	stored, fits = cells{}, true
	for column, columnType := range s.types {
		cell, cellFits := convert(source[column], columnType, column == hourColumn)
		stored[column], fits = cell, fits && cellFits
	}
	return stored, fits
}

var (
	typeWrappers = regexp.MustCompile(`^(LowCardinality\(|Nullable\(|SimpleAggregateFunction\(sum, )*`)
	integerType  = regexp.MustCompile(`^(U?)Int(\d+)`)
	compactDay   = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)$`)
)

func convert(v value, columnType string, mayBePadded bool) (stored value, fits bool) {
	base := typeWrappers.ReplaceAllString(columnType, "")
	isDay := strings.HasPrefix(base, "Date") && !strings.HasPrefix(base, "DateTime")
	switch {
	case !v.valid && strings.Contains(columnType, "Nullable"):
		return v, true
	case strings.HasPrefix(base, "String"):
		return text(v.text), true
	case !v.valid && isDay:
		return text("1970-01-01"), true
	case !v.valid:
		return text("0"), true
	case isDay:
		return text(compactDay.ReplaceAllString(v.text, "$1-$2-$3")), true
	case integerType.MatchString(base):
		number, fits := parseInteger(v.text, base)
		if !fits || number != v.text && !mayBePadded {
			return v, false
		}
		return text(number), true
	default: // Float64 and the times hold every value that is drawn
		return v, true
	}
}

func parseInteger(digits, columnType string) (canonical string, fits bool) {
	parts := integerType.FindStringSubmatch(columnType)
	bits, _ := strconv.Atoi(parts[2])
	if parts[1] == "U" {
		number, err := strconv.ParseUint(digits, 10, bits)
		return strconv.FormatUint(number, 10), err == nil
	}
	number, err := strconv.ParseInt(digits, 10, bits)
	return strconv.FormatInt(number, 10), err == nil
}
