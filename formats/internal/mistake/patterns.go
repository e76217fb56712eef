package mistake

import (
	"regexp"
	"sync"
)

// compileLater spares a process that meets no bad blob the cost at its start.
func compileLater(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
