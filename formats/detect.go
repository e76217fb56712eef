package formats

import (
	"bytes"
	"math/bits"
)

// formatSet has bit f set for each format f in it.
type formatSet uint16

const detectable formatSet = 1<<Portable64 | 1<<Legacy64 | 1<<Roaring32 | 1<<Art64 | 1<<ClickHouse

func (s formatSet) has(f Format) bool { return s&(1<<f) != 0 }

func (s formatSet) first() Format { return Format(bits.TrailingZeros16(uint16(s))) }

// candidates returns the detectable formats that data could be in. It may name
// too many, never too few. The tests are spelled out so that they are inlined:
// through the table they would cost as much as converting a tiny set.
func candidates(data []byte) formatSet {
	var set formatSet
	if resemblesPortable64(data) {
		set |= 1 << Portable64
	}
	if resemblesLegacy64(data) {
		set |= 1 << Legacy64
	}
	if hasCookie(data, 0) {
		set |= 1 << Roaring32
	}
	if resemblesArt64(data) {
		set |= 1 << Art64
	}
	if resemblesState(data) {
		set |= 1 << ClickHouse
	}
	return set
}

// detect reads data, with no wrapper but padding, in the one format that fits.
func (b *Bitmap) detect(data []byte) bool {
	set := candidates(data)
	// Nearly every art64 starts as a large state does, but has not the size for one.
	if set == 1<<Art64|1<<ClickHouse && StateSize(data, UInt64) != int64(len(data)) {
		set = 1 << Art64
	}
	if set&(set-1) != 0 {
		return b.readOneOf(data, set)
	}
	return set != 0 && b.readAs(data, set.first(), true)
}

// readOneOf reads data if it is valid in exactly one format of the set.
func (b *Bitmap) readOneOf(data []byte, set formatSet) bool {
	valid := b.readings(data, set)
	if valid == 0 || valid&(valid-1) != 0 {
		return false
	}
	// The view is that of the format tried last.
	return b.format == valid.first() || b.readAs(data, valid.first(), true)
}

// readings returns the formats of the set in which data is valid. It tries the
// commonest last.
func (b *Bitmap) readings(data []byte, set formatSet) (valid formatSet) {
	for format := formatCount - 1; format > Auto; format-- {
		if set.has(format) && b.readAs(data, format, true) {
			valid |= 1 << format
		}
	}
	return valid
}

// readAs reads data in one format. With detecting, padding is limited.
func (b *Bitmap) readAs(data []byte, format Format, detecting bool) bool {
	b.view.reset()
	b.format = format
	end := codecs[format].read(b, data)
	return end == len(data) || end != failed && b.checkTail(data, end, detecting)
}

// checkTail accepts the zeros that Hadoop's BytesWritable leaves after a blob.
// Its buffer grows to 3/2 of the size; more than that would let the start of a
// cut-off blob pass for a whole blob of another format.
func (b *Bitmap) checkTail(data []byte, end int, detecting bool) bool {
	tail := data[end:]
	if len(tail) == 0 {
		return true
	}
	if tail[0] != 0 || !bytes.Equal(tail[1:], tail[:len(tail)-1]) {
		b.fail(end, "the bitmap ends here, but %d more bytes follow that are not all zero", uint64(len(tail)))
		return false
	}
	if detecting && len(tail) > end/2 {
		b.fail(end, "the bitmap ends here, and %d zeros are more padding than detection allows", uint64(len(tail)))
		return false
	}
	b.wrappers |= ZeroPadding
	return true
}

// maxTextLayers allows for base64 that Hive stored in a text table as base64 again.
const maxTextLayers = 2

// unwrap reads a bitmap from inside the wrapper that data is, if it is one.
func (b *Bitmap) unwrap(data []byte, format Format, textLayers int) bool {
	outer := b.wrappers
	if isJavaStream(data) {
		payload, class := b.openJavaStream(data, format)
		if payload != nil && b.read(payload, format) && class.has(b.format) {
			b.wrappers |= JavaStream
			return true
		}
	} else if textLayers < maxTextLayers {
		// Base64's decoder skips plain line breaks, so joining is seldom needed.
		text := trimText(data)
		if b.readText(text, format, textLayers) {
			return true
		}
		if joined := joinLines(text); len(joined) < len(text) && b.readText(joined, format, textLayers) {
			return true
		}
	}
	b.wrappers = outer
	return false
}

func (b *Bitmap) readText(text []byte, format Format, layer int) bool {
	for _, spelling := range spellings {
		decoded, ok := spelling.decode(b.decodedText[layer][:0], text)
		b.decodedText[layer] = decoded
		if ok && len(decoded) > 0 && (b.read(decoded, format) || b.unwrap(decoded, format, layer+1)) {
			b.wrappers |= spelling.wrapper
			return true
		}
	}
	return false
}
