package pipe

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/chroaring/chroaring/internal/pages"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return data
}

func blockingPipe(t *testing.T, size int) (reader, writer *os.File) {
	var ends [2]int
	require.NoError(t, unix.Pipe2(ends[:], unix.O_CLOEXEC))
	reader, writer = os.NewFile(uintptr(ends[0]), "reader"), os.NewFile(uintptr(ends[1]), "writer")
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	resizePipe(writer, size)
	return reader, writer
}

// lendAll writes in pieces of every scale, with flushes and idle spells between them.
func lendAll(l *Lender, data []byte) error {
	defer l.Close()
	for random := rand.New(rand.NewPCG(1, 2)); len(data) > 0; {
		written, err := l.Write(data[:min(len(data), random.IntN(1<<random.IntN(23)))])
		if pause := random.IntN(40); err == nil && pause < 8 {
			if err = l.Flush(); pause == 0 {
				l.Release()
			}
		}
		if err != nil {
			return err
		}
		data = data[written:]
	}
	return l.Flush()
}

func TestLentBytesSurviveASlowReader(t *testing.T) {
	want := noise(32 << 20)
	for name, c := range map[string]struct{ pipe, ring int }{
		"idle pipe":               {idlePipeBytes, ringBytes},
		"busy pipe":               {busyPipeBytes, ringBytes},
		"pipe larger than a ring": {busyPipeBytes, loanBytes},
	} {
		t.Run(name, func(t *testing.T) {
			reader, writer := blockingPipe(t, c.pipe)
			ring, err := pages.Map(c.ring)
			require.NoError(t, err)
			l, done := &Lender{pipe: writer, ring: ring}, make(chan error, 1)
			go func() { done <- errors.Join(lendAll(l, want), writer.Close()) }()

			// Short reads keep the pipe full, so the ring catches up with its reader.
			var got bytes.Buffer
			for err == nil {
				_, err = io.CopyN(&got, reader, 1500)
				runtime.Gosched()
			}
			require.ErrorIs(t, err, io.EOF)
			require.NoError(t, <-done)
			require.False(t, l.refused)
			require.True(t, bytes.Equal(want, got.Bytes()))
		})
	}
}

func TestLenderWritesPlainlyToAFile(t *testing.T) {
	want, path := noise(4<<20), filepath.Join(t.TempDir(), "out")
	file, err := os.Create(path)
	require.NoError(t, err)
	require.NoError(t, errors.Join(lendAll(&Lender{pipe: file}, want), file.Close()))
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	require.True(t, bytes.Equal(want, got))
}

func TestLenderReportsAClosedPipe(t *testing.T) {
	reader, writer := blockingPipe(t, idlePipeBytes)
	require.NoError(t, reader.Close())
	require.ErrorIs(t, lendAll(&Lender{pipe: writer}, noise(1<<20)), unix.EPIPE)
}
