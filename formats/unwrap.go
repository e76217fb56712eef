package formats

import "github.com/chroaring/chroaring/formats/internal/wrapper"

// readWrapped reads a bitmap from inside the wrappers of a blob, if it has any.
func (r *reader) readWrapped(blob []byte, format Format) bool {
	return r.peeler.Peel(blob, format == Auto, func(payload []byte, layers wrapper.Layers, _ int) bool {
		r.wrappers = Wrappers(layers)
		return payload != nil && r.read(payload, format) && writtenBy(r.peeler.Class(layers)).has(r.format)
	})
}

// accepts reads a blob, wrapped or not.
func (r *reader) accepts(blob []byte, format Format) bool {
	r.wrappers = 0
	return r.read(blob, format) || r.readWrapped(blob, format)
}
