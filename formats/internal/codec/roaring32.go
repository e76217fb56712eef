package codec

import (
	"github.com/chroaring/chroaring/formats/internal/output"
	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// Roaring32 is the portable 32-bit format, the building block of the others.
// Package roaring has its layout.
var Roaring32 = Codec{
	Name: "roaring32", Read: readRoaring32, Write: writeRoaring32, Only32: true,
	Starts:      []Start{{Bytes: "3A-3B 30"}},
	JavaClasses: []string{"org.roaringbitmap.RoaringBitmap", "org.roaringbitmap.buffer.MutableRoaringBitmap"},
}

func readRoaring32(r *roaring.Reader, data []byte) int {
	r.View.Bits = 32
	return r.ReadBare(data, 0)
}

func writeRoaring32(w *output.Buffer, v *roaring.View, _ roaring.Element) { v.WriteBare(w, nil) }
