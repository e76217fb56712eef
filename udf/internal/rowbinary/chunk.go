package rowbinary

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// ReadRowCount reads the line that opens a chunk.
func (in *Reader) ReadRowCount() (rows uint64, err error) {
	for digits := 0; ; digits++ {
		b, err := in.readByte()
		switch {
		case err != nil:
			return 0, err
		case b == '\n' && digits > 0:
			return rows, nil
		case b < '0' || b > '9' || digits == 18:
			return 0, errors.New("a chunk must start with its row count; the function's XML needs send_chunk_header")
		}
		rows = 10*rows + uint64(b-'0')
	}
}

// ReadHeader gives each column the type that this chunk has for it.
func (in *Reader) ReadHeader(columns []Column) error {
	count, err := in.readUvarint()
	if err != nil {
		return err
	}
	if count != uint64(len(columns)) {
		return fmt.Errorf("got %d arguments in place of %d; run chroaring install again", count, len(columns))
	}
	for range columns {
		if _, err := in.readText(); err != nil {
			return err
		}
	}
	for i := range columns {
		name, err := in.readText()
		if err == nil {
			err = columns[i].declare(name)
		}
		if err != nil {
			return columns[i].Blame(err)
		}
	}
	return nil
}

// ResultHeader returns the header of an answer of one column.
func ResultHeader(typeName string) []byte {
	return AppendString(AppendString([]byte{1}, "result"), typeName)
}

// AppendString appends a value of type String.
func AppendString(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}
