package main

import (
	"flag"
	"regexp"
)

var (
	size    = flag.Int("size", 100e6, "bytes of blobs for each shape")
	seed    = flag.Uint64("seed", 1, "seed of the generated shapes")
	shapes  = flag.String("shapes", "", "run only the shapes that match this pattern")
	parts   = flag.String("parts", "", "run only the parts that match this pattern: codec, sql, scale, import, cluster")
	against = flag.String("against", "", "also time another build, given as a binary's path or a commit, in the sql part")
	write   = flag.Bool("write", false, "put the results into docs/performance.md and its chart")
)

func wanted(part string) bool { return regexp.MustCompile(*parts).MatchString(part) }
