package source

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/lazy"
)

const (
	hiveText      = "HiveText"
	byteOrderMark = "\ufeff"
)

var (
	textFormat    = lazy.Regexp(`(?i)^(HiveText|CSV|TSV|TabSeparated)(Raw)?(WithNames)?$`)
	textExtension = lazy.Regexp(`(?i)\.(csv|tsv)(\.\w+)?$`)
	// These start files that are not text, and that only their own format reads.
	otherFormats = map[string]string{
		"SEQ\x06": "a SequenceFile, which ClickHouse cannot read", "RCF\x01": "an RCFile, which ClickHouse cannot read", "Obj\x01": "an Avro file; name the format Avro",
		"\xff\xfe": "UTF-16 text; save it as UTF-8", "\xfe\xff": "UTF-16 text; save it as UTF-8",
	}
	// No line of text has these, and the start of a Parquet or ORC file does.
	binaryBytes = lazy.Regexp(`^ORC$|[\x00\x0e-\x1f]`)
)

// textFormatOf returns the format that a path's extension gives, if it is one of text.
func textFormatOf(path string) string {
	if match := textExtension().FindStringSubmatch(path); match != nil {
		return strings.ToUpper(match[1])
	}
	return ""
}

// textSchemaOf reads a text file's first line. If there is none, the schema has no format.
func (p prober) textSchemaOf(ctx context.Context, file *File, format string) (schema, error) {
	call, this := p.set.ReadingHere([]string{file.Path}, "LineAsString", "line String")
	rows, err := p.session.Rows(ctx, fmt.Sprintf(`SELECT left(line, 65536), cityHash64(line) FROM %s WHERE %s AND line NOT IN ('', '\r')
		LIMIT 1 SETTINGS max_block_size = 1, max_threads = 1, input_format_parallel_parsing = 0`, call, this))
	if err != nil || len(rows) == 0 {
		return schema{}, err
	}
	line, _, _ := strings.Cut(rows[0][0], "\r")
	text := textSchema{delimiter: "\t", start: line, isBinary: binaryBytes().MatchString(line)}
	for magic, kind := range otherFormats {
		if strings.HasPrefix(line, magic) {
			return schema{}, errors.New("it is " + kind)
		}
	}
	line, marked := strings.CutPrefix(line, byteOrderMark)
	if marked {
		text.bomLine = rows[0][1]
	}
	parts := textFormat().FindStringSubmatch(format)
	family, withNames := strings.ToUpper(parts[1]), parts[3] != ""
	fields := strings.Split(line, "\t")
	switch family {
	case "HIVETEXT":
		text.delimiter = cmp.Or(p.session.Chosen("input_format_hive_text_fields_delimiter"), "\x01")
		return schema{format: format, text: text}, nil
	case "CSV":
		text.delimiter = cmp.Or(p.session.Chosen("format_csv_delimiter"), ",")
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes = rune(text.delimiter[0]), true
		fields, _ = reader.Read() // a line that is no header is not read this way
	}
	if withNames || p.isHeader(fields) {
		text.header = fields
	}
	// Hive's SerDe has neither a header nor quotes, so a file with a header is from elsewhere.
	quotes := p.session.Chosen("format_csv_allow_double_quotes")
	text.quoted = family == "CSV" && (quotes == "1" || quotes == "" && text.header != nil)
	return schema{format: format, text: text}, nil
}

// isHeader is true for a line that names a bitmap column and holds no bitmap.
func (p prober) isHeader(fields []string) bool {
	namesBitmap := slices.ContainsFunc(p.blobs, func(name string) bool { return chsql.IndexOf(fields, name) >= 0 })
	return namesBitmap && !slices.ContainsFunc(fields, func(field string) bool {
		const longestName = 200
		return field == "" || field == `\N` || len(field) > longestName || new(formats.Bitmap).Decode([]byte(field), formats.Auto) == nil
	})
}
