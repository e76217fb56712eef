// Package mapping says which expression fills each column of the target, and
// which of the target's rows a command is about. It builds SQL, and needs no server.
package mapping

import (
	"fmt"
	"slices"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/engine"
	"github.com/chroaring/chroaring/internal/migrate/source"
)

// Pair is a column of the target, and where its values come from.
type Pair struct {
	To chsql.Column
	// Element and Format are those of a bitmap.
	Element formats.Element
	Format  formats.Format
	// DoubtsKeys is true if the bitmaps could be byte-swapped, and the user has not vouched for them.
	DoubtsKeys bool

	reads   []string // the source's columns
	derived int      // which --column, or -1
	copies  bool     // the one column that it reads
	isFixed bool     // a --column that is the same in every row and every run
}

// Name returns the target column's name, quoted.
func (p Pair) Name() string { return chsql.Name(p.To.Name) }

func (p Pair) hasNullFlag() bool {
	layout, _ := p.To.Type.StateLayout()
	return layout.NullFlag
}

// State is the SQL for a stored bitmap as ClickHouse's functions take it. They refuse the state of a Nullable column.
func (p Pair) State() string {
	if p.hasNullFlag() {
		return engine.State("toString("+p.Name()+")", formats.ClickHouse, p.Element)
	}
	return p.Name()
}

// Stored is the reverse of State.
func (p Pair) Stored(state string) string {
	if p.hasNullFlag() {
		return chsql.Cast(`concat('\x01', toString(`+state+"))", p.To.Type.Base)
	}
	return state
}

func (p Pair) valueIn(part source.Part) source.Value {
	if p.derived >= 0 {
		return part.Derived(p.derived)
	}
	return part.Column(p.reads[0])
}

// Mapping pairs the columns of a source and a target.
type Mapping struct {
	Source  *source.Source
	Target  *clickhouse.Table
	Columns []chsql.Column // all of the target's
	Plain   []Pair
	Bitmaps []Pair
	Merging Merging

	splitBits *int
	defaulted []chsql.Column
	routing   routing
	// What follows is known once the folders are placed.
	placed map[*source.Folder]Placement
	slot   []Pair // for each folder name that the target keeps, its column
}

// routing deals rows to shards. A row's shard follows from its values, wherever
// it is stored. It is part of its Place, so each shard's rows are compared and
// decided on by themselves, and a rerun loads just the shards that a cut one left out.
type routing struct {
	shard string // the SQL for a row's shard, or "" if there is only one
	mark  string // stands in a slot before the shard. It differs for other keys and weights
	isAny bool   // the table lets a row be on any shard
}

// Reading is how the source's bitmaps are to be read.
type Reading struct {
	Format    formats.Format
	TrustKeys bool
	SplitBits *int // if set, each row becomes one for each member >> SplitBits
}

// New pairs columns by name, or as --column says.
func New(src *source.Source, target *clickhouse.Table, columns []chsql.Column, bitmaps []string, reading Reading) (*Mapping, error) {
	merging, err := mergingOf(target, columns)
	if err != nil {
		return nil, err
	}
	m := &Mapping{Source: src, Target: target, Columns: columns, Merging: merging, splitBits: reading.SplitBits}
	if m.IsSplit() {
		if err := acceptSplit(src, target, columns); err != nil {
			return nil, err
		}
	}
	named := map[string]bool{}
	for i, wanted := range slices.Concat(bitmaps, chsql.Names(src.Derived)) {
		c, found := chsql.FindColumn(columns, wanted)
		if !found {
			return nil, chsql.NoColumn(target.String(), wanted, columns)
		} else if i < len(bitmaps) {
			named[c.Name] = true
		}
	}
	for _, to := range columns {
		if err := m.pair(to, named[to.Name], reading); err != nil {
			return nil, err
		}
	}
	return m, m.refuseUnfedDefaults()
}

// refuseUnfedDefaults stops where a default would be computed from an EPHEMERAL column's own default, and not from the source's value.
func (m *Mapping) refuseUnfedDefaults() error {
	for _, input := range m.defaulted {
		_, inSource := chsql.FindColumn(m.Source.Columns, input.Name)
		at := slices.IndexFunc(m.defaulted, func(c chsql.Column) bool {
			return c.IsStored() && slices.Contains(chsql.Identifiers(c.Default), input.Name)
		})
		if inSource && input.DefaultKind == "EPHEMERAL" && at >= 0 {
			c := m.defaulted[at]
			return fmt.Errorf("%s is computed from the EPHEMERAL column %s, which import does not fill. Make it a DEFAULT column, and pass --column \"%s=%s\"", chsql.Name(c.Name), chsql.Name(input.Name), c.Name, c.Default)
		}
	}
	return nil
}

func (m *Mapping) pair(to chsql.Column, isBitmap bool, reading Reading) error {
	src := m.Source
	p := Pair{To: to, derived: chsql.IndexOf(chsql.Names(src.Derived), to.Name), copies: true}
	from, found := chsql.FindColumn(src.Columns, to.Name)
	if p.reads = []string{from.Name}; p.derived >= 0 {
		from, found = src.Derived[p.derived], true
		p.reads, p.copies = src.Reads(src.Expression(p.derived)), src.Renames(p.derived)
		p.isFixed = isLiteral(src.Expression(p.derived))
	}
	takesValues := to.DefaultKind == "" || to.DefaultKind == "DEFAULT"
	layout, _ := to.Type.StateLayout()
	element, elementErr := formats.ParseElement(layout.Element)
	switch {
	case m.isRange(to) && !isBitmap:
		m.Plain = append(m.Plain, Pair{To: to, derived: -1})
	case !takesValues && p.derived >= 0 && !isBitmap:
		return fmt.Errorf("--column: %s is %s, so it takes no values", p.Name(), to.DefaultKind)
	case !isBitmap && (!takesValues || !found && to.DefaultKind != ""):
		if to.Type.IsBitmap() && to.DefaultKind != "ALIAS" {
			return fmt.Errorf("the bitmap column %s would be left to its %s expression, unverified; name it with --bitmap", p.Name(), to.DefaultKind)
		}
		m.defaulted = append(m.defaulted, to)
	case !found && to.Name == RangeColumn:
		return fmt.Errorf("%w. If the target is split by ID range, pass its --split-bits. Otherwise say what to store with --column range=EXPRESSION", chsql.NoColumn("the source", to.Name, src.Columns))
	case !found:
		return fmt.Errorf("%w. Say what to store with --column %s=EXPRESSION", chsql.NoColumn("the source", to.Name, src.Columns), to.Name)
	case !isBitmap && to.Type.IsBitmap():
		return fmt.Errorf("%s holds bitmaps; name it with --bitmap", p.Name())
	case !isBitmap:
		m.Plain = append(m.Plain, p)
	case elementErr != nil || to.Type.Params[0] != "groupBitmap" || !takesValues:
		return fmt.Errorf("%s must be a plain AggregateFunction(groupBitmap, T) column, but is %s %s", p.Name(), to.Type, to.DefaultKind)
	case !from.Type.IsText() && !holdsMembers(from.Type):
		return fmt.Errorf("the source's %s is %s, and not a serialized bitmap, an array of IDs or a bitmap state", chsql.Name(from.Name), from.Type)
	default:
		if p.Element, p.Format = element, reading.Format; !from.Type.IsText() && (!from.Type.IsBitmap() || p.Format != formats.ClickHouseSwapped) {
			p.Format = formats.ClickHouse
		}
		p.DoubtsKeys = !reading.TrustKeys && from.Type.Family != "Array" && keyAdvice[p.Format] != ""
		m.Bitmaps = append(m.Bitmaps, p)
	}
	return nil
}

var (
	// An expression of only these functions can still cut a value short, which its digits then show.
	respells = lazy.Regexp(`^(to(Date(32|Time(64)?)?|U?Int\d+|String|YYYYMMDD)(Or(Null|Zero))?|parseDateTime\w*|YYYYMMDDToDate(32)?|replaceAll|assumeNotNull)$`)
	anyCall  = lazy.Regexp(`.`)
	constant = lazy.Regexp(`(?i)^(\d\w*|true|false)$`)
)

// onlyRespells is true if an expression calls no function but those that change a value's type or spelling.
func onlyRespells(expression string) bool {
	return len(chsql.Calls(expression, anyCall())) == len(chsql.Calls(expression, respells()))
}

// isLiteral is true for 'web', 7 or toDate('2027-01-31'), and not for NULL or now().
func isLiteral(expression string) bool {
	return onlyRespells(expression) && !slices.ContainsFunc(chsql.Identifiers(expression), func(word string) bool { return !constant().MatchString(word) })
}

func holdsMembers(t chsql.Type) bool {
	_, isState := t.StateLayout()
	return isState || t.Family == "Array" && (t.Elements[0].IsInteger() || t.Elements[0].Family == "Nothing")
}

// IsSplit is true under --split-bits.
func (m *Mapping) IsSplit() bool { return m.splitBits != nil }

// isRange is true for the column that the split fills.
func (m *Mapping) isRange(c chsql.Column) bool {
	filled, _ := chsql.FindColumn(m.Columns, RangeColumn)
	return m.IsSplit() && c.Name == filled.Name
}

// Pairs returns the imported columns: the plain ones, then the bitmaps.
func (m *Mapping) Pairs() []Pair { return slices.Concat(m.Plain, m.Bitmaps) }

// Names returns the list of some pairs' columns.
func Names(pairs []Pair) string { return chsql.Commas(list.Map(pairs, Pair.Name)) }

// Notes say what does not map one to one.
func (m *Mapping) Notes() []string {
	notes := slices.Clone(m.Source.Notes)
	unused := list.Filter(chsql.Names(m.Source.Columns), func(name string) bool {
		return !slices.ContainsFunc(m.Pairs(), func(p Pair) bool { return slices.Contains(p.reads, name) })
	})
	if len(unused) > 0 {
		notes = append(notes, "Not imported, since the target lacks them: "+chsql.NameAll(unused))
	}
	if len(m.defaulted) > 0 {
		notes = append(notes, "Left to the target's defaults: "+chsql.NameAll(chsql.Names(m.defaulted)))
	}
	return notes
}

// RepeatsAreHarmless is true if a row that arrives twice changes nothing once it has merged.
func (m *Mapping) RepeatsAreHarmless() bool {
	return m.Merging.Unites && !slices.ContainsFunc(m.Columns, func(c chsql.Column) bool { return !c.Type.IsBitmap() && !ignoresRepeats[m.Merging.Combined(c)] })
}

// Combined returns the plain columns whose values merges combine, and the others.
func (m *Mapping) Combined() (combined, kept []Pair) {
	isCombined := func(p Pair) bool { return m.Merging.Combined(p.To) != "" }
	return list.Filter(m.Plain, isCombined), list.Filter(m.Plain, func(p Pair) bool { return !isCombined(p) })
}

// Placement is where the rows of one of the source's folders go.
type Placement struct {
	// Slot is the folder's values as the target stores them.
	Slot string
	// Partition is known only if the folder alone decides it.
	Partition Partition
	// Fault says why the folder's values cannot be stored.
	Fault string

	stored map[string]*string // by the name of each column that only folders fill
}

// Partition is a partition of the target, by its key.
type Partition struct {
	Label  string
	Values []*string
}

// Place is the rows of one slot in one partition. On several shards, the slot ends with the shard.
type Place struct{ Partition, Slot string }
