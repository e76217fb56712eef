package blobfile

import (
	"fmt"
	"io"

	"github.com/chroaring/chroaring/formats"
)

// Convert writes the bitmap in the named file to out, or nothing if it is not valid.
// A warning goes to log.
func (s Source) Convert(name string, out, log io.Writer, to formats.Format, element formats.Element) error {
	return s.open(name, func(bitmap *formats.Bitmap, _ int) error {
		writer := formats.NewWriter(out)
		if err := bitmap.Encode(writer, to, element); err != nil {
			return err
		}
		if suspicion := bitmap.SuspectKeys(); suspicion != "" {
			_, _ = fmt.Fprintln(log, "chroaring: warning:", suspicion)
		}
		return writer.Flush()
	})
}
