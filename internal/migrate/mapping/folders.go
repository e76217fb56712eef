package mapping

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/source"
)

// fromFolders returns the pairs that need nothing from inside a file.
func (m *Mapping) fromFolders() []Pair {
	return list.Filter(m.Plain, func(p Pair) bool {
		return (len(p.reads) > 0 || p.isFixed) && p.To.Type.OrNull().Nullable && !slices.ContainsFunc(p.reads, func(name string) bool { return !slices.Contains(m.Source.FolderNames, name) })
	})
}

// FoldersDecidePartition is true if the target's partition key needs no value from inside a file.
func (m *Mapping) FoldersDecidePartition() bool {
	known := list.Map(m.fromFolders(), func(p Pair) string { return p.To.Name })
	var decided func(expression string) bool
	decided = func(expression string) bool {
		return !slices.ContainsFunc(chsql.Identifiers(expression), func(name string) bool {
			if i := slices.Index(chsql.Names(m.defaulted), name); i >= 0 {
				return !decided(m.defaulted[i].Default)
			}
			return slices.Contains(chsql.Names(m.Columns), name) && !slices.Contains(known, name)
		})
	}
	return decided(chsql.Commas(m.Target.Partition))
}

// FolderQuery converts the folders' values. Its rows are for PlaceFolders.
func (m *Mapping) FolderQuery() string {
	m.placed, m.slot = nil, nil
	pairs := m.fromFolders()
	cells := append([]string{"__folder", "__altered"}, list.Map(pairs, func(p Pair) string { return clickhouse.NullableCell(p.Name()) })...)
	rows := m.typed([]source.Part{m.Source.FolderPart()}, pairs, nil, "")
	if m.FoldersDecidePartition() {
		cells, rows = append(cells, m.PartitionCells()), fmt.Sprintf("(%sSELECT *, %s FROM %s)", m.WithDefaults(), m.partitionColumn(), rows)
	}
	return fmt.Sprintf("SELECT %s FROM %s ORDER BY __folder", chsql.Commas(cells), rows)
}

// PlaceFolders learns where each folder's rows go, and which folder names the target's columns keep.
func (m *Mapping) PlaceFolders(rows [][]string) {
	pairs, folders := m.fromFolders(), m.Source.Folders
	m.placed = map[*source.Folder]Placement{}
	for i, row := range rows {
		placement := Placement{Fault: row[1], stored: map[string]*string{}}
		for j, p := range pairs {
			placement.stored[p.To.Name] = clickhouse.TextOrNull(row[2+j])
		}
		if cells := row[2+len(pairs):]; len(cells) > 0 {
			placement.Partition = ReadPartition(cells)
			if placement.Fault != "" { // the key came from a value that means nothing
				placement.Partition = Partition{Label: folders[i].Label}
			}
		}
		m.placed[folders[i]] = placement
	}
	for i := range m.Source.FolderNames {
		if at := slices.IndexFunc(pairs, func(p Pair) bool { return m.keepsFolder(p, i) }); at >= 0 {
			m.slot = append(m.slot, pairs[at])
			m.faultCollisions(pairs[at], i)
		}
	}
	for folder, placement := range m.placed {
		placement.Slot = strings.Join(list.Map(m.slot, func(p Pair) string { return clickhouse.CellOf(placement.stored[p.To.Name]) }), slotSeparator)
		m.placed[folder] = placement
	}
}

// Placed returns where a folder's rows go.
func (m *Mapping) Placed(folder *source.Folder) Placement { return m.placed[folder] }

var (
	operators = lazy.Regexp(`[-+*/%|?<>=]`)
	literals  = lazy.Regexp(`'[^']*'`)
	nonDigits = lazy.Regexp(`\D`)
)

// keepsFolder reports whether a column tells the values of the ith folder name apart, whatever those are.
func (m *Mapping) keepsFolder(p Pair, i int) bool {
	if !slices.Equal(p.reads, m.Source.FolderNames[i:i+1]) || m.Merging.Combined(p.To) != "" {
		return false
	} else if p.copies {
		return true
	}
	expression := m.Source.Expression(p.derived)
	if operators().MatchString(literals().ReplaceAllString(expression, "")) || !onlyRespells(expression) {
		return false
	}
	return !slices.ContainsFunc(m.Source.Folders, func(f *source.Folder) bool {
		stored := m.placed[f].stored[p.To.Name]
		if f.Values[i] == nil || stored == nil {
			return f.Values[i] != nil
		}
		have, want := strings.TrimLeft(nonDigits().ReplaceAllString(*stored, ""), "0"), strings.TrimLeft(nonDigits().ReplaceAllString(*f.Values[i], ""), "0")
		rest, starts := strings.CutPrefix(have, want)
		return !starts || rest != "" && (!p.To.Type.IsTime() || strings.Trim(rest, "0") != "")
	})
}

// faultCollisions refuses folders such as id=7 and id=007, which a column of numbers cannot keep apart.
func (m *Mapping) faultCollisions(p Pair, i int) {
	first := map[string]*source.Folder{}
	for _, folder := range m.Source.Folders {
		placement := m.placed[folder]
		if folder.Values[i] == nil || *folder.Values[i] == "" || placement.Fault != "" || len(folder.Files) == 0 {
			continue
		}
		stored := clickhouse.CellOf(placement.stored[p.To.Name])
		if first[stored] == nil {
			first[stored] = folder
		} else if other := first[stored]; *other.Values[i] != *folder.Values[i] {
			for _, alike := range []*source.Folder{other, folder} {
				faulty := m.placed[alike]
				faulty.Fault = fmt.Sprintf("%s would get the same value from the folders %s and %s; make it a String", p.Name(), other.Label, folder.Label)
				m.placed[alike] = faulty
			}
		}
	}
}

// SlotQuery returns a query for the slots that the target has, or "" if it keeps no folder. Its rows are for Unplaced.
func (m *Mapping) SlotQuery(onShards func(query string) string) string {
	if len(m.slot) == 0 {
		return ""
	}
	distinct := "SELECT DISTINCT " + Names(m.slot) + " FROM "
	return fmt.Sprintf("SELECT %s FROM (%s(%s))",
		chsql.Commas(list.Map(m.slot, func(p Pair) string { return clickhouse.NullableCell(p.Name()) })), distinct, onShards(distinct+m.Target.Stored.SQL()))
}

// Unplaced returns the slots that none of the source's folders has, as the values of folders that would.
func (m *Mapping) Unplaced(slots [][]string) []map[string]*string {
	taken := list.Set(list.Map(m.Source.Folders, func(f *source.Folder) string { return m.placed[f].Slot }))
	return list.Map(list.Filter(slots, func(cells []string) bool { return !taken[strings.Join(cells, slotSeparator)] }), m.respell)
}

// respell returns a slot's values by folder name, spelt as the source spells its own.
func (m *Mapping) respell(cells []string) map[string]*string {
	values := map[string]*string{}
	for i, p := range m.slot {
		at, stored := slices.Index(m.Source.FolderNames, p.reads[0]), clickhouse.TextOrNull(cells[i])
		if values[p.reads[0]] = stored; stored == nil || *stored == "" {
			values[p.reads[0]] = nil
			continue
		}
		var spellings []string
		for _, folder := range m.Source.Folders {
			if folder.Values[at] != nil && *folder.Values[at] != "" {
				spellings = append(spellings, *folder.Values[at])
			}
		}
		if (!p.To.Type.IsText() || !p.copies) && len(spellings) > 0 {
			values[p.reads[0]] = new(spellLike(*stored, p.To.Type, spellings))
		}
	}
	return values
}

// spellLike writes a value's digits into the shape of some others: 20270131 for a day, or 05 for an hour.
func spellLike(stored string, typ chsql.Type, others []string) string {
	digits, model := nonDigits().ReplaceAllString(stored, ""), others[0]
	if typ.IsNumber() && !nonDigits().MatchString(model) {
		if i := slices.IndexFunc(others, func(other string) bool { return len(other) > 1 && other[0] == '0' }); i >= 0 && digits == stored {
			return strings.Repeat("0", max(0, len(others[i])-len(digits))) + digits
		}
		return stored
	}
	places := len(nonDigits().ReplaceAllString(model, ""))
	if places < 8 || len(digits) < places || strings.Trim(digits[places:], "0") != "" {
		return stored
	}
	spelt := []byte(model)
	for i, c := range spelt {
		if '0' <= c && c <= '9' {
			spelt[i], digits = digits[0], digits[1:]
		}
	}
	return string(spelt)
}
