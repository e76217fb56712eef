package model

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// warehouse is a Hive table, as Hive would read it.
type warehouse struct {
	layout
	dialect
	days, tags []string
	seconds    []value  // the values of the second folder level
	columns    []string // of the newest files, in Hive's order
	zone       string   // of wall-clock times
	dayType    string   // of a day that is inside the files

	compactDays  bool // 20270131
	numericTags  bool
	addsColumn   bool
	driftsTypes  bool
	repeatsKeys  bool
	hasNulls     bool
	hasOddValues bool // numbers that fit only some types
	hasNegatives bool
	hasBadBlobs  bool
	hasBadFiles  bool
	hasWideIDs   bool
	hasEmptySets bool
	holdsArrays  bool
	isDelta      bool

	files  []*file
	serial int
}

type layout struct {
	levels     []string // the folders' columns
	hasMarkers bool
}

// dialect is how the files are written, and how the command line names that.
type dialect struct {
	format        string
	namesFormat   bool
	declares      bool // the table function lists the columns
	declaresNulls bool
	positional    bool // ORC columns are _col0, _col1, ...
	escaped       bool
}

const (
	parquet       = "Parquet"
	orc           = "ORC"
	parquetAndORC = "Parquet and ORC"
	hiveText      = "HiveText"
	tsv           = "TSV"
	csvBare       = "CSV"
	csvWithNames  = "CSVWithNames"
)

var delimiters = map[string]string{hiveText: "\x01", tsv: "\t", csvBare: ",", csvWithNames: ","}

func (d dialect) isText() bool { return delimiters[d.format] != "" }

func (d dialect) isLazySimple() bool { return d.isText() && d.format != csvWithNames }

type file struct {
	folder       cells
	name, format string
	columns      []string
	types        map[string]string
	rows         []sourceRow
	cutShort     bool
	bom, crlf    bool
	blankLines   bool
}

type sourceRow struct {
	row
	blob    value
	badBlob bool
}

var (
	calendar  = []string{"2027-01-30", "2027-01-31", "2027-02-01"}
	plainTags = []string{"vip", "new", "churn", "night"}
	oddTags   = []string{`C:\new`, `"x"`, "it's", "a,b", "a\tb", "two\nlines", " padded ", "会员", "NULL", "100%", "{a}", "007"}
	oddApps   = []string{"a b", "a:b/c", "50%", "%41", "x=y", "商店", "it's", "a,b}", "a+b", `a\b`, "*", "07"}
	oddNames  = []string{"part %d (copy)", "part,%d", "it's-%d", "数据%d", "a=%d", "part{%d}", "part*%d"}
)

const gbkName = "\xc9\xcc\xb5\xea"

func drawWarehouse(d dice) *warehouse {
	w := &warehouse{
		layout: layout{
			levels:     pick(d, nil, []string{dayColumn}, []string{dayColumn}, []string{dayColumn}, []string{dayColumn, appColumn}, []string{dayColumn, pick(d, appColumn, hourColumn)}),
			hasMarkers: d.percent(50),
		},
		dialect: drawDialect(d), zone: pick(d, "UTC", "Asia/Shanghai"),
		compactDays: d.percent(25), numericTags: d.percent(15), addsColumn: d.percent(30), repeatsKeys: d.percent(30),
		hasNulls: d.percent(25), hasOddValues: d.percent(20), hasBadBlobs: d.percent(15), hasWideIDs: d.percent(50), hasEmptySets: d.percent(30),
		isDelta: d.percent(1),
	}
	if !w.isText() {
		w.driftsTypes, w.holdsArrays, w.hasBadFiles = !w.positional && d.percent(40), !w.positional && d.percent(10), !w.positional && d.percent(8)
	}
	for _, day := range pickSome(d, pick(d, 1, 2, 2, 3), calendar) {
		w.days = append(w.days, w.spellDay(day))
	}
	w.drawColumns(d)
	w.drawTags(d)
	w.drawSecondLevel(d)
	return w
}

func drawDialect(d dice) dialect {
	spoken := dialect{format: pick(d, parquet, parquet, parquet, parquet, orc, orc, parquetAndORC, hiveText, hiveText, tsv, csvBare, csvWithNames)}
	spoken.namesFormat = spoken.format == csvWithNames || spoken.format != parquetAndORC && d.percent(75)
	spoken.positional = spoken.format == orc && d.percent(25)
	spoken.declares, spoken.declaresNulls = spoken.isText() || spoken.positional, d.percent(50)
	spoken.escaped = spoken.isLazySimple() && d.percent(20)
	return spoken
}

func (w *warehouse) spellDay(day string) string {
	if w.compactDays {
		return strings.ReplaceAll(day, "-", "")
	}
	return day
}

func (w *warehouse) drawColumns(d dice) {
	w.columns = []string{tagColumn, bitmapColumn}
	if len(w.levels) == 0 {
		w.columns = append(w.columns, dayColumn)
		w.dayType = pick(d, "String", map[bool]string{true: "Int32", false: "Date32"}[w.compactDays])
	}
	if d.percent(60) {
		w.columns = append(w.columns, numberColumn)
	}
	if d.percent(12) {
		w.columns = append(w.columns, timeColumn)
	}
	if w.addsColumn {
		w.columns = append(w.columns, addedColumn)
	}
}

func (w *warehouse) drawTags(d dice) {
	switch {
	case w.numericTags:
		w.tags = []string{"7", "42", pick(d, "8", "007")}
	case d.percent(40):
		w.tags = append([]string{"vip"}, pickSome(d, 3, filter(oddTags, w.canHold))...)
	default:
		w.tags = plainTags
	}
}

func (d dialect) canHold(field string) bool {
	return !d.isLazySimple() || !strings.Contains(field, "\n") && (d.escaped || !strings.Contains(field, delimiters[d.format]))
}

func (w *warehouse) drawSecondLevel(d dice) {
	switch {
	case slices.Contains(w.levels, hourColumn):
		w.seconds = []value{text("05"), text("23")}
	case d.percent(4):
		w.seconds = []value{text("shop"), text(gbkName)}
	case d.percent(20):
		w.seconds = []value{text(pick(d, oddApps...)), {}}
	default:
		w.seconds = []value{text(pick(d, "shop", "7")), text(pick(d, oddApps...))}
	}
}

func (w *warehouse) has(column string) bool {
	return slices.Contains(w.columns, column) || slices.Contains(w.levels, column)
}

// fill draws the first files.
func (w *warehouse) fill(d dice) {
	if len(w.levels) == 0 {
		w.fillFolder(d, cells{})
		return
	}
	for _, day := range w.days {
		w.fillDay(d, text(day))
	}
	if d.percent(12) {
		w.fillDay(d, value{})
	}
}

func (w *warehouse) fillDay(d dice, day value) {
	if len(w.levels) == 1 {
		w.fillFolder(d, cells{dayColumn: day})
		return
	}
	for _, second := range pickSome(d, d.upTo(2), w.seconds) {
		w.fillFolder(d, cells{dayColumn: day, w.levels[1]: second})
	}
}

func (w *warehouse) fillFolder(d dice, folder cells) {
	for range pick(d, 1, 1, 2) {
		w.addFile(d, folder)
	}
}

func (w *warehouse) addFile(d dice, folder cells) {
	f := &file{folder: folder, format: w.format, columns: w.columns, types: w.newestTypes()}
	if w.format == parquetAndORC {
		f.format = pick(d, parquet, orc)
	}
	f.name = w.drawFileName(d, f.format)
	if w.isText() {
		f.bom, f.crlf, f.blankLines = d.percent(10), d.percent(10), d.percent(10)
	}
	if w.addsColumn && d.percent(45) {
		f.columns = w.columns[:len(w.columns)-1]
	}
	if w.hasBadFiles && d.percent(35) {
		if f.cutShort = d.percent(50); !f.cutShort {
			f.columns = filter(f.columns, func(column string) bool { return column != bitmapColumn })
		}
	}
	if w.driftsTypes {
		f.types[numberColumn] = pick(d, "Int32", "Int32", "Int64", "Int64", "Float64")
	}
	w.files = append(w.files, f)
	for range d.upTo(3) {
		f.rows = append(f.rows, w.drawRow(d, f))
	}
	paddedTag := func(r sourceRow) bool { return strings.HasPrefix(r.cells[tagColumn].text, "0") }
	if w.driftsTypes && w.numericTags && !slices.ContainsFunc(f.rows, paddedTag) && d.percent(60) {
		f.types[tagColumn] = "Int32"
	}
}

func (w *warehouse) newestTypes() map[string]string {
	types := map[string]string{
		tagColumn: "String", bitmapColumn: "String", dayColumn: w.dayType, numberColumn: "Int64", timeColumn: "DateTime64(3)", addedColumn: "String",
	}
	if w.holdsArrays {
		types[bitmapColumn] = "Array(Nullable(Int64))"
	}
	return types
}

func (w *warehouse) drawFileName(d dice, format string) string {
	w.serial++
	name := fmt.Sprintf("%06d_0", w.serial)
	if d.percent(8) {
		name = fmt.Sprintf(pick(d, oddNames...), w.serial)
	}
	extension := map[string]string{parquet: ".parquet", orc: ".orc", tsv: ".tsv", csvBare: ".csv", csvWithNames: ".csv"}[format]
	if onlyExtensionTells := w.isText() && !w.namesFormat; onlyExtensionTells || d.percent(50) {
		return name + extension
	}
	return name
}

func (w *warehouse) drawRow(d dice, f *file) sourceRow {
	w.serial++
	r := row{id: w.serial, cells: maps.Clone(f.folder)}
	for _, column := range f.columns {
		if column != bitmapColumn {
			r.cells[column] = w.drawCell(d, f, column)
		}
	}
	return w.drawBitmap(d, r)
}

func (w *warehouse) drawCell(d dice, f *file, column string) value {
	if w.hasNulls && column != dayColumn && d.percent(15) {
		return value{}
	}
	switch column {
	case tagColumn:
		return text(w.drawTag(d, f.folder))
	case dayColumn:
		return text(pick(d, w.days...))
	case timeColumn:
		return text(strconv.Itoa(1_801_353_600 + 3600*d.IntN(48)))
	case addedColumn:
		return text(pick(d, "ios", "android"))
	default:
		return text(w.drawNumber(d, f.types[numberColumn]))
	}
}

func (w *warehouse) drawTag(d dice, folder cells) string {
	unused := w.tags
	for _, f := range w.filesIn(folder) {
		for _, r := range f.rows {
			unused = filter(unused, func(tag string) bool { return tag != r.cells[tagColumn].text })
		}
	}
	switch {
	case w.repeatsKeys:
		return pick(d, w.tags[:3]...)
	case len(unused) == 0:
		return strconv.Itoa(100 + w.serial)
	default:
		return pick(d, unused...)
	}
}

func (w *warehouse) drawNumber(d dice, fileType string) string {
	if w.hasOddValues && d.percent(30) {
		return pick(d, "300", "-1", map[string]string{"Int32": "70000", "Int64": "1099511627776", "Float64": "1.75"}[fileType])
	}
	number := d.upTo(100)
	if w.hasNegatives {
		number -= 60
	}
	return strconv.Itoa(number)
}

func (w *warehouse) filesIn(folder cells) []*file {
	return filter(w.files, func(f *file) bool { return maps.Equal(f.folder, folder) })
}

// drawChange alters the table as an upstream job would, and says how.
func (w *warehouse) drawChange(d dice) string {
	folder := pick(d, w.files...).folder
	inFolder := w.filesIn(folder)
	others := filter(w.files, func(f *file) bool { return !slices.Contains(inFolder, f) })
	switch change := d.IntN(10); {
	case change < 3:
		w.addFile(d, folder)
		return "a late file"
	case change < 5:
		w.files = others
		w.fillFolder(d, folder)
		return "a folder is recomputed"
	case change < 6:
		inFolder[0].rows, inFolder[0].cutShort = nil, false
		w.files = slices.Concat(others, inFolder[:1])
		return "a folder is emptied"
	case change < 7 && len(others) > 0:
		w.files = others
		return "a folder is dropped"
	case len(inFolder[0].rows) > 0:
		return w.changeRow(d, &inFolder[0].rows[0])
	default:
		w.addFile(d, folder)
		return "an empty folder is filled"
	}
}

func (w *warehouse) changeRow(d dice, r *sourceRow) string {
	w.serial++
	r.id = w.serial
	if w.has(numberColumn) && d.percent(60) {
		r.cells[numberColumn] = text(strconv.Itoa(101 + w.serial))
		return "one number changes"
	}
	*r = w.drawBitmap(d, r.row)
	return "one bitmap changes"
}
