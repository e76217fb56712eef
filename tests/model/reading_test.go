package model

import (
	"slices"
	"strings"
)

// refusals are the reasons that the contract gives a command to fail.
type refusals struct{ required, allowed []string }

func (r *refusals) require(reason string) { r.required = append(r.required, reason) }

func (r *refusals) allow(reason string) { r.allowed = append(r.allowed, reason) }

func (r refusals) all() []string { return slices.Concat(r.required, r.allowed) }

// reading is what a request finds in the source, in the target's types.
type reading struct {
	request
	shape  shape
	levels []string

	files      []*file
	rows       []row // those to load
	rejected   []row
	run        refusals // which may stop every partition
	partitions map[string]*refusals
	forbidden  bool // nothing may be loaded at all

	// looksCut tells whether the target's rows are as a load of the source's leaves them if it is cut between shards.
	looksCut func(source, held []row) bool
}

func readSource(w *warehouse, s shape, r request, user profile) *reading {
	g := &reading{request: r, shape: s, levels: w.levels, partitions: map[string]*refusals{}}
	onPath := filter(w.files, func(f *file) bool { return r.pathMatches(f.folder) })
	g.files = filter(onPath, func(f *file) bool { return !slices.Contains(w.levels, r.where.column) || r.where.matches(f.folder) })
	for _, f := range g.files {
		g.readFile(f)
	}
	g.checkRejects()
	g.checkNames(onPath)
	g.checkAddedColumn(w)
	if w.isDelta {
		g.forbid("the folder is a Delta table")
	}
	if user.mayRefuse {
		g.run.allow("the profile has a limit")
	}
	if len(g.rows)+len(g.rejected) == 0 {
		g.run.allow("no row is selected")
	}
	if r.where.column == tagColumn && slices.ContainsFunc(g.files, func(f *file) bool { return f.types[tagColumn] != "String" }) {
		g.run.allow("--where compares a number with text")
	}
	return g
}

func (g *reading) partition(name string) *refusals {
	if g.partitions[name] == nil {
		g.partitions[name] = &refusals{}
	}
	return g.partitions[name]
}

func (g *reading) forbid(reason string) {
	g.run.require(reason)
	g.forbidden = true
}

func (g *reading) readFile(f *file) {
	damage := ""
	if f.cutShort {
		damage = "a file is cut short"
		g.run.require(damage)
	} else if !slices.Contains(f.columns, bitmapColumn) {
		damage = "a file has no bitmap column"
		g.run.allow(damage)
	}
	for _, source := range f.rows {
		if !g.where.matches(source.cells) {
			continue
		}
		stored, fits := g.shape.store(g.derive(source.cells))
		r := row{id: source.id, cells: stored, members: source.members}
		partition := g.partition(g.shape.partitionOf(r))
		isBad := source.badBlob || !g.shape.holdsMembers(r.members)
		switch {
		case damage != "":
			partition.require(damage)
		case isBad:
			g.rejected = append(g.rejected, r)
		case fits:
			g.rows = append(g.rows, r)
		default:
			partition.require("a value does not fit")
		}
		if !fits {
			partition.allow("a value does not fit")
		}
		if _, tagFits := convert(source.cells[tagColumn], g.shape.types[tagColumn], false); !tagFits && slices.Contains(g.shape.partitionBy, tagColumn) {
			g.run.allow("a value does not fit the partition key")
		}
	}
}

func (g *reading) checkRejects() {
	for name, rejected := range groupBy(g.rejected, g.shape.partitionOf) {
		if !g.allowsRejects(len(rejected)) {
			g.partition(name).require(map[bool]string{true: "a bitmap is bad", false: "too many rows are rejected"}[g.maxRejects == ""])
		}
	}
	if g.maxRejects != "" {
		return
	}
	for _, bad := range g.rejected {
		const reason = "all of a folder's rows are rejected"
		name := g.shape.partitionOf(bad)
		good := filter(g.rows, func(r row) bool { return g.sourceFolder(r) == g.sourceFolder(bad) })
		if len(good) == 0 && len(filter(g.levels, g.shape.has)) == len(g.levels) {
			g.partition(name).require(reason)
		} else if len(groupBy(good, g.shape.partitionOf)[name]) == 0 {
			g.partition(name).allow(reason)
		}
	}
}

func (g *reading) sourceFolder(r row) string {
	for _, f := range g.files {
		if slices.ContainsFunc(f.rows, func(source sourceRow) bool { return source.id == r.id }) {
			return f.folder.of(g.levels)
		}
	}
	panic("not a row of the source")
}

func (g *reading) checkNames(onPath []*file) {
	for _, f := range onPath {
		if strings.ContainsAny(f.name, "{*") || f.folder[appColumn].text == gbkName {
			g.run.allow("a path is hard to name")
		}
	}
}

func (g *reading) checkAddedColumn(w *warehouse) {
	const reason = "no file has a column of the target"
	hasIt := func(f *file) bool { return !f.cutShort && slices.Contains(f.columns, addedColumn) }
	hasRowsOfIt := func(f *file) bool { return hasIt(f) && len(f.rows) > 0 }
	switch {
	case !g.shape.has(addedColumn) || g.shape.defaults[addedColumn] || w.isLazySimple() || slices.ContainsFunc(g.files, hasRowsOfIt):
	case !w.positional && slices.ContainsFunc(w.files, hasRowsOfIt): // another partition shows that Hive has the column
	case w.declares || slices.ContainsFunc(w.files, hasIt):
		g.run.allow(reason)
	default:
		g.forbid(reason)
	}
}

// folderOf names a row's folder, as far as the target's columns can tell it.
func (g *reading) folderOf(r row) string { return r.cells.of(filter(g.levels, g.shape.has)) }

func (g *reading) filesOf(r row) []*file {
	return filter(g.files, func(f *file) bool {
		stored, _ := g.shape.store(f.folder)
		return g.folderOf(row{cells: stored}) == g.folderOf(r)
	})
}

func (g *reading) whereCouldMatch(r row) bool {
	return !g.shape.has(g.where.column) || g.where.matches(r.cells)
}

// inScope tells whether an import answers for a row of the target.
func (g *reading) inScope(r row) bool {
	if len(g.levels) == 0 {
		return g.whereCouldMatch(r) && g.partitions[g.shape.partitionOf(r)] != nil
	}
	return g.whereCouldMatch(r) && len(g.filesOf(r)) > 0
}

func (g *reading) scopeColumns() []string {
	if g.where.sql == "" {
		return g.levels
	}
	return append(slices.Clone(g.levels), g.where.column)
}
