// Package fault records where and why a reader stopped.
package fault

import (
	"fmt"
	"strings"
)

// Failed is what a reader returns in place of an offset, having set its Fault.
const Failed = -1

// Fault is a broken rule before it is put into words, so that trying a format
// that does not fit allocates nothing.
type Fault struct {
	Offset  int
	rule    string // with a verb for each number that it shows
	numbers [2]uint64
}

// Fail notes the rule that is broken at offset, and returns Failed.
func (f *Fault) Fail(offset int, rule string, numbers ...uint64) int {
	*f = Fault{Offset: offset, rule: rule}
	copy(f.numbers[:], numbers)
	return Failed
}

// CutOff fails because data has fewer than size bytes at offset.
func (f *Fault) CutOff(data []byte, offset, size int) int {
	return f.Fail(offset, "the blob is cut off: %d bytes are needed here and %d remain", uint64(size), uint64(len(data)-offset))
}

// Rule puts the fault into words.
func (f *Fault) Rule() string {
	numbers := []any{f.numbers[0], f.numbers[1]}
	return fmt.Sprintf(f.rule, numbers[:strings.Count(f.rule, "%")]...)
}
