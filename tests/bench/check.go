package main

import (
	"fmt"
	"os"
)

// check panics, so that the server is cleaned up.
func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
