package wrapper

import "github.com/chroaring/chroaring/formats/internal/fault"

// maxTextLayers allows for base64 that Hive stored in a text table as base64 again.
const maxTextLayers = 2

// Payload is what lies inside one or more wrappers.
type Payload struct {
	Data   []byte // nil inside an object stream that cannot be opened
	Class  []byte // the Java class that an object stream names, if any
	Layers Layers
	Depth  int // how many times the blob was unwrapped to reach it
}

// Peeler keeps its buffers from one blob to the next. The zero value works.
type Peeler struct {
	decoded [maxTextLayers][]byte
	stream  objectStream
}

// Peel offers each payload that blob can hold until one is accepted, and reports
// whether one was. What lies inside a payload is offered right after it. Only
// the accepted payload outlasts the call, and only until the next.
func (p *Peeler) Peel(blob []byte, limitPadding bool, accept func(Payload) bool) bool {
	return p.peel(blob, 0, 0, limitPadding, accept)
}

// StreamFault says why the last object stream could not be opened.
func (p *Peeler) StreamFault() *fault.Fault { return &p.stream.Fault }

func (p *Peeler) peel(data []byte, outer Layers, depth int, limitPadding bool, accept func(Payload) bool) bool {
	if startsWith(data, streamMagic) {
		if !p.stream.open(data, limitPadding) {
			return accept(Payload{Layers: outer, Depth: depth + 1})
		}
		return accept(Payload{p.stream.payload, p.stream.class, outer | p.stream.layers, depth + 1})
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
				(accept(Payload{decoded, nil, layers, depth + 1}) || p.peel(decoded, layers, depth+1, limitPadding, accept)) {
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
