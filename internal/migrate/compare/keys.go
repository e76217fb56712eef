package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
)

const keysShown = 5

// ByKey looks closer at pieces whose fingerprints differ. It finds those that
// differ only in how rows have merged, and for the others a few keys that differ.
func (c Comparer) ByKey(ctx context.Context, b *Batch, pieces []*Piece) error {
	pieces = list.Filter(pieces, func(p *Piece) bool { return !p.Equal && p.Source().Rows > 0 && p.Target.Rows > 0 })
	// Merging cannot explain a key that one side lacks, or that each has once.
	differs := "sumIf(__hash, __folder > 0) != sumIf(__hash, __folder = 0)"
	if c.Mapping.Merging.Unites {
		differs += " AND (count() <= 2 OR max(__folder) = 0 OR min(__folder) > 0)"
	}
	for _, chunk := range chunks(pieces) {
		if err := c.findKeys(ctx, b, chunk, false, []string{"__hash"}, differs); err != nil {
			return err
		}
		merged := list.Filter(chunk, func(p *Piece) bool { return len(p.Keys) == 0 && c.Mapping.Merging.Unites })
		if len(merged) == 0 {
			continue
		}
		if err := c.findMergedKeys(ctx, b, merged, ""); err != nil {
			return err
		}
		for _, piece := range merged {
			piece.Equal = len(piece.Keys) == 0
		}
	}
	return nil
}

// findKeys fills the pieces' Keys with those whose rows, of both sides together, meet a condition.
func (c Comparer) findKeys(ctx context.Context, b *Batch, pieces []*Piece, states bool, columns []string, condition string) error {
	fromSource, fromTarget := c.sides(b, pieces, states, append(columns, "__key", "__keyText")...)
	return c.addKeys(ctx, b, fmt.Sprintf(`SELECT __partition, __slot, any(__keyText) AS __shown FROM (%s UNION ALL %s)
		GROUP BY __partition, __slot, __key HAVING %s ORDER BY __shown`, fromSource, fromTarget, condition))
}

// addKeys gives each piece the first few of a query's keys for it.
func (c Comparer) addKeys(ctx context.Context, b *Batch, query string) error {
	rows, err := c.Session.Rows(ctx, fmt.Sprintf("%s LIMIT %d BY __partition, __slot", query, keysShown))
	for _, row := range rows {
		piece := b.byPlace[mapping.Place{Partition: row[0], Slot: row[1]}]
		piece.Keys = slices.Compact(slices.Sorted(slices.Values(append(piece.Keys, row[2]))))
	}
	return err
}

// findMergedKeys is findKeys for the keys that meet a condition and would differ once merged.
func (c Comparer) findMergedKeys(ctx context.Context, b *Batch, pieces []*Piece, condition string) error {
	return c.findKeys(ctx, b, pieces, true, append(c.stateNames(), list.Map(c.Mapping.Plain, mapping.Pair.Name)...), chsql.And(condition, c.differsOnceMerged()))
}

// FirstKeys fills the Keys of pieces that only one side has.
func (c Comparer) FirstKeys(ctx context.Context, b *Batch) error {
	for _, inSource := range []bool{true, false} {
		pieces := list.Filter(b.Pieces(), func(p *Piece) bool { return (p.Source().Rows > 0) == inSource && (p.Target.Rows > 0) != inSource })
		if len(pieces) == 0 {
			continue
		}
		side, fromTarget := c.sides(b, pieces, false, "__keyText")
		if !inSource {
			side = fromTarget
		}
		if err := c.addKeys(ctx, b, "SELECT __partition, __slot, __keyText FROM ("+side+")"); err != nil {
			return err
		}
	}
	return nil
}

// differsOnceMerged is the condition that a key's rows would merge into another row on each side.
func (c Comparer) differsOnceMerged() string {
	combined, kept := c.Mapping.Combined()
	differences := []string{"uniqExact(" + c.Mapping.Together(list.Map(kept, mapping.Pair.Name)) + ") > 1"}
	for _, state := range c.stateNames() {
		differences = append(differences, fmt.Sprintf("groupBitmapOr(%s) > least(groupBitmapOrIf(%[1]s, __folder > 0), groupBitmapOrIf(%[1]s, __folder = 0))", state))
	}
	for _, p := range combined {
		differences = append(differences, "NOT "+mergesAlike(p, c.Mapping.Merging.Combined(p.To)))
	}
	return strings.Join(differences, " OR ")
}

// mergesAlike is the condition that both sides' values of a column combine to the same.
func mergesAlike(p mapping.Pair, function string) string {
	sides := func(format string, value string) (string, string) {
		return fmt.Sprintf(format, value, "__folder > 0"), fmt.Sprintf(format, value, "__folder = 0")
	}
	inSource, inTarget := sides(function+"If(%s, %s)", p.Name())
	switch {
	case strings.HasPrefix(function, "any"): // which value stays is up to the server
		inSource, inTarget = sides("groupArrayIf(toString(tuple(%s)), %s)", p.Name())
		return fmt.Sprintf("hasAll(%s, %s)", inSource, inTarget)
	case strings.HasPrefix(function, "sum") && p.To.Type.IsFloat(): // and so is the order of adding
		precision := map[string]string{"Float32": "1e-5", "Float64": "1e-12"}[p.To.Type.Base]
		return fmt.Sprintf("ifNull(abs(%s - %s) <= %s * sum(abs(%s)), isNull(%[1]s) = isNull(%[2]s))", inSource, inTarget, precision, p.Name())
	case strings.HasSuffix(function, "ArrayArray"):
		inSource, inTarget = "arraySort("+inSource+")", "arraySort("+inTarget+")"
	case function == "state":
		name, parameters, has := strings.Cut(p.To.Type.Params[slices.IndexFunc(p.To.Type.Params, func(param string) bool { return param[0] > '9' })], "(")
		if name += "MergeIf"; has {
			name += "(" + strings.ReplaceAll(parameters, "%", "%%")
		}
		inSource, inTarget = sides(name+"(%s, %s)", p.Name())
	}
	return fmt.Sprintf("toString(tuple(%s)) = toString(tuple(%s))", inSource, inTarget)
}
