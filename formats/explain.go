package formats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/formats/internal/codec"
	"github.com/chroaring/chroaring/formats/internal/fault"
	"github.com/chroaring/chroaring/formats/internal/mistake"
	"github.com/chroaring/chroaring/formats/internal/wrapper"
)

// explain says why a blob could not be read. Speed does not matter here.
func (r *reader) explain(blob []byte, format Format) *Error {
	// Where a text has two spellings, the blame goes to what the first one holds.
	err, deepest := r.blame(blob, blob, 0, format), 0
	r.peeler.Peel(blob, format == Auto, func(payload []byte, layers wrapper.Layers, depth int) bool {
		if depth <= deepest {
			return true
		}
		err, deepest = r.blame(blob, payload, layers, format), depth
		return false
	})
	if err.Hint != chooseReading {
		err.Hint = cmp.Or(r.otherReadings(blob, format), mistake.InText(blob), err.Hint)
		err.Swapped = r.fitsIfSwapped(blob, err.Format)
	}
	return err
}

const (
	chooseReading = "name the format that you mean"
	fromSpark     = "it has the size of a bitmap from Spark's bitmap_construct_agg; if it is one, read it through roaringFromSpark(bitmap, bucket)"
)

// fitsIfSwapped reports whether a blob that failed in a format is valid in its
// swapped twin, and does not look swapped there.
func (r *reader) fitsIfSwapped(blob []byte, failedAs Format) bool {
	swap := codecs[failedAs].Swapped
	if swap == nil {
		return false
	}
	twin, _ := ParseFormat(swap.Format) // it is in the same table
	return r.accepts(blob, twin) && r.View.HasOwnKeys() && !r.View.KeysLookSwapped() && !r.accepts(blob, failedAs)
}

// blame finds the fault in one payload of a blob.
func (r *reader) blame(blob, payload []byte, layers wrapper.Layers, format Format) *Error {
	err := newError(ErrInvalid, blob)
	err.Format, err.Wrappers = format, Wrappers(layers)&^ZeroPadding
	if payload == nil {
		broken := r.peeler.StreamFault()
		err.Offset, err.Rule = broken.Offset, "in the Java object stream, "+broken.Rule()
		return err
	}
	set := formatSet(1) << format
	if format == Auto {
		set = detectable & writtenBy(r.peeler.Class(layers))
	}
	err.Hint = mistake.DecodedAsUTF8(payload)
	r.blameFurthestReading(err, payload, set, format == Auto)

	// A damaged bitmap can start as something else by chance.
	if foreign := mistake.ForeignKind(payload); foreign != nil && err.Offset <= maxChanceOffset {
		err.Format, err.Offset, err.Rule, err.Hint = format, 0, "this is "+foreign.Kind+", which chroaring does not read", foreign.Advice
	}
	if codec.HasSparkSize(payload) && err.Offset <= maxChanceOffset {
		err.Hint = strings.TrimPrefix(err.Hint+"; "+fromSpark, "; ")
	}
	return err
}

// maxChanceOffset is as far as a reader gets in a blob that is none of ours:
// past counts and a key, which can hold anything, to the first cookie.
const maxChanceOffset = 16

// blameFurthestReading gives err the fault of the format that read the most of data.
func (r *reader) blameFurthestReading(err *Error, data []byte, set formatSet, detecting bool) {
	var valid []Format
	furthest, furthestFormat, swapped := fault.Fault{Offset: fault.Failed}, Auto, ""
	for f := Portable64; f < formatCount; f++ {
		if !set.has(f) {
			continue
		}
		if r.readAs(data, f, detecting) {
			if valid = append(valid, f); detecting && r.keysLookSwapped() {
				swapped = r.suspicion()
			}
		} else if r.Offset > furthest.Offset || r.Offset == furthest.Offset && resembled(data).has(f) {
			furthest, furthestFormat = r.Fault, f
		}
	}
	switch {
	case len(valid) > 1:
		err.Format, err.Rule, err.Hint = valid[0], fmt.Sprintf("the blob is valid both as %v and as %v", valid[0], valid[1]), chooseReading
	case swapped != "":
		err.Format, err.Rule, err.Hint, err.Swapped = valid[0], swapped, chooseReading, true
	case len(valid) == 1 || set == 0:
		err.Rule = "the object stream's class does not write this format"
	case furthest.Offset == 0 && set.several() && resembled(data) == 0:
		err.Rule = "the first bytes start none of the formats"
	default:
		err.Format, err.Offset, err.Rule = furthestFormat, furthest.Offset, furthest.Rule()
	}
}

// otherReadings names the formats that fit, other than the one that failed.
func (r *reader) otherReadings(blob []byte, failedAs Format) string {
	fits := func(format Format) bool { return format != failedAs && r.accepts(blob, format) }
	if fits(Auto) {
		return fmt.Sprintf("the blob is valid as %v", r.format)
	}
	var undetected, needless []string
	for f := Portable64; f < formatCount; f++ {
		// Zeros alone, or after a short start, would pass for several formats by name.
		switch {
		case slices.Contains(needless, f.String()) || !fits(f):
		case detectable.has(f) && r.View.Cardinality > 0 && !r.keysLookSwapped():
			return fmt.Sprintf("the blob is valid as %v if you name that format", f)
		case r.wrappers&ZeroPadding == 0:
			undetected = append(undetected, "'"+f.String()+"'")
			if swap := codecs[f].Swapped; swap != nil && !r.keysLookSwapped() {
				needless = append(needless, swap.Format)
			}
		}
	}
	if len(undetected) == 0 {
		return ""
	}
	return "the blob is valid if you name the format " + strings.Join(undetected, " or ")
}
