package model

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

type mode string

const (
	byDefault mode = ""
	replace   mode = "--replace"
	appendTo  mode = "--append"
	verify    mode = "verify"

	rejectsTable = "rejects"
)

// request is one command line, in the model's terms.
type request struct {
	mode       mode
	dayPrefix  string // the path takes only days that start so
	anyDepth   bool   // the path ends in **
	where      condition
	rejects    bool
	maxRejects string

	doublesNumbers bool // with --column
}

// condition is a --where. It holds for a value in the source's spelling or the target's.
type condition struct {
	sql, column string
	holds       func(text string) bool
}

func (c condition) matches(r cells) bool {
	return c.sql == "" || r[c.column].valid && c.holds(r[c.column].text)
}

func digitsOf(day string) string { return strings.ReplaceAll(day, "-", "") }

func (r request) pathMatches(c cells) bool {
	return strings.HasPrefix(digitsOf(c[dayColumn].text), digitsOf(r.dayPrefix))
}

// derive applies --column to a row of the source.
func (r request) derive(source cells) cells {
	if !r.doublesNumbers || !source[numberColumn].valid {
		return source
	}
	number, _ := strconv.ParseFloat(source[numberColumn].text, 64)
	derived := maps.Clone(source)
	derived[numberColumn] = text(strconv.FormatFloat(2*number, 'f', -1, 64))
	return derived
}

// allowsRejects tells whether one partition may have so many bad rows.
func (r request) allowsRejects(count int) bool {
	if limit, err := strconv.Atoi(r.maxRejects); err == nil {
		return count <= limit
	}
	return count == 0 || r.maxRejects == "100%" || r.rejects && r.mode != verify
}

func drawMode(d dice) mode {
	return pick(d, byDefault, byDefault, byDefault, replace, replace, replace, appendTo, appendTo)
}

func drawRequest(d dice, w *warehouse, filtersNumbers bool) request {
	r := request{mode: drawMode(d), anyDepth: d.percent(15)}
	if len(w.levels) > 0 && d.percent(40) {
		day := pick(d, w.days...)
		r.dayPrefix = pick(d, day, day, day, day[:len(day)-2])
	}
	if d.percent(25) {
		r.where = drawCondition(d, w, filtersNumbers)
	}
	if w.hasBadBlobs && d.percent(65) || d.percent(5) {
		r.rejects, r.maxRejects = true, pick(d, "", "", "", "1", "100%")
	}
	return r
}

func drawCondition(d dice, w *warehouse, filtersNumbers bool) condition {
	day, tags := pick(d, w.days...), pickSome(d, 2, w.tags)
	options := []condition{
		{"tag = " + quote(tags[0]), tagColumn, func(tag string) bool { return tag == tags[0] }},
		{"tag IN (" + quote(tags[0]) + ", " + quote(tags[1]) + ")", tagColumn, func(tag string) bool { return slices.Contains(tags, tag) }},
		{"dt = " + quote(day), dayColumn, func(other string) bool { return digitsOf(other) == digitsOf(day) }},
		{"dt >= " + quote(day), dayColumn, func(other string) bool { return digitsOf(other) >= digitsOf(day) }},
	}
	if filtersNumbers {
		options = append(options, condition{"n > 30", numberColumn, func(digits string) bool {
			number, _ := strconv.ParseFloat(digits, 64)
			return number > 30
		}})
	}
	return pick(d, options...)
}

// from is the table function for a warehouse in the server's folder root.
func (r request) from(w *warehouse, root string) string {
	parts := []string{root}
	if r.dayPrefix != "" {
		parts = append(parts, "dt="+r.dayPrefix+map[bool]string{false: "*"}[slices.Contains(w.days, r.dayPrefix)])
	}
	if r.anyDepth {
		parts = append(parts, "**")
	} else {
		for _, level := range w.levels[len(parts)-1:] {
			parts = append(parts, level+"=*")
		}
		parts = append(parts, "*")
	}
	arguments := []string{quote(strings.Join(parts, "/"))}
	if w.namesFormat {
		arguments = append(arguments, w.format)
	} else if w.declares {
		arguments = append(arguments, "auto")
	}
	if w.declares {
		arguments = append(arguments, quote(w.structure()))
	}
	return "file(" + strings.Join(arguments, ", ") + ")"
}

func (w *warehouse) structure() string {
	var columns []string
	for _, column := range w.columns {
		columns = append(columns, fmt.Sprintf(map[bool]string{true: "%s Nullable(%s)", false: "%s %s"}[w.declaresNulls], column, w.newestTypes()[column]))
	}
	return strings.Join(columns, ", ")
}

// arguments is the command line, less the DSN and the flags that make a table.
func (r request) arguments(w *warehouse, g *target) []string {
	args := []string{"import", "--from", r.from(w, g.database), "--to", g.table(), "--bitmap", bitmapColumn}
	if r.mode == verify {
		args[0] = string(verify)
		args = append(args, "--json")
	} else if r.mode != byDefault {
		args = append(args, string(r.mode))
	}
	if r.where.sql != "" {
		args = append(args, "--where", r.where.sql)
	}
	if r.rejects && r.mode != verify {
		args = append(args, "--rejects", g.database+"."+rejectsTable)
	}
	if r.maxRejects != "" {
		args = append(args, "--max-rejects", r.maxRejects)
	}
	if r.doublesNumbers {
		args = append(args, "--column", "n=n * 2")
	}
	if w.escaped {
		args = append(args, "--escaped-by", `\`)
	}
	columnZone := map[bool]string{true: "Asia/Shanghai", false: "UTC"}[strings.Contains(g.shape.types[timeColumn], "Shanghai")]
	if w.has(timeColumn) && w.format != parquet && w.zone != columnZone {
		args = append(args, "--time-zone", w.zone)
	}
	return args
}
