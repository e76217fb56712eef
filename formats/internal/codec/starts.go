package codec

import (
	"cmp"
	"math/bits"
	"strconv"
	"strings"
)

const startBytes = 14

// StartIndex finds the formats that a blob could be in, by looking up its
// first bytes. A call to each format would cost as much as
// converting a tiny set.
//
// Each Start has a bit in the tables.
type StartIndex struct {
	byByte   [startBytes][256]uint32
	byLength [startBytes + 1]uint32 // the last is for all longer blobs too
	codecOf  [32]uint16             // the set of the one codec that has each Start
}

// IndexStarts panics on a malformed Start, or on too many.
func IndexStarts(codecs []Codec) *StartIndex {
	index := new(StartIndex)
	number := 0
	for i, c := range codecs {
		for _, start := range c.Starts {
			index.codecOf[number] = 1 << i
			index.add(start, 1<<number)
			number++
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
	data = data[:min(len(data), startBytes)]
	set := index.byLength[len(data)]
	for at, value := range data {
		set &= index.byByte[at][value]
	}
	return index.codecsOf(set)
}

// Sample is Match by only the bytes in which the formats differ most. It is
// quicker, and may name more codecs.
func (index *StartIndex) Sample(data []byte) uint16 {
	t, set := &index.byByte, index.byLength[min(len(data), startBytes)]
	if len(data) > 12 {
		set &= t[0][data[0]] & t[1][data[1]] & t[2][data[2]] & t[9][data[9]] & t[12][data[12]]
	} else if len(data) > 1 {
		set &= t[0][data[0]] & t[1][data[1]]
	}
	return index.codecsOf(set)
}

func (index *StartIndex) codecsOf(starts uint32) (codecs uint16) {
	for ; starts != 0; starts &= starts - 1 {
		codecs |= index.codecOf[bits.TrailingZeros32(starts)]
	}
	return codecs
}
