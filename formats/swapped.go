package formats

import (
	"fmt"

	"github.com/chroaring/chroaring/formats/internal/roaring"
)

func (r *reader) keysLookSwapped() bool {
	return codecs[r.format].Swapped != nil && r.View.KeysLookSwapped()
}

// bothReadings describes a bitmap whose keys look swapped.
func (r *reader) bothReadings() string {
	member, _ := r.View.FirstIn(1<<32, roaring.AllOnes(64))
	swap := codecs[r.format].Swapped
	return fmt.Sprintf("the bucket keys look byte-swapped: member %d as '%v' is %d as '%s', which %s wrote",
		member, r.format, roaring.SwapKey(member), swap.Format, swap.Writer)
}
