package model

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// fault is a broken promise. Its kind is counted, and its detail is printed.
type fault struct{ kind, detail string }

// verdict is the model's view of one command.
type verdict struct {
	faults  []fault
	refusal string // why the command was right to fail
}

func (v *verdict) blame(kind, detail string) { v.faults = append(v.faults, fault{kind, detail}) }

func judgeImport(g *reading, before, after []row, ended ending, past history) verdict {
	var v verdict
	expected := expectImport(g, before, past)
	was, is := groupBy(before, g.shape.partitionOf), groupBy(after, g.shape.partitionOf)
	for name := range is {
		if expected[name] == nil {
			expected[name] = &expectation{wholes: [][]row{nil}} // it must stay empty
		}
	}
	reasons := g.run
	for _, name := range sortedKeys(expected) {
		e := expected[name]
		reasons = refusals{slices.Concat(reasons.required, e.required), slices.Concat(reasons.allowed, e.allowed)}
		if slices.ContainsFunc(e.wholes, func(whole []row) bool { return g.shape.equal(whole, is[name]) }) {
			past.record(g.mode, e)
		} else if kind := partitionFault(g, e, was[name], is[name], ended); kind != "" {
			v.blame(kind, describePartition(name, e, was[name], is[name]))
		}
	}
	if len(v.faults) == 0 {
		v.judgeExit("import", reasons, ended)
	}
	if ended.code != 0 && !ended.killed && strings.Contains(ended.stdout+ended.stderr, "Imported and verified") {
		v.blame(`a failure prints "Imported and verified"`, "")
	}
	return v
}

// partitionFault names what is wrong, if anything, with a partition that is not whole.
func partitionFault(g *reading, e *expectation, was, is []row, ended ending) string {
	unchanged := g.shape.equal(was, is)
	required := slices.Concat(g.run.required, e.required)
	switch {
	case unchanged && ended.code != 0:
		if ended.killed || len(g.run.all())+len(e.all()) > 0 {
			return ""
		}
		return "import refuses a valid partition"
	case slices.ContainsFunc(e.kept, func(r row) bool { return !g.shape.covers(is, r) }):
		return "import loses rows outside the scope"
	case len(required) > 0:
		return "import goes on although " + required[0]
	case ended.code != 0:
		return "a failure leaves a partition neither as it was nor whole"
	case g.mode == appendTo && g.shape.equal(is, slices.Concat(was, slices.Concat(slices.Collect(maps.Values(e.folders))...))):
		return "import adds rows twice"
	default:
		return "import exits 0 over rows that differ"
	}
}

func describePartition(name string, e *expectation, was, is []row) string {
	description := fmt.Sprintf("  partition (%s) was\n%s  and is\n%s", name, spell(was), spell(is))
	for _, whole := range e.wholes {
		description += "  whole, it would be\n" + spell(whole)
	}
	return description
}

func judgeVerify(g *reading, before, after []row, ended ending) verdict {
	var v verdict
	expected := expectVerify(g, before)
	v.judgeExit("verify", expected, ended)
	v.judgeReport(expected, ended)
	if len(v.faults) > 0 {
		v.faults[0].detail = fmt.Sprintf("  the source gives\n%s  the target holds\n%s", spell(g.rows), spell(before))
	}
	if !g.shape.equal(before, after) {
		v.blame("verify changes the target", spell(after))
	}
	return v
}

// judgeReport tells a difference that verify found from an error that also exits 1.
func (v *verdict) judgeReport(expected refusals, ended ending) {
	type entry struct{ Action string }
	var report struct {
		OK         bool
		Partitions []entry
	}
	if err := json.Unmarshal([]byte(ended.stdout), &report); err != nil || report.OK != (ended.code == 0) {
		v.blame("verify's JSON does not match its exit code", "")
		return
	}
	actions := groupBy(report.Partitions, func(e entry) string { return e.Action })
	differences := len(actions["missing"]) + len(actions["extra"]) + len(actions["different"])
	onlyDiffers := len(expected.all()) == 1 && slices.Contains([]string{rowsDiffer, otherFolders}, expected.all()[0])
	if onlyDiffers && ended.code == 1 && (differences == 0 || len(actions["failed"]) > 0) {
		v.blame("verify fails in place of naming a difference", "")
	}
}

func (v *verdict) judgeExit(command string, reasons refusals, ended ending) {
	switch {
	case ended.killed:
	case ended.code == 0 && len(reasons.required) > 0:
		v.blame(command+" exits 0 although "+reasons.required[0], "")
	case ended.code == 0:
	case ended.code != 1:
		v.blame(fmt.Sprint(command, " exits ", ended.code), "")
	case len(reasons.all()) == 0:
		v.blame(command+" fails on a valid case", "")
	default:
		v.refusal = reasons.all()[0]
	}
}

// judgeCreated checks that a table made by --create has room for all that the files hold.
func judgeCreated(g *reading) (faults []fault) {
	files := filter(g.files, func(f *file) bool { return !f.cutShort && len(f.rows) > 0 })
	for _, f := range files {
		for _, column := range slices.Concat(f.columns, g.levels) {
			lacksIt := func(other *file) bool { return column == addedColumn && !slices.Contains(other.columns, column) }
			switch {
			case column == bitmapColumn:
			case !g.shape.has(column):
				return []fault{{"--create leaves out a column", column}}
			case !g.shape.keepsApart(column):
				return []fault{{"--create lets a column's values merge", column}}
			case slices.ContainsFunc(files, lacksIt) && !strings.Contains(g.shape.types[column], "Nullable"):
				return []fault{{"--create has no NULL for a column that some files lack", column}}
			}
		}
	}
	return nil
}
