package codec

import (
	"cmp"
	"strconv"
	"strings"
)

const startBytes = 14

// MaxCodecs is how many formats a StartIndex tells apart.
const MaxCodecs = 16

// StartIndex finds the formats that a blob could be in, with one look-up for
// each of its first bytes. A call to each format would cost as much as
// converting a tiny set.
//
// Bit i stands for codec i's first Start, and bit MaxCodecs+i for its second.
type StartIndex struct {
	byByte   [startBytes][256]uint32
	byLength [startBytes + 1]uint32 // the last is for all longer blobs too
}

// IndexStarts panics on a malformed Start.
func IndexStarts(codecs []Codec) *StartIndex {
	index := new(StartIndex)
	for i, c := range codecs {
		for j, start := range c.Starts {
			index.add(start, [...]uint32{1, 1 << MaxCodecs}[j]<<i)
		}
	}
	return index
}

func (index *StartIndex) add(start Start, bit uint32) {
	fields := strings.Fields(start.Bytes)
	for length := len(fields); length <= cmp.Or(start.AtMost, startBytes); length++ {
		index.byLength[length] |= bit
	}
	for at := range max(startBytes, len(fields)) {
		low, high := 0, 0xff
		if at < len(fields) && fields[at] != "??" {
			first, last, _ := strings.Cut(fields[at], "-")
			low, high = hexByte(first), hexByte(cmp.Or(last, first))
		}
		for value := low; value <= high; value++ {
			index.byByte[at][value] |= bit
		}
	}
}

func hexByte(digits string) int {
	value, err := strconv.ParseUint(digits, 16, 8)
	if err != nil {
		panic(err)
	}
	return int(value)
}

// Match returns a set with bit i for each codec i that starts as data does.
func (index *StartIndex) Match(data []byte) uint16 {
	t := &index.byByte
	var set uint32
	if len(data) >= startBytes {
		set = index.byLength[startBytes] & t[0][data[0]] & t[1][data[1]] & t[2][data[2]] & t[3][data[3]] &
			t[4][data[4]] & t[5][data[5]] & t[6][data[6]] & t[7][data[7]] & t[8][data[8]] &
			t[9][data[9]] & t[10][data[10]] & t[11][data[11]] & t[12][data[12]] & t[13][data[13]]
	} else {
		set = index.byLength[len(data)]
		for at, value := range data {
			set &= t[at][value]
		}
	}
	return uint16(set | set>>MaxCodecs)
}
