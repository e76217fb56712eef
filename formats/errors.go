package formats

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// Error says why a blob was refused. Its text is one line.
type Error struct {
	Kind     error    // ErrInvalid, ErrRange, or ErrUnsupported for too many pieces
	Format   Format   // the named format, or the reading that got furthest; Auto if none began
	Wrappers Wrappers // layers peeled off before reading
	Offset   int      // for ErrInvalid: where, in the bytes inside the wrappers
	Rule     string   // what is wrong
	Hint     string   // the likely cause, if one is known
	Swapped  bool     // the cause seems to be byte-swapped bucket keys
	Length   int      // of the whole blob
	Head     []byte   // the blob's first bytes, by which its row can be found
}

const headBytes = 32

func (e *Error) Error() string {
	var text strings.Builder
	if e.Format == Auto {
		text.WriteString("no known format")
	} else {
		text.WriteString(e.Format.String())
	}
	if e.Wrappers != 0 {
		fmt.Fprintf(&text, " inside %s", strings.Join(e.Wrappers.Names(), ", "))
	}
	if errors.Is(e.Kind, ErrInvalid) {
		fmt.Fprintf(&text, " at offset %d", e.Offset)
	}
	fmt.Fprintf(&text, ": %s", e.Rule)
	if e.Hint != "" {
		fmt.Fprintf(&text, "; %s", e.Hint)
	}
	fmt.Fprintf(&text, " (blob of %d bytes, starting %X)", e.Length, e.Head)
	return text.String()
}

func (e *Error) Unwrap() error { return e.Kind }

func newError(kind error, blob []byte) *Error {
	return &Error{Kind: kind, Length: len(blob), Head: bytes.Clone(blob[:min(len(blob), headBytes)])}
}
