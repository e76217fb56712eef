//go:build !linux

package pipe

import (
	"errors"
	"os"
)

// Only Linux lets a pipe's size be set, or pages be lent to one.

func resizePipe(any, int) {}

func lendPages(*os.File, []byte) (int, error) { return 0, errors.ErrUnsupported }

func unreadBytes(*os.File) (int, error) { return 0, errors.ErrUnsupported }
