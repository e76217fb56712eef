package udf

import (
	"fmt"
	"strings"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/udf/internal/rowbinary"
)

// columnsOf returns a reader for each of a function's arguments.
func columnsOf(function Function, maxBlobSize uint64) []rowbinary.Column {
	var columns []rowbinary.Column
	for _, argument := range function.Arguments {
		columns = append(columns, rowbinary.Column{Argument: argument.Name, Limit: rowbinary.MaxText, Admit: admitText})
	}
	columns[0].Limit, columns[0].Admit = maxBlobSize, admitBlob
	switch function.job {
	case toRoaring:
		columns[0].Admit = admitBitmap
	case fromSpark:
		columns[0].Admit, columns[1].Admit = admitText, admitInteger
	case split:
		columns[1].Admit = admitInteger
	}
	return columns
}

func admitText(t rowbinary.Type) error {
	switch t.Shape {
	case rowbinary.String, rowbinary.FixedString, rowbinary.Null:
		return nil
	default:
		return fmt.Errorf("expected a String, not %.200q", t.Name)
	}
}

func admitInteger(t rowbinary.Type) error {
	if t.Shape != rowbinary.Integer && t.Shape != rowbinary.Null {
		return fmt.Errorf("expected an integer of up to 64 bits, not %.200q", t.Name)
	}
	return nil
}

// admitBlob takes a state too, as newer servers do by casting it to String.
func admitBlob(t rowbinary.Type) error {
	if t.Shape == rowbinary.State {
		return nil
	}
	return admitText(t)
}

func admitBitmap(t rowbinary.Type) error {
	switch t.Shape {
	case rowbinary.State, rowbinary.Null:
		return nil
	case rowbinary.String:
		return fmt.Errorf("expected a groupBitmap state, not %s; if you passed one, the server is newer than this installation: run chroaring install again", t.Name)
	default:
		return fmt.Errorf("expected a groupBitmap state, not %.200q", t.Name)
	}
}

// formatChoice is the argument that names a format.
type formatChoice struct {
	formats.Format
	strict bool // see StrictSuffix
}

func (j job) parseFormat(name string) (choice formatChoice, err error) {
	var allowed func(formats.Format) bool
	switch j {
	case toRoaring:
		allowed = formats.Format.Exportable
	case digest:
		name, choice.strict = strings.CutSuffix(name, StrictSuffix)
	}
	choice.Format, err = formats.ParseFormatAmong(name, allowed)
	return choice, err
}

// setting is an argument that names something. It comes with each row, but is
// parsed only when it changes.
type setting[T any] struct {
	parse func(string) (T, error)
	name  string
	value T
}

func (s *setting[T]) update(name []byte) (err error) {
	if string(name) != s.name || s.name == "" {
		s.name = string(name)
		s.value, err = s.parse(s.name)
	}
	return err
}
