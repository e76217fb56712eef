package model

import (
	"encoding/base64"
	"encoding/hex"

	"github.com/chroaring/chroaring/tests/corpus"
)

var corruptions = filter(corpus.Corruptions(), func(c corpus.Corruption) bool { return len(c.Blob) < 200 })

// drawBitmap gives a row its members and their blob. One member is the row's
// alone, so that a row shows even after it has merged with others.
func (w *warehouse) drawBitmap(d dice, r row) sourceRow {
	r.members = []uint64{uint64(1000 + r.id)}
	for range pick(d, 0, 1, 1, 2, 2, 3, 3, 45) { // over 32, ClickHouse changes a state's form
		r.members = union(r.members, []uint64{d.Uint64N(200)})
	}
	if w.hasWideIDs && d.percent(30) {
		r.members = append(r.members, 1<<40+d.Uint64N(3))
	}
	switch {
	case w.hasBadBlobs && d.percent(30):
		return sourceRow{r, w.wrap(d, pick(d, corruptions...).Blob), true}
	case w.hasEmptySets && d.percent(20):
		r.members = nil
		return sourceRow{r, pick(d, value{}, w.wrap(d, corpus.Legacy64(nil))), false}
	default:
		return sourceRow{r, w.wrap(d, serialize(d, r.members)), false}
	}
}

func serialize(d dice, members []uint64) []byte {
	buckets := corpus.Buckets(members, d.percent(50))
	legacy := corpus.Legacy64(buckets)
	return pick(d, legacy, legacy, corpus.Portable64(buckets), corpus.Art64(members), corpus.JavaStream(legacy, ""))
}

func (w *warehouse) wrap(d dice, blob []byte) value {
	if !w.isText() && d.percent(85) {
		return text(string(blob))
	}
	return text(pick(d, base64.StdEncoding.EncodeToString, base64.RawStdEncoding.EncodeToString, hex.EncodeToString)(blob))
}
