package corpus

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// Spelling is one way to store a blob as text.
type Spelling struct {
	Name  string
	Spell func(blob []byte) []byte
}

// Spellings lists the text forms that Hive, Spark and shell tools produce.
var Spellings = []Spelling{
	{"base64", encodeWith(base64.StdEncoding)},
	{"base64 unpadded", encodeWith(base64.RawStdEncoding)},
	{"base64 URL", encodeWith(base64.URLEncoding)},
	{"base64 URL unpadded", encodeWith(base64.RawURLEncoding)},
	{"base64 with CRLF", func(blob []byte) []byte { return breakLines(encodeWith(base64.StdEncoding)(blob), 76, "\r\n") }},
	{"base64 in white space", func(blob []byte) []byte { return []byte(" \t" + base64.StdEncoding.EncodeToString(blob) + "\n") }},
	{"base64 twice", func(blob []byte) []byte { return encodeWith(base64.StdEncoding)(encodeWith(base64.StdEncoding)(blob)) }},
	{"base64 padded by Hadoop", func(blob []byte) []byte { return Pad(encodeWith(base64.StdEncoding)(blob)) }},
	{"hex", func(blob []byte) []byte { return hex.AppendEncode(nil, blob) }},
	{"upper-case hex", func(blob []byte) []byte { return []byte(strings.ToUpper(hex.EncodeToString(blob))) }},
	{"hex in lines", func(blob []byte) []byte { return breakLines(hex.AppendEncode(nil, blob), 60, "\n") }},
	{"hex in lines that end in CR", func(blob []byte) []byte { return breakLines(hex.AppendEncode(nil, blob), 61, "\r") }},
	{"base64 in indented lines", func(blob []byte) []byte { return breakLines(encodeWith(base64.StdEncoding)(blob), 64, " \n\t") }},
	{"hex with BOM and 0x", func(blob []byte) []byte { return hex.AppendEncode([]byte("\ufeff0x"), blob) }},
	{"PostgreSQL's hex", func(blob []byte) []byte { return hex.AppendEncode([]byte(`\x`), blob) }},
	{"PostgreSQL's hex from COPY", func(blob []byte) []byte { return hex.AppendEncode([]byte(`\\x`), blob) }},
	{"hex with spaces", func(blob []byte) []byte { return fmt.Appendf(nil, "% x", blob) }},
	{"hex in groups and lines", func(blob []byte) []byte { return breakLines(breakLines(hex.AppendEncode(nil, blob), 4, " "), 40, "\n") }},
}

func encodeWith(encoding *base64.Encoding) func([]byte) []byte {
	return func(blob []byte) []byte { return encoding.AppendEncode(nil, blob) }
}

func breakLines(text []byte, width int, lineBreak string) []byte {
	return bytes.Join(slices.Collect(slices.Chunk(text, width)), []byte(lineBreak))
}

// Pad adds the most zeros that Hadoop's BytesWritable would.
func Pad(blob []byte) []byte { return slices.Concat(blob, make([]byte, len(blob)/2)) }

// JavaStream cuts a blob into blocks as an ObjectOutputStream does. With a
// class, it is what writeObject gives.
func JavaStream(blob []byte, class string) []byte {
	stream := []byte{0xac, 0xed, 0, 5}
	if class != "" {
		stream = append(be.AppendUint16(append(stream, 0x73, 0x72), uint16(len(class))), class...)
		stream = append(append(stream, "12345678"...), 0x0c, 0, 0, 0x78, 0x70)
	}
	for block := range slices.Chunk(blob, 1024) {
		if len(block) < 256 {
			stream = append(stream, 0x77, byte(len(block)))
		} else {
			stream = be.AppendUint32(append(stream, 0x7a), uint32(len(block)))
		}
		stream = append(stream, block...)
	}
	if class != "" {
		stream = append(stream, 0x78)
	}
	return stream
}
