package model

import (
	"encoding/csv"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// contents returns the bytes of the warehouse's files, by path.
func (w *warehouse) contents(t require.TestingT, s *server) map[string]string {
	contents := map[string]string{}
	for _, f := range w.files {
		folder, content := w.folderPath(f.folder), w.encode(t, s, f)
		contents[path.Join(folder, f.name)] = content
		if w.hasMarkers {
			contents[path.Join(folder, "_SUCCESS")] = ""
			contents[path.Join(folder, "."+f.name+".crc")] = "crc\x00junk"
			contents[path.Join(folder, "_temporary", f.name)] = content
			contents[path.Join(".hive-staging_1", f.name)] = content
		}
	}
	if w.isDelta {
		contents["_delta_log/00000000000000000000.json"] = `{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}` + "\n"
	}
	return contents
}

// writeFiles makes the folder root hold these files, and nothing else.
func writeFiles(t require.TestingT, root string, contents map[string]string) {
	require.NoError(t, os.RemoveAll(root))
	for name, content := range contents {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
}

func (l layout) folderPath(folder cells) string {
	var names []string
	for _, level := range l.levels {
		names = append(names, level+"="+escapeFolderValue(folder[level]))
	}
	return path.Join(names...)
}

// escapeFolderValue follows Hive's FileUtils.escapePathName.
func escapeFolderValue(v value) string {
	if !v.valid {
		return "__HIVE_DEFAULT_PARTITION__"
	}
	var name strings.Builder
	for _, b := range []byte(v.text) {
		if b < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", b) >= 0 {
			fmt.Fprintf(&name, "%%%02X", b)
		} else {
			name.WriteByte(b)
		}
	}
	return name.String()
}

func (w *warehouse) encode(t require.TestingT, s *server, f *file) string {
	if w.isText() {
		return w.encodeText(t, f)
	}
	content := s.sql(t, w.columnarQuery(f))
	if f.cutShort {
		return content[:len(content)/2]
	}
	return content
}

func (w *warehouse) columnarQuery(f *file) string {
	var structure, tuples []string
	for i, column := range f.columns {
		columnType := f.types[column]
		if !strings.HasPrefix(columnType, "Array") {
			columnType = "Nullable(" + columnType + ")"
		}
		if w.positional {
			column = fmt.Sprint("_col", i)
		}
		structure = append(structure, column+" "+columnType)
	}
	for _, r := range f.rows {
		var literals []string
		for _, column := range f.columns {
			literals = append(literals, w.literal(f, r, column))
		}
		tuples = append(tuples, ", ("+strings.Join(literals, ", ")+")")
	}
	function := "values"
	if len(f.rows) == 0 {
		function = "null"
	}
	return fmt.Sprintf("SELECT * FROM %s(%s%s) SETTINGS output_format_parquet_string_as_string = 0, output_format_orc_string_as_string = 0 FORMAT %s",
		function, quote(strings.Join(structure, ", ")), strings.Join(tuples, ""), f.format)
}

func (w *warehouse) literal(f *file, r sourceRow, column string) string {
	switch {
	case column != bitmapColumn || !w.holdsArrays:
		return w.field(f, r, column).literal()
	case r.badBlob:
		return "[1, NULL]"
	default:
		return arrayLiteral(r.members)
	}
}

func arrayLiteral(members []uint64) string { return strings.ReplaceAll(fmt.Sprint(members), " ", ", ") }

// field is a cell as its file holds it.
func (w *warehouse) field(f *file, r sourceRow, column string) value {
	switch cell := r.cells[column]; {
	case column == bitmapColumn:
		return r.blob
	case column == timeColumn && cell.valid:
		seconds, _ := strconv.ParseInt(cell.text, 10, 64)
		// Only Parquet holds instants. The others hold the writer's wall-clock time.
		if f.format != parquet && w.zone == "Asia/Shanghai" {
			seconds += 8 * 3600
		}
		return text(time.Unix(seconds, 0).UTC().Format(time.DateTime))
	default:
		return cell
	}
}

func (w *warehouse) encodeText(t require.TestingT, f *file) string {
	var records [][]string
	if f.format == csvWithNames {
		records = append(records, f.columns)
	}
	for _, r := range f.rows {
		var fields []string
		for _, column := range f.columns {
			fields = append(fields, w.textField(w.field(f, r, column)))
		}
		records = append(records, fields)
	}
	var lines []string
	for _, fields := range records {
		lines = append(lines, w.textLine(t, fields))
	}
	if len(lines) == 0 {
		return ""
	}
	if f.bom {
		lines[0] = "\ufeff" + lines[0]
	}
	if f.blankLines {
		lines = slices.Insert(lines, 1, "")
	}
	lineEnd := map[bool]string{true: "\r\n", false: "\n"}[f.crlf]
	return strings.Join(lines, lineEnd) + lineEnd
}

func (d dialect) textField(v value) string {
	switch delimiter := delimiters[d.format]; {
	case !v.valid:
		return `\N`
	case d.escaped:
		return strings.NewReplacer(`\`, `\\`, delimiter, `\`+delimiter).Replace(v.text)
	default:
		return v.text
	}
}

func (d dialect) textLine(t require.TestingT, fields []string) string {
	if d.isLazySimple() {
		return strings.Join(fields, delimiters[d.format])
	}
	var line strings.Builder
	require.NoError(t, csv.NewWriter(&line).WriteAll([][]string{fields}))
	return strings.TrimSuffix(line.String(), "\n")
}

// describeFiles is the warehouse for a person who reads a failure.
func (w *warehouse) describeFiles() string {
	var description strings.Builder
	fmt.Fprintf(&description, "  %+v %+v zone:%s delta:%t\n", w.layout, w.dialect, w.zone, w.isDelta)
	for _, f := range w.files {
		fmt.Fprintf(&description, "  %q %s:", path.Join(w.folderPath(f.folder), f.name), f.format)
		for _, column := range f.columns {
			fmt.Fprintf(&description, " %s %s,", column, f.types[column])
		}
		traits := map[string]bool{"cut short": f.cutShort, "BOM": f.bom, "CRLF": f.crlf, "blank line": f.blankLines}
		fmt.Fprintln(&description, "", filter(sortedKeys(traits), func(trait string) bool { return traits[trait] }))
		for _, r := range f.rows {
			fmt.Fprintf(&description, "    %s%s\n", r.row, map[bool]string{true: " BAD BITMAP"}[r.badBlob])
		}
	}
	return description.String()
}
