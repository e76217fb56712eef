package mapping

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
)

// routing deals rows to shards. A row's shard follows from its values, wherever
// it is stored. It is part of its Place, so each shard's rows are compared and
// decided on by themselves, and a rerun loads just the shards that a cut one left out.
type routing struct {
	shard string // the SQL for a row's shard, or "" if there is only one
	mark  string // stands in a slot before the shard. It differs for other keys and weights
	isAny bool   // the table lets a row be on any shard
}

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

// Shard is the SQL for a row's shard, from 1.
func (m *Mapping) Shard() string {
	if m.routing.shard == "" {
		return "1"
	}
	return m.routing.shard
}

// Misplaces is true if the rows of a place must not be on a shard.
func (m *Mapping) Misplaces(place Place, shard int) bool {
	_, own := m.CutSlot(place.Slot)
	return own != shard && !m.routing.isAny
}

// CutSlot returns the two parts of a place's slot: that of a Placement, and the shard.
func (m *Mapping) CutSlot(slot string) (folders string, shard int) {
	if m.routing.shard == "" {
		return slot, 1
	}
	at := strings.LastIndex(slot, m.routing.mark)
	return slot[:at], int(clickhouse.Number(slot[at+len(m.routing.mark):]))
}

// shardText is the SQL for the end of a slot, from that for its shard.
func (m *Mapping) shardText(shard string) string {
	if m.routing.shard == "" {
		return "''"
	}
	return chsql.Quote(m.routing.mark) + " || toString(" + shard + ")"
}
