package formats

import (
	"fmt"
	"strings"

	"github.com/chroaring/chroaring/formats/internal/codec"
)

// Format is a serialization of a bitmap.
type Format uint8

// The formats. Doris and those after it are read only when named, since their
// blobs can also be valid in other formats.
const (
	Auto Format = iota
	Portable64
	Legacy64
	Roaring32
	Art64
	ClickHouse
	Doris
	StarRocks
	ClickHouseSwapped
	DorisSwapped
	CRoaring
	formatCount
)

var codecs = [formatCount]codec.Codec{
	Auto:              {Name: "auto"},
	Portable64:        codec.Portable64,
	Legacy64:          codec.Legacy64,
	Roaring32:         codec.Roaring32,
	Art64:             codec.Art64,
	ClickHouse:        codec.ClickHouse,
	Doris:             codec.Doris,
	StarRocks:         codec.StarRocks,
	ClickHouseSwapped: codec.ClickHouseSwapped,
	DorisSwapped:      codec.DorisSwapped,
	CRoaring:          codec.CRoaring,
}

// String returns the name that users type.
func (f Format) String() string {
	if f >= formatCount {
		return fmt.Sprintf("Format(%d)", uint8(f))
	}
	return codecs[f].Name
}

// Writable reports whether bitmaps can be encoded in f.
func (f Format) Writable() bool { return f < formatCount && codecs[f].Write != nil }

// Exportable reports whether f is a format for systems other than ClickHouse.
func (f Format) Exportable() bool { return f.Writable() && f != ClickHouse }

// Names lists the names of the formats for which keep is true, or all if keep is nil.
func Names(keep func(Format) bool) []string {
	var names []string
	for f := range formatCount {
		if keep == nil || keep(f) {
			names = append(names, f.String())
		}
	}
	return names
}

// ParseFormat returns the format with the given name, in any letter case.
func ParseFormat(name string) (Format, error) { return ParseFormatAmong(name, nil) }

// ParseFormatAmong is ParseFormat for only those formats for which keep is true.
func ParseFormatAmong(name string, keep func(Format) bool) (Format, error) {
	for f := range formatCount {
		if strings.EqualFold(name, f.String()) && (keep == nil || keep(f)) {
			return f, nil
		}
	}
	return Auto, fmt.Errorf("%w format %.40q: use one of %s", ErrUnsupported, name, strings.Join(Names(keep), ", "))
}
