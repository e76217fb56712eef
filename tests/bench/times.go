package main

import (
	"runtime"
	"time"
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

// figure is a result that belongs to no shape.
type figure struct{ measure, value string }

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
