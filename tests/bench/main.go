// Command bench times chroaring beside every alternative, in one run, and checks
// that all give the same sets. docs/performance.md describes the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

var (
	size    = flag.Int("size", 100e6, "bytes of blobs for each shape")
	seed    = flag.Uint64("seed", 1, "seed of the generated shapes")
	shapes  = flag.String("shapes", "", "run only the shapes that match this pattern")
	parts   = flag.String("parts", "", "run only the parts that match this pattern: codec, sql, scale, import")
	against = flag.String("against", "", "also time another build, given as a binary's path or a commit, in the sql part")
	write   = flag.Bool("write", false, "put the results into docs/performance.md and its chart")
)

var wideFormats = []string{"portable64", "legacy64"}

// times holds one shape's best time for each thing measured.
type times map[string]time.Duration

type shapeResult struct {
	name  string
	rows  int
	times times
}

// input is one shape's rows in each form, by column name.
type input map[string][][]byte

func main() {
	flag.Parse()
	log.SetFlags(log.Ltime)
	server := must(harness.Launch(harness.Options{}))
	defer server.Close()
	installRelay(server)
	if *against != "" {
		installOther(server, *against)
	}

	var results []shapeResult
	for _, shape := range corpus.Shapes() {
		if !regexp.MustCompile(*shapes).MatchString(shape.Name) || !wanted("codec") && !wanted("sql") {
			continue
		}
		log.Print(shape.Name)
		in, t := input{}, times{}
		in["portable64"], in["legacy64"] = shape.Rows(*seed, *size)
		states := corpus.Map(in["portable64"], func(blob []byte) []byte { return slices.Clone(new(libraryCodec).toState(blob, "portable64")) })
		in["state"] = corpus.Shuffled(states, *seed)
		if wanted("codec") {
			timeCodecs(in, t)
		}
		if wanted("sql") {
			timeSQL(server, in, t)
		}
		if wanted("sql") && *against != "" {
			timeWorkers(server, in, t)
		}
		results = append(results, shapeResult{shape.Name, len(in["state"]), t})
	}
	var single []figure
	if wanted("scale") {
		single = append(single, timeScale(server)...)
	}
	if wanted("import") {
		single = append(single, timeMigration(server)...)
	}
	text := report(server, results, single)
	fmt.Print(text)
	if *write {
		check(publish(text, results))
	}
}

func wanted(part string) bool { return regexp.MustCompile(*parts).MatchString(part) }

// A job this slow averages out the noise by itself, so it runs once.
const longEnough = 2 * time.Second

// best runs the jobs in turn, so that a slow spell of the machine hits all
// alike, and keeps each one's shortest time.
func (t times) best(rounds int, jobs map[string]func()) {
	runtime.GC()
	for range rounds {
		for name, job := range jobs {
			if t[name] > longEnough {
				continue
			}
			start := time.Now()
			job()
			if took := time.Since(start); t[name] == 0 || took < t[name] {
				t[name] = took
			}
		}
	}
}

func (t times) ratio(over, under string) float64 { return float64(t[over]) / float64(t[under]) }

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
