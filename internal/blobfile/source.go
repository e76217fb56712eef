// Package blobfile converts and describes bitmaps in files, without a server.
package blobfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/pages"
)

// Stdin is the file name that means standard input.
const Stdin = "-"

// maxMapped is the most address space to set aside for a stream.
const maxMapped = 4 << 30

// Source says how to read files.
type Source struct {
	Format      formats.Format
	MaxBlobSize uint64
}

// open reads the named file's bitmap and passes it to use, which must not keep it.
func (s Source) open(name string, use func(bitmap *formats.Bitmap, size int) error) error {
	file := os.Stdin
	if name != Stdin {
		var err error
		if file, err = os.Open(name); err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
	}
	tooLarge := fmt.Errorf("the blob is over the limit of %d bytes; raise it with --max-blob-size", s.MaxBlobSize)
	expected := min(s.MaxBlobSize, maxMapped)
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		if expected = uint64(info.Size()); expected > s.MaxBlobSize {
			return tooLarge
		}
	}
	// Room for all of it saves growing the buffer, and so twice the memory.
	memory, _ := pages.Map(int(expected) + bytes.MinRead) // without it, the buffer grows
	defer pages.Unmap(memory)
	blob := bytes.NewBuffer(memory[:0])
	size, err := blob.ReadFrom(io.LimitReader(file, int64(min(s.MaxBlobSize, 1<<62))+1))
	switch {
	case uint64(size) > s.MaxBlobSize:
		return tooLarge
	case err != nil:
		return err
	case size == 0:
		// In a table '' stands for no members, but here it is a command that failed upstream.
		return errors.New("the input is empty, so there is no bitmap to read")
	}
	var bitmap formats.Bitmap
	if err := bitmap.Decode(blob.Bytes(), s.Format); err != nil {
		return err
	}
	return use(&bitmap, blob.Len())
}
