package mapping

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
)

var changesEachTime = lazy.Regexp(`(?i)^(rand\w*|generate\w+|now\w*|today|yesterday|rowNumber\w+|blockNumber)$`)

// Route follows the target's sharding key and the weights of its shards.
func (m *Mapping) Route(weights []uint64) error {
	key := m.Target.ShardingKey
	if len(weights) == 1 {
		return nil
	} else if key == "" {
		return fmt.Errorf("%s has %d shards and no sharding key, so ClickHouse has no shard for a row. Give it a key, or import into each shard's own table", m.Target, len(weights))
	}
	used := list.Filter(m.Columns, func(c chsql.Column) bool { return slices.Contains(chsql.Identifiers(key), c.Name) })
	isAny := len(chsql.Calls(key, changesEachTime())) > 0
	if isAny && len(used) > 0 || slices.ContainsFunc(used, func(c chsql.Column) bool { return c.Type.IsBitmap() || m.Merging.Combined(c) != "" }) {
		return fmt.Errorf("the sharding key of %s, %s, can give a stored row another shard each time. Use rand() alone, or columns that merges leave as they are", m.Target, key)
	}
	for _, c := range m.defaulted {
		if len(chsql.Calls(c.Default, changesEachTime())) > 0 && dependsOn(key, c.Name, m.defaulted) {
			return fmt.Errorf("the sharding key of %s uses %s, whose default gives another value each time, so no rerun could find a row again. Fill it with --column", m.Target, chsql.Name(c.Name))
		}
	}
	// The key is over the Distributed table's columns, and a hash depends on the type.
	for _, c := range used {
		if front, has := chsql.FindColumn(m.Target.Front, c.Name); has && front.Type.String() != c.Type.String() {
			key = fmt.Sprintf("arrayMap(%s -> %s, [%s])[1]", chsql.Name(c.Name), key, chsql.Cast(chsql.Name(c.Name), front.Type.String()))
		}
	}
	// As in createBlockSelector.cpp, a negative key is read as an unsigned one of 32 or 64 bits.
	number := fmt.Sprintf("if(byteSize(%s) <= 4, toUInt64(toUInt32(%[1]s)), toUInt64(%[1]s))", key)
	if isAny && m.Target.MergesRows() { // rows that would merge stay together
		number = "cityHash64(" + m.Key() + ")"
	} else if isAny {
		number = "cityHash64(" + m.Together(list.Map(m.Plain, Pair.Name)) + ")"
	}
	var ends []string
	var total uint64
	for _, weight := range weights {
		total += weight
		ends = append(ends, fmt.Sprint(total))
	}
	if total == 0 {
		return fmt.Errorf("every shard of %s has the weight 0", m.Target)
	}
	shard := fmt.Sprintf("arrayFirstIndex(__end -> %s %% %d < __end, [%s])", number, total, chsql.Commas(ends))
	m.routing = routing{shard, fmt.Sprintf("\x02%.4x:", sha256.Sum256([]byte(shard))), isAny}
	return nil
}
