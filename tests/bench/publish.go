package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"

	"github.com/chroaring/chroaring/tests/harness"
)

const resultsStart, resultsEnd = "<!-- results -->\n", "<!-- /results -->\n"

func publish(text string, results []shapeResult) error {
	docs := filepath.Join(harness.Root(), "docs")
	page := filepath.Join(docs, "performance.md")
	before, rest, _ := strings.Cut(string(must(os.ReadFile(page))), resultsStart)
	_, after, found := strings.Cut(rest, resultsEnd)
	if !found {
		return errors.New(page + " has lost its markers")
	}
	return errors.Join(
		os.WriteFile(page, []byte(before+resultsStart+text+resultsEnd+after), 0o644),
		chart(results).Save(26*vg.Centimeter, 11*vg.Centimeter, filepath.Join(docs, "performance.svg")))
}

func chart(results []shapeResult) *plot.Plot {
	p := plot.New()
	p.Title.Text = "Import inside ClickHouse: time over loading ready-made states (lower is better)"
	p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
	p.Legend.Top = true
	p.Add(plotter.NewGrid())
	var series []any
	for _, m := range []measure{
		over("chroaring, validated", "sql legacy64", "floor"),
		over("a worker that only relays states", "relay", "floor"),
		over("header splice, not validated", "splice", "floor"),
		over("bitmapBuild from arrays", "build", "floor"),
		{"Java and base64", func(t times) float64 { return recipe("legacy64").ratio(t) * t.ratio("sql legacy64", "floor") }},
	} {
		points := make(plotter.XYs, len(results))
		for i, result := range results {
			points[i] = plotter.XY{X: float64(i), Y: m.ratio(result.times)}
		}
		series = append(series, m.name, points)
	}
	plotter.DefaultGlyphStyle.Radius = vg.Points(4)
	check(plotutil.AddScatters(p, series...))
	var names []string
	for _, result := range results {
		names = append(names, result.name)
	}
	p.NominalX(names...)
	p.X.Min, p.X.Max, p.Y.Min = -0.5, float64(len(results))-0.5, min(p.Y.Min, 1)/1.3
	return p
}
