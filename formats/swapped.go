package formats

import (
	"fmt"

	"github.com/chroaring/chroaring/formats/internal/roaring"
)

// keysLookSwapped is true if the format's swapped twin is the likelier reading.
func (r *reader) keysLookSwapped() bool {
	return codecs[r.format].Swapped != nil && r.View.KeysLookSwapped()
}

// suspicion describes a bitmap that looks byte-swapped as it was read, and otherwise returns "".
func (r *reader) suspicion() string {
	c, v := &codecs[r.format], &r.View
	switch {
	case r.keysLookSwapped():
		asRead, swapped := r.bothReadings()
		return fmt.Sprintf("the bucket keys look byte-swapped: member %s as '%v' is %s as '%s', which %s wrote", asRead, r.format, swapped, c.Swapped.Format, c.Swapped.Writer)
	case c.Unswapped != "" && v.KeysLookSwapped():
		asRead, swapped := r.bothReadings()
		return fmt.Sprintf("the bucket keys look sound without swapping: member %s as '%v' is %s as '%s'", asRead, r.format, swapped, c.Unswapped)
	// A server that was given swapped IDs keeps up to 32 of them without keys.
	case (r.format == ClickHouse || r.format == ClickHouseSwapped) && !v.HasOwnKeys() && v.MembersLookSwapped():
		asRead, swapped := r.bothReadings()
		return fmt.Sprintf("the members look byte-swapped: %s may stand for %s, but a small state has no bucket keys, so no format mends it", asRead, swapped)
	default:
		return ""
	}
}

// bothReadings shows a member that looks swapped, and the ID that it would stand for.
func (r *reader) bothReadings() (asRead, swapped string) {
	key, _ := r.View.TellingKey()
	member, _ := r.View.FirstIn(uint64(key)<<32, roaring.AllOnes(64))
	meant := roaring.SwapKey(member)
	if int64(meant) < 0 {
		return fmt.Sprint(int64(member)), fmt.Sprint(int64(meant))
	}
	return fmt.Sprint(member), fmt.Sprint(meant)
}
