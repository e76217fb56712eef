package main

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var allParts = []string{"codec", "sql", "cluster", "split", "scale", "import"}

var (
	size    = flag.Int("size", 100e6, "bytes of blobs for each shape")
	seed    = flag.Uint64("seed", 1, "seed of the generated shapes")
	shapes  = flag.String("shapes", "", "run only the shapes that match this pattern")
	parts   = flag.String("parts", "", "run only the parts that match this pattern: "+strings.Join(allParts, ", "))
	against = flag.String("against", "", "also time another build, given as a binary's path or a commit, in the sql part")
	write   = flag.Bool("write", false, "put the results into docs/performance.md and its chart")
)

func wanted(part string) bool { return regexp.MustCompile(*parts).MatchString(part) }

// checkPatterns refuses patterns that would leave nothing to time.
func checkPatterns(shapeNames []string) error {
	for _, c := range []struct {
		flag, pattern string
		names         []string
	}{{"parts", *parts, allParts}, {"shapes", *shapes, shapeNames}} {
		pattern, err := regexp.Compile(c.pattern)
		if err != nil {
			return fmt.Errorf("-%s: %w", c.flag, err)
		} else if !slices.ContainsFunc(c.names, pattern.MatchString) {
			return fmt.Errorf("-%s: %q matches none of %s", c.flag, c.pattern, strings.Join(c.names, ", "))
		}
	}
	return nil
}
