package export

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/list"
)

// encoding is how values are written.
type encoding struct {
	blobs formats.Format
	files hive.Format
	zones zones
}

// layout says where each column of the source goes. It needs no server.
type layout struct {
	folders []folderColumn
	sides   []sideColumn
	bitmaps []bitmapColumn

	// The sides and bitmaps, in the source's order.
	fileColumns []hive.Column
	written     []string // the SQL for each

	complaints []string // SQL for what is wrong with a row's folders and sides
}

func layOut(columns []chsql.Column, partitionBy []string, e encoding, log io.Writer) (*layout, error) {
	l := new(layout)
	inFiles := columns
	for _, name := range partitionBy {
		c, found := chsql.FindColumn(inFiles, name)
		if !found || c.Type.IsBitmap() || c.Type.IsNested() {
			return nil, fmt.Errorf("--partition-by: %s is not a plain column of the source, which has %s", chsql.Name(name), chsql.NameAll(chsql.Names(inFiles)))
		}
		if err := l.addFolder(c, e); err != nil {
			return nil, err
		}
		inFiles = list.Filter(inFiles, func(other chsql.Column) bool { return other.Name != c.Name })
	}
	for _, c := range inFiles {
		add := l.addSide
		if c.Type.IsBitmap() {
			add = l.addBitmap
		}
		if err := add(c, e); err != nil {
			return nil, err
		}
	}
	if len(l.bitmaps) == 0 {
		return nil, errors.New("--from has no AggregateFunction(groupBitmap, T) column")
	}
	return l, checkNames(chsql.Names(columns), log)
}

func (l *layout) addFolder(c chsql.Column, e encoding) error {
	side, err := newSideColumn(c, e.zones.of(c.Type))
	if err != nil {
		return err
	}
	l.folders = append(l.folders, folderColumn{side})
	l.complaints = append(l.complaints, complaints(side, slices.Concat(everywhere, inFolders))...)
	return nil
}

func (l *layout) addSide(c chsql.Column, e encoding) error {
	zone, limits := "", everywhere
	if e.files == hive.ORC {
		zone, limits = e.zones.of(c.Type), slices.Concat(everywhere, inORC)
	}
	side, err := newSideColumn(c, zone)
	if err != nil {
		return err
	}
	l.sides, l.written = append(l.sides, side), append(l.written, side.written())
	l.fileColumns = append(l.fileColumns, hive.Column{Name: c.Name, Type: side.fileType})
	l.complaints = append(l.complaints, complaints(side, limits)...)
	return nil
}

func (l *layout) addBitmap(c chsql.Column, e encoding) error {
	bitmap, err := newBitmapColumn(c, e.blobs)
	if err != nil {
		return err
	}
	l.bitmaps, l.written = append(l.bitmaps, bitmap), append(l.written, bitmap.blob())
	l.fileColumns = append(l.fileColumns, hive.Column{Name: c.Name, Type: chsql.ParseType("String"), IsBlob: true})
	return nil
}

func checkNames(names []string, log io.Writer) error {
	for i, name := range names {
		twin := slices.IndexFunc(names[:i], func(other string) bool { return strings.EqualFold(other, name) })
		switch {
		case twin >= 0:
			return fmt.Errorf("%s and %s are one name to Hive; rename one%s", chsql.Name(names[twin]), chsql.Name(name), inView)
		case !hive.CanDeclare(name):
			return fmt.Errorf("the name %s holds a comma, a semicolon, ${ or a control character, which Hive's DDL cannot; rename it%s", chsql.Name(name), inView)
		case !hive.IsPortable(name):
			fmt.Fprintf(log, "Warning: Hive or Spark may fail to read a column named %s. If so, rename it%s.\n", chsql.Name(name), inView)
		}
	}
	return nil
}

func (l *layout) hiveTable(name string, format hive.Format) hive.Table {
	return hive.Table{Name: name, Format: format, Columns: l.fileColumns, PartitionBy: list.Map(l.folders, func(c folderColumn) hive.Column {
		return hive.Column{Name: c.Name, Type: c.fileType}
	})}
}

// structure lists the files' columns for a table function.
func (l *layout) structure(format hive.Format) string {
	return chsql.Structure(list.Map(l.fileColumns, func(c hive.Column) chsql.Column {
		return chsql.Column{Name: format.ColumnName(c.Name), Type: c.Type}
	}))
}
