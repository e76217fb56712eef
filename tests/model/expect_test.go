package model

import (
	"fmt"
	"slices"
)

// The reasons to fail that more than one rule gives.
const (
	noRows       = "a folder has no rows"
	scopeIsLost  = "the target cannot express the scope"
	mergeLoses   = "a merge would lose data"
	rowsDiffer   = "the rows differ"
	otherFolders = "the target has other folders"
)

// expectation is what the contract lets an import do to one partition.
type expectation struct {
	refusals
	kept    []row            // the rows outside the scope
	wholes  [][]row          // each way to be whole; none if it must be refused
	folders map[string][]row // the source's rows
}

// history is what earlier imports have published. Once rows have been summed, the
// target's content alone cannot tell.
type history struct {
	published map[int]bool
	appended  map[string]bool
}

func (h history) record(m mode, e *expectation) {
	for _, rows := range e.folders {
		h.appended[idsOf(rows)] = h.appended[idsOf(rows)] || m == appendTo
		for _, r := range rows {
			h.published[r.id] = true
		}
	}
}

func idsOf(rows []row) string {
	var ids []int
	for _, r := range rows {
		ids = append(ids, r.id)
	}
	slices.Sort(ids)
	return fmt.Sprint(ids)
}

// expectImport covers every partition that the source or the target has.
func expectImport(g *reading, before []row, past history) map[string]*expectation {
	source, held := groupBy(g.rows, g.shape.partitionOf), groupBy(before, g.shape.partitionOf)
	expected := map[string]*expectation{}
	for _, name := range slices.Concat(sortedKeys(g.partitions), sortedKeys(held)) {
		expected[name] = expectPartition(g, name, source[name], held[name], past)
	}
	return expected
}

func expectPartition(g *reading, name string, source, held []row, past history) *expectation {
	e := &expectation{kept: filter(held, func(r row) bool { return !g.inScope(r) }), folders: groupBy(source, g.folderOf)}
	if found := g.partitions[name]; found != nil {
		e.refusals = refusals{slices.Clone(found.required), slices.Clone(found.allowed)}
	}
	if g.partitions[name] == nil && len(e.kept) < len(held) && len(filter(g.scopeColumns(), g.shape.has)) < len(g.scopeColumns()) {
		// The source has nothing for this partition, and nothing shows that its rows came from there.
		e.allow(scopeIsLost)
		e.kept = held
		e.wholes = [][]row{held}
		return e
	}
	e.wholes = [][]row{e.kept}
	heldByFolder := groupBy(filter(held, g.inScope), g.folderOf)
	for _, folder := range sortedKeys(e.folders, heldByFolder) {
		var wholes [][]row
		for _, result := range e.resultsFor(g, e.folders[folder], heldByFolder[folder], past) {
			for _, whole := range e.wholes {
				wholes = append(wholes, slices.Concat(whole, result))
			}
		}
		e.wholes = wholes
	}
	if sound := filter(e.wholes, func(rows []row) bool { return !g.shape.losesInMerge(rows) }); len(sound) < len(e.wholes) {
		if !g.shape.scatters { // otherwise each shard is checked afterwards
			e.wholes = sound
		}
		if len(e.wholes) == 0 {
			e.require(mergeLoses)
		}
		e.allow(mergeLoses)
	}
	if g.shape.losesInMerge(source) {
		e.allow(mergeLoses)
	}
	if len(e.required) > 0 || g.forbidden {
		e.wholes = nil
	}
	return e
}

// resultsFor lists what one folder's rows in the partition may be after exit 0.
func (e *expectation) resultsFor(g *reading, source, held []row, past history) [][]row {
	if len(held) == 0 {
		return [][]row{source}
	}
	if emptied := emptiedFolders(g, held[0]); emptied > 0 {
		if emptied == len(groupBy(g.filesOf(held[0]), g.pathOf)) && g.mode != appendTo {
			e.require(noRows)
		}
		e.allow(noRows)
	}
	switch {
	case g.shape.equal(source, held):
		return [][]row{held}
	case g.mode == replace:
		e.checkScopeIsExpressible(g, source, held)
		return [][]row{source}
	case g.mode == appendTo:
		return e.appendResults(g.shape, source, held, past)
	case g.looksCut(source, held):
		e.allow("the target holds other rows")
		return [][]row{source}
	default:
		e.require("the target holds other rows")
		return nil
	}
}

func (g *reading) pathOf(f *file) string { return f.folder.of(g.levels) }

// emptiedFolders counts the folders with no rows that a row of the target could be from.
func emptiedFolders(g *reading, r row) (count int) {
	for _, files := range groupBy(g.filesOf(r), g.pathOf) {
		if !slices.ContainsFunc(files, func(f *file) bool { return len(f.rows) > 0 }) {
			count++
		}
	}
	return count
}

func (e *expectation) checkScopeIsExpressible(g *reading, source, held []row) {
	dropsRows := slices.ContainsFunc(held, func(r row) bool { return !g.shape.covers(source, r) })
	for _, column := range g.scopeColumns() {
		if !g.shape.has(column) && dropsRows {
			e.require(scopeIsLost)
		} else if !g.shape.has(column) || !g.shape.keepsApart(column) {
			e.allow(scopeIsLost)
		}
	}
}

// covers tells whether rows hold r, alone or merged into another.
func (s shape) covers(rows []row, r row) bool {
	return slices.ContainsFunc(s.merged(rows), func(other row) bool {
		if !s.unitesBitmaps() {
			return other.String() == r.String()
		}
		return s.identity(other) == s.identity(r) && len(union(other.members, r.members)) == len(other.members)
	})
}

func (e *expectation) appendResults(s shape, source, held []row, past history) [][]row {
	const someAreThere = "some of the rows to append are there"
	all := slices.Concat(held, source)
	if s.unitesBitmaps() && !s.sums() {
		return [][]row{all}
	}
	missing := without(source, held)
	if s.unitesBitmaps() {
		missing = filter(source, func(r row) bool { return !past.published[r.id] || !s.covers(held, r) })
		// Members that are there do not show whose numbers are in the sums.
		if !past.appended[idsOf(source)] && slices.ContainsFunc(source, func(r row) bool { return s.covers(held, r) }) {
			e.allow(someAreThere)
		}
	}
	results := [][]row{slices.Concat(held, missing)}
	if len(missing) > 0 && len(missing) < len(source) {
		e.allow(someAreThere)
	}
	// A new row can look like an old one, if its bitmap is empty.
	if !slices.ContainsFunc(source, func(r row) bool { return past.published[r.id] }) {
		results = append(results, all)
	}
	return results
}

// expectVerify returns the reasons why verify must, or may, exit 1.
func expectVerify(g *reading, held []row) refusals {
	expected := g.run
	for _, name := range sortedKeys(g.partitions) {
		expected.required = slices.Concat(expected.required, g.partitions[name].required)
		expected.allowed = slices.Concat(expected.allowed, g.partitions[name].allowed)
	}
	compared := filter(held, func(r row) bool {
		return g.whereCouldMatch(r) && (!g.shape.has(dayColumn) || g.pathMatches(r.cells))
	})
	if slices.ContainsFunc(compared, func(r row) bool { return emptiedFolders(g, r) > 0 }) {
		expected.allow(noRows)
	}
	switch {
	case g.shape.equal(g.rows, compared):
	case !g.shape.equal(g.rows, filter(compared, g.inScope)):
		expected.require(rowsDiffer)
	case len(g.levels) == 0:
		expected.allow("the target has other partitions")
	default:
		expected.require(otherFolders)
	}
	return expected
}
