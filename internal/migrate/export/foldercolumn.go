package export

import (
	"fmt"

	"github.com/chroaring/chroaring/internal/chsql"
)

// folderColumn is a column whose values name folders.
type folderColumn struct{ sideColumn }

// text is the SQL for the folder's value, which is empty for NULL.
func (c folderColumn) text() string {
	args := chsql.Name(c.Name)
	if c.Type.IsTime() {
		args += ", " + chsql.Quote(c.zone)
	}
	return fmt.Sprintf("CAST(ifNull(toString(%s), ''), 'String')", args)
}

// is returns the condition for the rows of one folder.
func (c folderColumn) is(value string) string {
	if value == "" || c.Type.IsFloat() || c.Type.IsTime() {
		return c.text() + " = " + chsql.Quote(value)
	}
	// Comparing the column itself lets the server skip other partitions.
	return chsql.Name(c.Name) + " = " + chsql.Quote(value)
}
