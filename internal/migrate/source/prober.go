package source

import (
	"errors"
	"fmt"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
)

// prober asks the server what files hold.
type prober struct {
	session  *clickhouse.Session
	set      *chsql.FileSet
	declared []chsql.Column
	blobs    []string // the names of the columns with bitmaps
}

// schema is what a file says of itself. Files with equal schemas share a layout.
type schema struct {
	format    string
	columns   []chsql.Column
	wallClock []string // the columns whose times are no instants
	text      textSchema
}

func (s schema) key() string {
	return fmt.Sprintf("%s %q %q %q %t %q", s.format, chsql.Structure(s.columns), s.wallClock, s.text.delimiter, s.text.quoted, s.text.header)
}

// textSchema is what a text file's format and first line say.
type textSchema struct {
	delimiter string
	quoted    bool
	header    []string
	start     string // of the first line
	isBinary  bool
	bomLine   string // the hash of the first line, if that starts with a byte order mark
}

var errGone = errors.New("it is gone, or the server cannot name it")
