package wrapper

import "github.com/chroaring/chroaring/formats/internal/fault"

// maxTextLayers allows for base64 that Hive stored in a text table as base64 again.
const maxTextLayers = 2

// Accept is offered what lies inside some layers, after the blob was unwrapped
// depth times. The payload is nil inside an object stream that cannot be opened.
type Accept func(payload []byte, layers Layers, depth int) bool

// Peeler keeps its buffers from one blob to the next. The zero value works.
type Peeler struct {
	decoded [maxTextLayers][]byte
	stream  objectStream
}

// Peel offers each payload that blob can hold until one is accepted, and reports
// whether one was. What lies inside a payload is offered right after it. Only
// the accepted payload outlasts the call, and only until the next.
func (p *Peeler) Peel(blob []byte, limitPadding bool, accept Accept) bool {
	return p.peel(blob, 0, 0, limitPadding, accept)
}

// Class returns the Java class of the payload on offer, which is inside the given
// layers. It is nil unless an object stream names one.
func (p *Peeler) Class(layers Layers) []byte {
	if layers&JavaStream == 0 {
		return nil
	}
	return p.stream.class
}

// StreamFault says why the last object stream could not be opened.
func (p *Peeler) StreamFault() *fault.Fault { return &p.stream.Fault }

func (p *Peeler) peel(data []byte, outer Layers, depth int, limitPadding bool, accept Accept) bool {
	if startsWith(data, streamMagic) {
		if !p.stream.open(data, limitPadding) {
			return accept(nil, outer, depth+1)
		}
		return accept(p.stream.payload, outer|p.stream.layers, depth+1)
	}
	if depth == maxTextLayers {
		return false
	}
	// Base64's decoder skips plain line breaks, so joining is seldom needed.
	for text := TrimText(data); ; {
		for i := range spellings {
			decoded, ok := spellings[i].decode(p.decoded[depth][:0], text)
			p.decoded[depth] = decoded
			if layers := outer | spellings[i].layer; ok && len(decoded) > 0 &&
				(accept(decoded, layers, depth+1) || p.peel(decoded, layers, depth+1, limitPadding, accept)) {
				return true
			}
		}
		joined := joinLines(text)
		if len(joined) == len(text) {
			return false
		}
		text = joined
	}
}
