package formats

import (
	"math/bits"

	"github.com/chroaring/chroaring/formats/internal/codec"
)

// formatSet has bit f set for each format f in it.
type formatSet uint16

const anyFormat formatSet = 1<<formatCount - 1

func (s formatSet) has(f Format) bool { return s&(1<<f) != 0 }

func (s formatSet) several() bool { return s&(s-1) != 0 }

func (s formatSet) first() Format { return Format(bits.TrailingZeros16(uint16(s))) }

// These are derived from the table of codecs.
var (
	starts                  = codec.IndexStarts(codecs[:])
	detectable, javaClasses = indexCodecs()
)

func indexCodecs() (withStarts formatSet, byClass map[string]formatSet) {
	byClass = map[string]formatSet{}
	for f, c := range codecs {
		if len(c.Starts) > 0 {
			withStarts |= 1 << f
		}
		for _, class := range c.JavaClasses {
			byClass[class] |= 1 << f
		}
	}
	return withStarts, byClass
}

// candidates returns the detectable formats that data could be in. It may name
// too many, never too few.
func candidates(data []byte) formatSet { return formatSet(starts.Sample(data)) }

// resembled is candidates with all of the first bytes looked at.
func resembled(data []byte) formatSet { return formatSet(starts.Match(data)) }

// writtenBy returns the formats that a Java class writes, or all if there is no class.
func writtenBy(class []byte) formatSet {
	if class == nil {
		return anyFormat
	}
	return javaClasses[string(class)]
}
