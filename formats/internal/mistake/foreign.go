package mistake

import (
	"encoding/hex"
	"regexp"
)

// Foreign is a kind of blob that can hold a bitmap, but that we do not read.
type Foreign struct {
	Kind, Advice string
	start        func() *regexp.Regexp // of the first bytes, in hex
}

const (
	decompress  = "decompress it in the job that wrote it, and store the bitmap's own bytes"
	deletedRows = "it lists deleted rows, which ClickHouse's iceberg and deltaLake table functions apply; "

	// Iceberg's Puffin specification and Delta's PROTOCOL.md share the first.
	portableVector = "d1d33964"
	nativeVector   = "d0d33964"
	anyU32         = ".{8}"

	// Kryo puts up to four bytes of class and reference ids before an object, and
	// turns each field of a roaring32 round.
	kryoIDs       = "(..){0,4}"
	kryoNoRuns    = "0000303a000[01]"
	kryoRuns      = "....303b"
	bitmapPackage = "6f72672e726f6172696e676269746d61702e" // org.roaringbitmap.
)

var foreign = []Foreign{
	{"gzip data", decompress, starting("1f8b08")},
	// The four headers of a 32 KiB window, one for each range of levels.
	{"zlib data", decompress, starting("78(01|5e|9c|da)")},
	{"Zstandard data", decompress, starting("28b52ffd")},
	{"an LZ4 frame", decompress, starting("04224d18")},
	{
		"an Iceberg or Delta deletion vector",
		deletedRows + "for the row numbers themselves, read substring(blob, 9, length(blob) - 12) as portable64",
		starting(anyU32 + portableVector),
	},
	{
		"a Delta deletion vector",
		deletedRows + "for the row numbers themselves, read substring(blob, 5) as portable64",
		starting(portableVector),
	},
	{
		"a Delta deletion vector or a file of them", deletedRows + "load the table through deltaLake",
		starting(nativeVector + "|01" + anyU32 + "(" + portableVector + "|" + nativeVector + ")"),
	},
	{
		"an Iceberg Puffin file, which holds deletion vectors or statistics",
		"load the table through ClickHouse's iceberg table function", starting("50464131"),
	},
	{
		"Kryo's serialization of a bitmap", "in the job that wrote it, store the bytes of the bitmap's serialize() in place of Encoders.kryo",
		starting(kryoIDs + "(" + kryoNoRuns + "|" + kryoRuns + ")|01(..)" + bitmapPackage),
	},
}

func starting(pattern string) func() *regexp.Regexp { return compileLater("^(" + pattern + ")") }

// ForeignKind returns the kind that a payload starts as, or nil.
func ForeignKind(payload []byte) *Foreign {
	start := hex.EncodeToString(payload[:min(len(payload), 32)])
	for i := range foreign {
		if foreign[i].start().MatchString(start) {
			return &foreign[i]
		}
	}
	return nil
}
