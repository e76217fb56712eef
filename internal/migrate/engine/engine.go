// Package engine is where blobs are converted and digested: in the server's
// chroaring functions. No other part of a migration names those.
package engine

import (
	"context"
	"fmt"
	"io"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/install"
	"github.com/chroaring/chroaring/internal/migrate/cluster"
	"github.com/chroaring/chroaring/udf"
)

// Check makes sure that the functions work on the connected node, on each live
// node of a table, and on each node of the cluster that reads the files, if one does.
func Check(ctx context.Context, session *clickhouse.Session, log io.Writer, hosts *cluster.Hosts, readers string) error {
	err := install.Check(ctx, session, "", io.Discard)
	if err == nil && hosts.IsDistributed() {
		err = install.CheckOn(ctx, session, io.Discard, func(query string) string { return hosts.On(hosts.Live(), query) })
	}
	if err == nil && readers != "" {
		err = install.Check(ctx, session, readers, log)
	}
	return err
}

// State is the SQL that converts a blob.
func State(blob string, format formats.Format, element formats.Element) string {
	return fmt.Sprintf("bitmapFromRoaringFormat%v(%s, '%v')", element, blob, format)
}

// Blob is the SQL that serializes a state.
func Blob(state string, format formats.Format) string {
	return fmt.Sprintf("bitmapToRoaring(%s, '%v')", state, format)
}

// Digest is the SQL for a blob's (cardinality, digest, error), without converting it.
func Digest(blob string, format formats.Format, element formats.Element) string {
	return fmt.Sprintf("roaringDigest(%s, '%v', '%v')", blob, format, element)
}

// StateDigest is Digest through ClickHouse's own reading of a state: toString
// writes the bitmap that the server has built from the stored bytes.
func StateDigest(state string, element formats.Element) string {
	return Digest("toString("+state+")", formats.ClickHouse, element)
}

// Inspect is the SQL for a blob's (format, cardinality, min, max, error).
func Inspect(blob string, format formats.Format) string {
	return fmt.Sprintf("roaringInspectFormat(%s, '%v')", blob, format)
}

// Split is the SQL for a blob's pieces, each a (range, portable64 blob). A negative member counts as its 64 bits.
func Split(blob string, format formats.Format, element formats.Element, bits int) string {
	// roaringSplit reads a blob as bitmapFromRoaring does. Any other reading has to come first.
	if format != formats.Auto || element != formats.UInt64 {
		blob = Blob(State(blob, format, element), formats.Portable64)
	}
	return fmt.Sprintf("roaringSplit(%s, %d)", blob, bits)
}

// StrictDigest is Digest that also fails where bucket keys look byte-swapped, with an error that starts with Suspect.
func StrictDigest(blob string, format formats.Format, element formats.Element) string {
	return fmt.Sprintf("roaringDigest(%s, '%v%s', '%v')", blob, format, udf.StrictSuffix, element)
}

// Suspect starts the error about keys, which Digest also gives under detection.
const Suspect = udf.SuspectPrefix
