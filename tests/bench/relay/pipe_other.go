//go:build !linux

package main

import (
	"io"
	"os"
)

func widenPipes() {}

// Only Linux can splice.
func passOn(size int) error {
	_, err := io.CopyN(os.Stdout, os.Stdin, int64(size))
	return err
}
