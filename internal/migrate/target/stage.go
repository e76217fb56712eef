package target

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/internal/migrate/compare"
	"github.com/chroaring/chroaring/internal/migrate/mapping"
)

// Stage converts the changes' rows into the staging table and checks them. A
// change that must not be made gets its Refusal.
func (t *Target) Stage(ctx context.Context, b *compare.Batch, changes []*Change) error {
	if len(changes) == 0 {
		return nil
	}
	if err := t.emptyStaging(ctx); err != nil {
		return err
	}
	for _, step := range []func(context.Context, *compare.Batch, []*Change) error{t.convert, t.verify, t.refuseLossyMerges, t.refuseDoomedRows} {
		if adding := list.Filter(pending(changes), (*Change).adds); len(adding) > 0 {
			if err := step(ctx, b, adding); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Target) convert(ctx context.Context, b *compare.Batch, changes []*Change) error {
	var shares []*compare.Share
	var wanted []string
	for _, change := range changes {
		for _, step := range change.Steps {
			shares = append(shares, step.Adds...)
			wanted = append(wanted, list.Map(step.Adds, func(s *compare.Share) string { return fmt.Sprint(change.Label, step.Slot, " ", s.Folder.Number) })...)
		}
	}
	files, condition := compare.FilesOf(shares), ""
	isWanted, isRead := list.Set(shares), list.Set(files)
	for _, partition := range b.Partitions {
		if slices.ContainsFunc(partition.Shares(), func(s *compare.Share) bool { return !isWanted[s] && isRead[s.Folder.Files[0]] }) {
			condition = t.mapping.Label() + " || " + t.mapping.Slot() + " || ' ' || toString(__folder) IN (" + chsql.QuoteAll(wanted) + ")"
		}
	}
	hasBadRows := b.HasBadRows() && (condition != "" || slices.ContainsFunc(shares, func(s *compare.Share) bool { return s.Bad > 0 }))
	if err := t.session.ChangeWatched(ctx, t.mapping.Insert(t.hosts.Into(t.staging(), t.mapping.Shard()), files, hasBadRows, condition), t.comparer.OnRead); err != nil {
		return err
	}
	return t.awaitStaging(ctx)
}

const unverified = "verification failed: what ClickHouse stored differs from the source. Nothing was made visible. Did the source change meanwhile, or does it or a --column give other values each time, as now() does?"

// verify reads the staged rows back, and compares them with what the survey found in the source.
func (t *Target) verify(ctx context.Context, _ *compare.Batch, changes []*Change) error {
	expected := map[mapping.Place]compare.Fingerprint{}
	for _, change := range changes {
		for _, step := range list.Filter(change.Steps, func(s Step) bool { return s.added().Rows > 0 }) {
			expected[step.Place] = step.added()
		}
	}
	if t.isDryRun() {
		var sums []string
		for place, sum := range expected {
			sums = append(sums, place.Partition+place.Slot+" "+rowsKey(sum))
		}
		return t.session.Change(ctx, list.Map(cluster.Lanes(t.hosts.Copies()), func(lane []*cluster.Node) string {
			return fmt.Sprintf("SELECT throwIf(arraySort(groupArray(__partition || __slot || ' ' || toString(__rows) || ' ' || toString(__sum))) != [%s], %s)\nFROM (%s)",
				chsql.QuoteAll(slices.Sorted(slices.Values(sums))), chsql.Quote(unverified), t.hosts.On(lane, t.comparer.FingerprintQuery(t.staging().SQL())))
		})...)
	}
	ids, wrong := map[string][]string{}, map[string]bool{}
	for _, lane := range cluster.Lanes(t.hosts.Copies()) {
		staged, err := t.comparer.From(lane).Fingerprints(ctx, t.staging().SQL())
		if err != nil {
			return err
		}
		for place, rows := range staged {
			_, shard := t.mapping.CutSlot(place.Slot)
			ids[place.Partition] = append(ids[place.Partition], rows.IDs...)
			wrong[place.Partition] = wrong[place.Partition] || rows.Fingerprint != expected[place] || rows.ByNode[lane[shard-1]] != expected[place]
		}
		for place := range expected {
			wrong[place.Partition] = wrong[place.Partition] || staged[place].Rows == 0
		}
	}
	for _, change := range changes {
		if wrong[change.Label] || len(list.Set(ids[change.Label])) != 1 {
			change.Refusal = unverified
		} else {
			change.stagedID = ids[change.Label][0]
		}
	}
	return nil
}

// refuseLossyMerges looks for keys whose rows, new and staying, the engine would merge into less than they say.
func (t *Target) refuseLossyMerges(ctx context.Context, b *compare.Batch, changes []*Change) error {
	m := t.mapping
	combined, kept := m.Combined()
	check := func(columns []mapping.Pair, condition, reason string) error {
		rows := func(from, where string, isNew int) string {
			selected := append(list.Map(columns, mapping.Pair.Name), m.Label()+" AS __partition", m.Key()+" AS __key", m.KeyText()+" AS __shown", fmt.Sprint(isNew, " AS __new"))
			return fmt.Sprintf("SELECT %s FROM %s%s", chsql.Commas(selected), from, chsql.Where(where))
		}
		return t.refuse(ctx, changes, fmt.Sprintf(`SELECT __partition, '. One such key is (' || any(__shown) || ')' AS __detail FROM (%s UNION ALL %s)
GROUP BY __partition, __key HAVING max(__new) = 1 AND %s LIMIT 1 BY __partition`,
			rows(t.staging().SQL(), "", 1), rows(t.comparer.Target(), t.staying(b, changes), 0), condition), reason)
	}
	if m.Merging.KeepsOne {
		return check(nil, "count() > 1", "rows share a key, and "+t.table.Engine+" would keep the members of only one. Use AggregatingMergeTree, or a longer key")
	}
	if loose := list.Filter(kept, func(p mapping.Pair) bool { return !m.Merging.KeepsApart(p.To) }); len(loose) > 0 {
		reason := fmt.Sprintf("rows share a key but differ in %s, and %s would keep only one row's value. Add it to the key, or make it a SimpleAggregateFunction",
			strings.ReplaceAll(mapping.Names(loose), ", ", " or "), t.table.Engine)
		if err := check(loose, "uniqExact("+m.Together(list.Map(loose, mapping.Pair.Name))+") > 1", reason); err != nil {
			return err
		}
	}
	// SummingMergeTree adds in the column's own type.
	sums := list.Filter(combined, func(p mapping.Pair) bool { return p.To.Type.Aggregate == "" && p.To.Type.IsInteger() })
	if len(sums) == 0 {
		return nil
	}
	overflows := list.Map(sums, func(p mapping.Pair) string {
		return fmt.Sprintf("toInt256(sumWithOverflow(%s)) != sum(toInt256(%[1]s))", p.Name())
	})
	return check(sums, "("+strings.Join(overflows, " OR ")+")", "rows share a key, and their sum would overflow in "+mapping.Names(sums)+". Use a wider type")
}

// refuseDoomedRows looks for staged rows that the target would remove by itself.
func (t *Target) refuseDoomedRows(ctx context.Context, _ *compare.Batch, changes []*Change) error {
	refuse := func(condition, reason string) error {
		return t.refuse(ctx, changes, fmt.Sprintf("SELECT DISTINCT %s AS __partition, '' FROM %s WHERE %s", t.mapping.Label(), t.staging().SQL(), condition), reason)
	}
	if drops := t.mapping.Merging.Drops; drops != "" {
		if err := refuse(drops, t.table.Engine+" would remove the rows with "+drops+", and their members. Leave them out with --where, or use AggregatingMergeTree"); err != nil {
			return err
		}
	}
	for _, p := range list.Filter(t.mapping.Pairs(), func(p mapping.Pair) bool { return p.To.TTL != "" }) {
		expired := fmt.Sprintf("(%s) <= now() AND toString(tuple(%s)) != toString(tuple(defaultValueOfTypeName(%s)))", p.To.TTL, p.Name(), chsql.Quote(p.To.Type.String()))
		if err := refuse(expired, "the TTL of "+p.Name()+" would clear some of these values at once. Leave the rows out with --where, store the default with --column, or change the TTL"); err != nil {
			return err
		}
	}
	if !strings.Contains(t.table.Clauses, " TTL ") {
		return nil
	}
	return refuse("_part IN (SELECT name FROM system.parts WHERE toUInt32(delete_ttl_info_min) BETWEEN 1 AND toUInt32(now()) AND "+t.staging().Is("table")+")",
		"the target's TTL would delete some of these rows at once. Leave them out with --where, or change the TTL")
}
