// Package wrapper peels off what can lie round a bitmap of any format: text, a
// Java object stream and zero padding.
package wrapper

// Layers is a set of wrappers.
type Layers uint8

// The wrappers, innermost first.
const (
	JavaStream Layers = 1 << iota
	ZeroPadding
	Base64
	Hex
)

func startsWith(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}
