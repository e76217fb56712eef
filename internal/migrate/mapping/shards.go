package mapping

import (
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
)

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
