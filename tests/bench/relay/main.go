// Command relay is an executable function that does nothing: it hands each
// String back as a state. Long ones go from pipe to pipe inside the kernel,
// unread. It shows what the server and its pipes cost any worker.
package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
)

const (
	bufferBytes = 256 << 10
	longBytes   = 32 << 10
)

// source is stdin, read no further ahead than is likely to be needed.
type source struct {
	out   *bufio.Writer
	ahead int
}

func (s *source) Read(p []byte) (int, error) {
	// The server may be waiting for the end of its chunk.
	if err := s.out.Flush(); err != nil {
		return 0, err
	}
	return os.Stdin.Read(p[:min(len(p), s.ahead)])
}

func main() {
	widenPipes()
	out := bufio.NewWriterSize(os.Stdout, bufferBytes)
	stdin := &source{out, bufferBytes}
	in := bufio.NewReaderSize(stdin, bufferBytes)
	for {
		size, err := binary.ReadUvarint(in)
		if errors.Is(err, io.EOF) {
			return
		}
		check(err)
		copied, unread := int(size), 0
		if stdin.ahead = bufferBytes; size >= longBytes {
			copied, stdin.ahead = min(copied, in.Buffered()), binary.MaxVarintLen32
			unread = int(size) - copied
		}
		state, err := in.Peek(copied)
		check(err)
		_, err = out.Write(state)
		check(err)
		_, _ = in.Discard(copied) // they are buffered
		if unread > 0 {
			check(out.Flush())
			check(passOn(unread))
		}
	}
}
