package blobfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/chroaring/chroaring/formats"
)

const shownMembers = 10

type report struct {
	File string `json:"file"`
	*summary
	Error string `json:"error,omitempty"`
}

type summary struct {
	Format      string     `json:"format"`
	Wrappers    []string   `json:"wrappers"`
	Bytes       int        `json:"bytes"`
	Cardinality uint64     `json:"cardinality"`
	Min         uint64     `json:"min"`
	Max         uint64     `json:"max"`
	Containers  containers `json:"containers"`
	First       []uint64   `json:"first"`
	Warning     string     `json:"warning,omitempty"`
}

type containers struct {
	Array  int `json:"array"`
	Bitset int `json:"bitset"`
	Run    int `json:"run"`
}

// Inspect describes each file, as text or as one line of JSON. It goes on past
// a bad file, and fails at the end.
func (s Source) Inspect(names []string, out io.Writer, asJSON bool) error {
	bad := 0
	for _, name := range names {
		r := report{File: name}
		err := s.open(name, func(bitmap *formats.Bitmap, size int) error {
			r.summary = summarize(bitmap, size)
			return nil
		})
		if err != nil {
			r.Error = err.Error()
			bad++
		}
		if asJSON {
			err = json.NewEncoder(out).Encode(r)
		} else {
			_, err = io.WriteString(out, r.text())
		}
		if err != nil {
			return err
		}
	}
	if bad > 0 {
		return fmt.Errorf("%d of %d could not be read as a bitmap", bad, len(names))
	}
	return nil
}

func summarize(bitmap *formats.Bitmap, size int) *summary {
	stats := bitmap.Stats()
	sum := &summary{
		Format: bitmap.Format().String(), Wrappers: bitmap.Wrappers().Names(), Bytes: size, Cardinality: bitmap.Cardinality(), Min: stats.Min, Max: stats.Max,
		Containers: containers{stats.Arrays, stats.Bitsets, stats.Runs}, First: []uint64{}, Warning: bitmap.SuspectKeys(),
	}
	for member := range bitmap.Members() {
		if sum.First = append(sum.First, member); len(sum.First) == shownMembers {
			break
		}
	}
	return sum
}

func (r report) text() string {
	text := r.File + "\n"
	line := func(label string, value any) { text += fmt.Sprintf("  %-12s %v\n", label, value) }
	if r.Error != "" {
		line("error", r.Error)
		return text
	}
	line("format", r.Format)
	line("wrappers", cmp.Or(strings.Join(r.Wrappers, ", "), "none"))
	line("bytes", r.Bytes)
	line("cardinality", r.Cardinality)
	if r.Cardinality == 0 {
		return text
	}
	line("min", r.Min)
	line("max", r.Max)
	line("containers", fmt.Sprintf("%d array, %d bitset, %d run", r.Containers.Array, r.Containers.Bitset, r.Containers.Run))
	first := strings.Trim(fmt.Sprint(r.First), "[]")
	if r.Cardinality > shownMembers {
		first += " ..."
	}
	line("members", first)
	if r.Warning != "" {
		line("warning", r.Warning)
	}
	return text
}
