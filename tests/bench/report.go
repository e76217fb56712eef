package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/chroaring/chroaring/tests/harness"
)

// measure is a row of ratios, one for each shape.
type measure struct {
	name  string
	ratio func(times) float64
}

func over(name, slow, fast string) measure {
	return measure{name, func(t times) float64 { return t.ratio(slow, fast) }}
}

func eachFormat(name, slow, fast string) []measure {
	var measures []measure
	for _, format := range wideFormats {
		fill := strings.NewReplacer("FORMAT", format).Replace
		measures = append(measures, over(fill(name), fill(slow), fill(fast)))
	}
	return measures
}

// recipe gives Java the benefit of every core, as ClickHouse has.
func recipe(format string) measure {
	return measure{format, func(t times) float64 {
		return float64(t["java recipe "+format]/time.Duration(runtime.NumCPU())+t["decode"]) / float64(t["sql "+format])
	}}
}

type table struct {
	title    string
	measures [][]measure
}

func againstOther() table {
	var measures []measure
	for _, name := range sqlPaths {
		measures = append(measures, over("in ClickHouse: "+strings.TrimPrefix(name, "sql "), name, otherPrefix+name))
	}
	for _, path := range workerPaths {
		measures = append(measures, over("alone: "+path.name, path.name, otherPrefix+path.name))
	}
	return table{"Time over that of " + filepath.Base(*against) + " (lower is better)", [][]measure{measures}}
}

var tables = []table{
	{"Codec, one thread: times faster than Java", [][]measure{
		eachFormat("import FORMAT", "java import FORMAT", "go import FORMAT"),
		eachFormat("export FORMAT", "java export FORMAT", "go export FORMAT"),
	}},
	{"Codec, one thread: times faster than roaring/v2", [][]measure{
		eachFormat("import FORMAT", "library import FORMAT", "go import FORMAT"),
		eachFormat("export FORMAT", "library export FORMAT", "go export FORMAT"),
	}},
	{"Inside ClickHouse: time over the floor (lower is better)", [][]measure{
		eachFormat("import FORMAT", "sql FORMAT", "floor"),
		{over("import legacy64, as an INSERT into MergeTree", "insert", "insert floor")},
		eachFormat("export FORMAT", "sql export FORMAT", "export floor"),
		{over("peer: a worker that only relays states", "relay", "floor")},
		{over("peer: header splice, not validated", "splice", "floor"), over("peer: `bitmapBuild` from arrays", "build", "floor")},
	}},
	{"End to end: times faster than the Java and base64 recipe", [][]measure{{recipe("portable64"), recipe("legacy64")}}},
	{"Inside ClickHouse: time over plain legacy64 (lower is better)", [][]measure{{
		over("base64", "base64", "sql legacy64"), over("object stream", "stream", "sql legacy64"), over("art64", "art64", "sql legacy64"),
		over("Int32 (hashed: Int64)", "element", "sql legacy64"), over("`roaringInspect`", "inspect", "sql legacy64"),
		over("clickhouse-swapped", "swapped", "sql legacy64"), over("doris-swapped", "doris_swapped", "sql legacy64"),
		over("croaring", "croaring", "sql legacy64"), over("export art64, over export legacy64", "sql export art64", "sql export legacy64"),
	}}},
	{"`roaringSplit` inside ClickHouse: time over `bitmapFromRoaring` (lower is better)", [][]measure{{
		over("into 16 ranges", "split in 16", "unsplit"), over("by 24 bits", "split by 24", "unsplit"), over("by 16 bits: a piece for each container", "split by 16", "unsplit"),
		over("into 16 ranges, and each piece into a state", "split and convert", "unsplit"),
	}}},
}

func report(server *harness.Server, results []shapeResult, single []figure) string {
	var text strings.Builder
	line := func(cells ...string) { fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | ")) }
	heading := func(title string, columns ...string) {
		fmt.Fprintf(&text, "\n### %s\n\n", title)
		line(columns...)
		text.WriteString("|---" + strings.Repeat("|--:", len(columns)-1) + "|\n")
	}
	byShape := func(label string, cell func(shapeResult) string) []string {
		cells := []string{label}
		for _, result := range results {
			cells = append(cells, cell(result))
		}
		return cells
	}
	names := byShape("", func(r shapeResult) string { return r.name })

	fmt.Fprintf(&text, "%s, %d cores; %s; ClickHouse %s; RoaringBitmap %s; seed %d.\n",
		cpuName(), runtime.NumCPU(), runtime.Version(), query(server, "SELECT version()"), harness.RoaringVersions[1], *seed)
	shown := tables
	if *against != "" {
		shown = append(slices.Clip(tables), againstOther())
	}
	for _, table := range shown {
		heading(table.title, append(names[:len(names):len(names)], "geometric mean")...)
		for _, m := range slices.Concat(table.measures...) {
			logSum, count := 0.0, 0.0
			cells := byShape(m.name, func(r shapeResult) string {
				if ratio := m.ratio(r.times); measured(ratio) {
					logSum, count = logSum+math.Log(ratio), count+1
				}
				return multiple(m.ratio(r.times))
			})
			line(append(cells, "**"+multiple(math.Exp(logSum/count))+"**")...)
		}
	}
	heading("The times behind the ratios", names...)
	line(byShape("rows", func(r shapeResult) string { return fmt.Sprint(r.rows) })...)
	for _, row := range [][2]string{
		{"codec import, legacy64", "go import legacy64"}, {"Java import, legacy64", "java import legacy64"},
		{"import floor", "floor"}, {"export floor", "export floor"},
	} {
		line(byShape(row[0]+", ms", func(r shapeResult) string { return multiple(r.times[row[1]].Seconds() * 1000) })...)
	}
	heading("Latency, scaling and the commands", "", "")
	for _, f := range single {
		line(f.measure, f.value)
	}
	return text.String()
}

func cpuName() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // other systems go unnamed
	if match := regexp.MustCompile(`(?s)cpu family\s*: (\d+).*?model name\s*: ([^\n]+)`).FindSubmatch(info); match != nil {
		return fmt.Sprintf("%s (family %s)", match[2], match[1])
	}
	return runtime.GOARCH
}
