package migrate

import (
	"encoding/base64"
	"strings"
	"testing"
)

// writeText replaces <1>, <2> and <3> with the base64 of a blob that holds that member.
func (s server) writeText(path, text string) {
	for _, member := range []string{"1", "2", "3"} {
		text = strings.ReplaceAll(text, "<"+member+">", base64.StdEncoding.EncodeToString(legacy(member)))
	}
	s.writeFile(path, []byte(text))
}

func TestTextIsReadAsHiveReadsIt(t *testing.T) {
	s := start(t)
	const structure = ", 'tag String, users String'"
	for _, c := range []struct {
		name, file, format, text, escape string
		want                             []string
	}{
		{name: "a BOM", format: ", HiveText" + structure, text: "\ufeffa\x01<1>\nb\x01<2>\n", want: []string{"a [1]", "b [2]"}},
		{name: "a BOM in TSV", format: ", TSV" + structure, text: "\ufeffa\t<1>\n", want: []string{"a [1]"}},
		{name: "CRLF and no last line end", format: ", HiveText" + structure, text: "a\x01<1>\r\nb\x01<2>", want: []string{"a [1]", "b [2]"}},
		{name: "NULL and empty", format: ", HiveText" + structure, text: "\\N\x01<1>\n\x01<2>\nNULL\x01\\N\n", want: []string{"NULL [1]", " [2]", "NULL []"}},
		{name: "no escapes or quotes", format: ", HiveText" + structure, text: "C:\\new\x01<1>\n\"x\"\x01<2>\n a\tb \x01<3>\n", want: []string{`C:\new [1]`, `"x" [2]`, " a\tb  [3]"}},
		{name: "none in TSV", format: ", TSV" + structure, text: "C:\\new\t<1>\n\"x\"\t<2>\nend\\\t<3>\n", want: []string{`C:\new [1]`, `"x" [2]`, `end\ [3]`}},
		{name: "none in CSV", format: ", CSV" + structure, text: "C:\\new,<1>\n\"x\",<2>\n 'y ,<3>\n", want: []string{`C:\new [1]`, `"x" [2]`, ` 'y  [3]`}},
		{name: "a first row that spells the column's name", format: ", CSV" + structure, text: "tag,<1>\nb,<2>\n", want: []string{"tag [1]", "b [2]"}},
		{name: "escaped by a backslash", format: ", HiveText" + structure, escape: `\`, text: "a\\\x01b\x01<1>\nC:\\\\new\\\\\x01<2>\n\\N\x01<3>\n", want: []string{"a\x01b [1]", `C:\new\ [2]`, "NULL [3]"}},
		{name: "an escaped NULL marker is text", format: ", TSV" + structure, escape: `\`, text: "\\\\N\t<1>\na\\\tb\t<2>\n", want: []string{`\N [1]`, "a\tb [2]"}},
		{name: "escaped by a caret", format: ", CSV" + structure, escape: "^", text: "a^,b,<1>\n^^,<2>\nC:\\new,<3>\n", want: []string{"a,b [1]", "^ [2]", `C:\new [3]`}},
		{name: "blank lines", format: ", CSV" + structure, text: "\na,<1>\n\n\r\nb,<2>\n\n", want: []string{"a [1]", "b [2]"}},
		{name: "a header honours quotes", format: ", CSVWithNames", text: "tag,users\n\"a,\"\"b\"\"\",<1>\n007,<2>\n", want: []string{`a,"b" [1]`, "007 [2]"}},
		{name: "blank lines under a header", format: ", CSVWithNames", text: "tag,users\na,<1>\n\nb,<2>\n\n", want: []string{"a [1]", "b [2]"}},
		{name: "csv by its extension", file: ".csv", format: ", auto" + structure, text: "a,<1>\n\n007,<2>\n", want: []string{"a [1]", "007 [2]"}},
		{name: "csv with nothing named", file: ".csv", text: "a,<1>\n007,<2>\n", want: []string{"a [1]", "007 [2]"}},
		{name: "csv with a header and nothing named", file: ".csv", text: "tag,users\na,<1>\n\n007,<2>\n", want: []string{"a [1]", "007 [2]"}},
		{name: "tsv by its extension", file: ".tsv", format: ", auto" + structure, text: "a,b\t<1>\n", want: []string{"a,b [1]"}},
	} {
		s.run(c.name, func(s server) {
			s.writeText("tags/dt=1/000000_0"+c.file, c.text)
			s.createTarget("dt String, tag Nullable(String)", "MergeTree PARTITION BY dt ORDER BY tuple()")
			from := "file('tags/*/*'" + c.format + ")"
			var flags []string
			if c.escape != "" {
				flags = []string{"--escaped-by", c.escape}
			}
			s.imports(from, flags...)
			s.requireRows("tag", c.want...)
			s.succeeds(s.verifyArgs(from, flags...)...)
		})
	}

	s.run("an escaped delimiter without the flag", func(s server) {
		s.writeText("tags/dt=1/escaped", "a\\\x01b\x01<1>\n")
		s.writeText("tags/dt=2/0", "a\x01<2>\n")
		s.createTags(daily)
		s.refuses("file('tags/*/*', HiveText" + structure + ")").naming("dt=1/escaped")
		s.requireTags("2 a [2]")
	})

	s.run("a declared number may be padded", func(s server) {
		s.writeText("tags/dt=1/0", "007\x01<1>\n")
		s.createTarget("dt String, tag UInt8", daily)
		s.refuses("file('tags/*/*', HiveText"+structure+")").naming("tag", "007")
		s.requireTags()
		s.imports("file('tags/*/*', HiveText, 'tag Int32, users String')")
		s.requireTags("1 7 [1]")
	})

	s.run("a declared number does not wrap", func(s server) {
		s.writeText("tags/dt=1/0", "4294967301\x01<1>\n")
		s.writeText("tags/dt=2/0", "5\x01<2>\n")
		s.createTarget("dt String, tag Int32", daily)
		s.refuses("file('tags/*/*', HiveText, 'tag Int32, users String')").naming("tag", "4294967301")
		s.requireTags("2 5 [2]")
	})
}
