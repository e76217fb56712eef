package formats

import "github.com/chroaring/chroaring/formats/internal/wrapper"

// Wrappers is the set of layers that were peeled off a blob.
type Wrappers uint8

// The wrappers.
const (
	JavaStream  = Wrappers(wrapper.JavaStream)
	ZeroPadding = Wrappers(wrapper.ZeroPadding)
	Base64      = Wrappers(wrapper.Base64)
	Hex         = Wrappers(wrapper.Hex)
)

// Names lists the wrappers, innermost first.
func (w Wrappers) Names() []string {
	names := []string{}
	for bit, name := range [...]string{"java-stream", "zero-padding", "base64", "hex"} {
		if w&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}
