package wrapper

import (
	"bytes"
	"encoding/hex"
	"slices"

	"github.com/segmentio/asm/base64"
)

// A short text such as "AAEF" is both hex and base64, so each spelling is tried.
// At most one gives a bitmap: the fixed bytes of each format put a letter that
// is not a hex digit in its base64, or else make its hex reading invalid.
var spellings = [...]struct {
	layer  Layers
	decode func(dst, text []byte) ([]byte, bool)
}{
	{Hex, decodeHex},
	{Base64, decodeBase64},
}

// TrimText drops white space, a byte order mark and Hadoop's padding.
func TrimText(text []byte) []byte {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	for len(text) > 0 && text[len(text)-1] == 0 {
		text = text[:len(text)-1]
	}
	return bytes.TrimSpace(text)
}

// joinLines drops line breaks of any kind and the white space round them. It
// leaves binary data alone, so as not to copy a huge blob only to refuse it.
func joinLines(text []byte) []byte {
	if bytes.IndexByte(text[:min(len(text), 64)], 0) >= 0 || !bytes.ContainsAny(text, "\r\n") {
		return text
	}
	joined := make([]byte, 0, len(text))
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
		joined = append(joined, bytes.TrimSpace(line)...)
	}
	return joined
}

// hexPrefixes are those of C, of PostgreSQL's bytea, and of bytea in COPY's text format.
var hexPrefixes = [...]string{"0x", `\x`, `\\x`}

// IsEmptyHex reports whether text is a prefix and no digits, as PostgreSQL's empty bytea is.
func IsEmptyHex(text []byte) bool {
	text = bytes.TrimSpace(text)
	return slices.ContainsFunc(hexPrefixes[:], func(prefix string) bool { return string(text) == prefix })
}

// decodeHex allows spaces between bytes but not inside one, so that a dump
// whose bytes lack their leading zeros is refused.
func decodeHex(dst, text []byte) ([]byte, bool) {
	if len(text) > 2 && (text[1] == 'x' || text[2] == 'x') {
		for _, prefix := range hexPrefixes {
			if startsWith(text, prefix) {
				text = text[len(prefix):]
				break
			}
		}
	}
	for {
		decoded, err := hex.AppendDecode(dst, text)
		if err == nil {
			return decoded, true
		}
		if text = text[2*(len(decoded)-len(dst)):]; text[0] != ' ' && text[0] != '\t' {
			return decoded, false
		}
		dst, text = decoded, text[1:]
	}
}

// The vector decoder stores whole registers, past the bytes that it decodes.
const base64Slack = 64

func decodeBase64(dst, text []byte) ([]byte, bool) {
	for range 2 {
		text = bytes.TrimSuffix(text, []byte("="))
	}
	encoding := base64.RawStdEncoding
	if bytes.IndexByte(text, '-') >= 0 || bytes.IndexByte(text, '_') >= 0 {
		encoding = base64.RawURLEncoding
	}
	size := encoding.DecodedLen(len(text)) + base64Slack
	dst = slices.Grow(dst, size)[:size]
	n, err := encoding.Decode(dst, text)
	if err != nil {
		return dst[:0], false
	}
	return dst[:n], true
}
