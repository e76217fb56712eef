// Command bench times chroaring beside every alternative, in one run, and checks
// that all give the same sets. docs/performance.md describes the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"

	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

func main() {
	flag.Parse()
	if err := checkPatterns(list.Map(corpus.Shapes(), func(s corpus.Shape) string { return s.Name })); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	log.SetFlags(log.Ltime)
	server := must(harness.Launch(harness.Options{}))
	defer server.Close()
	installRelay(server)
	if *against != "" {
		installOther(server, *against)
	}

	var results []shapeResult
	for _, shape := range corpus.Shapes() {
		if !regexp.MustCompile(*shapes).MatchString(shape.Name) || !wanted("codec") && !wanted("sql") && !wanted("split") {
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
		if wanted("split") {
			timeSplit(server, in, t)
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
	if wanted("cluster") {
		single = append(single, timeCluster()...)
	}
	if wanted("split") {
		single = append(single, timeSplitTables(server)...)
	}
	text := report(server, results, single)
	fmt.Print(text)
	if *write {
		check(publish(text, results))
	}
}
