// Package codec has one file for each format: how its blobs start, how they are
// read, and how they are written. Integers are little-endian unless marked BE.
package codec

import (
	"encoding/binary"

	"github.com/chroaring/chroaring/formats/internal/output"
	"github.com/chroaring/chroaring/formats/internal/roaring"
)

var (
	le = binary.LittleEndian
	be = binary.BigEndian
)

// Codec is all that is known of one format.
type Codec struct {
	Name string

	// Read validates a bitmap at the start of data, makes it the view, which was
	// empty, and returns where it ends, or fault.Failed.
	Read func(r *roaring.Reader, data []byte) int
	// Write is nil for a format that is only read. The members fit.
	Write  func(w *output.Buffer, v *roaring.View, element roaring.Element)
	Only32 bool // it stores every member in 32 bits
	Typed  bool // it does so for element types that fit 32 bits

	// Starts are the ways in which a blob can begin. A format with
	// none is read only by name.
	Starts []Start
	// JavaClasses are the classes whose writeObject holds this format.
	JavaClasses []string
	// Swapped is set if some writer put this format's bucket keys in the wrong byte order.
	Swapped *Swap
	// Unswapped is set in the format that Swapped names, and names one back.
	Unswapped string
}

// Start is a pattern for the first bytes of a blob. It may fit blobs that are
// not valid, but a blob that fits two formats is read twice.
type Start struct {
	Bytes  string // up to 14 of: a byte in hex, a range such as 3A-3B, or ?? for any
	AtMost int    // the longest blob that starts so, below 14; 0 for no limit
}

// Swap names the format that reads byte-swapped keys, and who wrote them.
type Swap struct{ Format, Writer string }
