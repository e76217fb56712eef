package mapping

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// The SQL in this file is over rows with the target's columns, whether they are
// the target's, the staged ones or the source's.

// PlaceColumns selects a row's partition key as __p and its slot as __s. Rows are
// grouped by these, and only the groups are turned into text.
func (m *Mapping) PlaceColumns() string {
	return fmt.Sprintf("%s, tuple(%s) AS __s", m.partitionColumn(), chsql.Commas(append([]string{m.Shard()}, list.Map(m.slot, Pair.Name)...)))
}

func (m *Mapping) partitionColumn() string {
	return "tuple(" + chsql.Commas(append([]string{"0"}, m.Target.Partition...)) + ") AS __p"
}

func elements(tuple string, count int) (values []string) {
	for i := range count {
		values = append(values, fmt.Sprintf("tupleElement(%s, %d)", tuple, i+2))
	}
	return values
}

const slotSeparator = "\x01"

// repeatMarks follows the text of some values, which are those of the given expressions, if any can be a time.
func (m *Mapping) repeatMarks(values, expressions []string) (marks string) {
	for i, expression := range expressions {
		hasTime := slices.ContainsFunc(m.Columns, func(c chsql.Column) bool {
			return c.Type.Family != "AggregateFunction" && strings.Contains(c.Type.Base, "DateTime") && slices.Contains(chsql.Identifiers(expression), c.Name)
		})
		if hasTime || strings.Contains(expression, "DateTime") {
			column, _ := chsql.FindColumn(m.Columns, chsql.Word(expression))
			marks += " || " + exact.RepeatMark(values[i], column.Type)
		}
	}
	return marks
}

// Text is the SQL for a text that differs for any two values of a column.
func (m *Mapping) Text(p Pair) string {
	return "toString(" + p.Name() + ")" + m.repeatMarks([]string{p.Name()}, []string{p.Name()})
}

// Together is the same for several expressions at once.
func (m *Mapping) Together(expressions []string) string {
	return "toString(tuple(" + chsql.Commas(append([]string{"0"}, expressions...)) + "))" + m.repeatMarks(expressions, expressions)
}

func (m *Mapping) labelOf(key []string) string {
	if len(key) == 0 {
		return "'all'"
	}
	return "CAST(toString(tuple(" + chsql.Commas(key) + "))" + m.repeatMarks(key, m.Target.Partition) + ", 'String')"
}

func slotOf(values []string) string {
	return fmt.Sprintf("arrayStringConcat(CAST([%s], 'Array(String)'), %s)", chsql.Commas(list.Map(values, clickhouse.NullableCell)), chsql.Quote(slotSeparator))
}

// Label is the SQL for a row's partition, as a person would write it.
func (m *Mapping) Label() string { return m.labelOf(m.Target.Partition) }

// PlaceText is the SQL for the two fields of a Place, from __p and __s.
func (m *Mapping) PlaceText() (partition, slot string) {
	return m.labelOf(elements("__p", len(m.Target.Partition))), slotOf(elements("__s", len(m.slot))) + " || " + m.SlotEnd()
}

// SlotEnd is the SQL, from __s, for what a Place's slot has after a Placement's.
func (m *Mapping) SlotEnd() string { return m.shardText("tupleElement(__s, 1)") }

// Slot is the SQL for the slot of a row's Place.
func (m *Mapping) Slot() string {
	return slotOf(list.Map(m.slot, Pair.Name)) + " || " + m.shardText(m.Shard())
}

// PartitionCells selects, from __p, the cells that ReadPartition reads.
func (m *Mapping) PartitionCells() string {
	key := elements("__p", len(m.Target.Partition))
	cells := append([]string{m.labelOf(key)}, list.Map(key, clickhouse.NullableCell)...)
	for i := range cells {
		cells[i] += fmt.Sprint(" AS __cell", i)
	}
	return chsql.Commas(cells)
}

// ReadPartition reads the cells of PartitionCells.
func ReadPartition(cells []string) Partition {
	return Partition{cells[0], list.Map(cells[1:], clickhouse.TextOrNull)}
}

// among is the condition that a value is one of some texts, in a form by which the server skips parts.
func among(value string, texts []*string) string {
	present := list.Filter(texts, func(text *string) bool { return text != nil })
	condition := "0"
	if len(present) > 0 {
		condition = value + " IN (" + chsql.Commas(slices.Compact(slices.Sorted(slices.Values(list.Map(present, chsql.QuoteOrNull))))) + ")"
	}
	if len(present) < len(texts) {
		return "(" + condition + " OR isNull(" + value + "))"
	}
	return condition
}

// InPartitions is the condition for the rows in some partitions.
func (m *Mapping) InPartitions(partitions []Partition) string {
	var conditions []string
	for i, element := range m.Target.Partition {
		conditions = append(conditions, among("toString("+element+")", list.Map(partitions, func(p Partition) *string { return p.Values[i] })))
	}
	if len(conditions) > 1 || m.repeatMarks(m.Target.Partition, m.Target.Partition) != "" {
		conditions = append(conditions, m.Label()+" IN ("+chsql.QuoteAll(list.Map(partitions, func(p Partition) string { return p.Label }))+")")
	}
	return chsql.And(conditions...)
}

// InPlaces is the condition for the rows in some places.
func (m *Mapping) InPlaces(places []Place) string {
	return fmt.Sprintf("%s || %s IN (%s)", m.Label(), m.Slot(), chsql.QuoteAll(list.Map(places, func(p Place) string { return p.Partition + p.Slot })))
}

// keyColumns returns the columns by which a person finds a row.
func (m *Mapping) keyColumns() []Pair {
	mentioned := chsql.Identifiers(chsql.Commas(slices.Concat(m.Target.Partition, m.Target.Order)))
	inKey := list.Filter(m.Plain, func(p Pair) bool {
		return slices.Contains(mentioned, p.To.Name) || slices.ContainsFunc(m.slot, func(s Pair) bool { return s.To.Name == p.To.Name })
	})
	if len(m.Target.Order) == 0 || len(inKey) == 0 {
		return m.Plain
	}
	return inKey
}

// Key is the SQL for a text that is the same for the rows of one key.
func (m *Mapping) Key() string {
	key := list.Map(m.keyColumns(), Pair.Name)
	if m.Target.MergesRows() {
		key = m.Target.Order
	}
	return m.Together(key)
}

// Messages show only the start of a long value, and of a long key.
const (
	shownValue = 60
	shownKey   = 240
)

// KeyText is the SQL for a row's key, short enough for a message.
func (m *Mapping) KeyText() string {
	return fmt.Sprintf("leftUTF8(%s, %d)", describe(m.keyColumns(), func(text string) string { return fmt.Sprintf("leftUTF8(%s, %d)", text, shownValue) }), shownKey)
}

// RowText is the SQL for all of a row's plain columns.
func (m *Mapping) RowText() string {
	return describe(m.Plain, func(text string) string { return text })
}

func describe(pairs []Pair, shorten func(text string) string) string {
	parts := list.Map(pairs, func(p Pair) string {
		// In a tuple, a string has its quotes.
		return chsql.Quote(p.To.Name+" = ") + " || " + shorten(fmt.Sprintf("substring(toString(tuple(%s)), 2, -1)", p.Name()))
	})
	return "arrayStringConcat(CAST([" + chsql.Commas(parts) + "], 'Array(String)'), ', ')"
}
