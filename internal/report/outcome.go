// Package report holds what a command did as a value. Text, JSON and the
// progress bar are views of it.
package report

import "slices"

// Action is what became of a partition.
type Action string

// The actions of import, of verify, of export, and of all three.
const (
	Loaded   Action = "loaded"
	Replaced Action = "replaced"
	Appended Action = "appended"
	Skipped  Action = "skipped"

	Equal     Action = "equal"
	Missing   Action = "missing"
	Extra     Action = "extra"
	Different Action = "different"

	Exported Action = "exported"

	Failed Action = "failed"
)

// IsFault is true if the action makes the command fail.
func (a Action) IsFault() bool {
	return slices.Contains([]Action{Missing, Extra, Different, Failed}, a)
}

// Partition is the outcome for one partition.
type Partition struct {
	Label   string             `json:"partition"`
	Values  map[string]*string `json:"values"` // nil stands for NULL
	Action  Action             `json:"action"`
	Rows    uint64             `json:"rows"`
	Members uint64             `json:"members"`
	Rejects uint64             `json:"rejects"`
	Error   string             `json:"error"`
	Keys    []string           `json:"keys"` // a few that differ
	// AlreadyOn is the shards that had their rows before the others got theirs.
	AlreadyOn []int  `json:"already_on_shards,omitempty"`
	Bytes     uint64 `json:"-"` // of blobs
}

// Outcome is what a command did.
type Outcome struct {
	Command      string      `json:"command"`
	Target       string      `json:"target"`
	DryRun       bool        `json:"dry_run,omitempty"`
	RejectsTable string      `json:"rejects_table,omitempty"`
	DDL          string      `json:"ddl,omitempty"`
	Stale        []string    `json:"stale,omitempty"` // files that an export did not write, beside its own
	Down         []string    `json:"replicas_down,omitempty"`
	Partitions   []Partition `json:"partitions"`
}

// Total is a sum over partitions.
type Total struct {
	Partitions                    int
	Rows, Members, Rejects, Bytes uint64
}

// Sum adds up the partitions that have one of the actions.
func (o *Outcome) Sum(actions ...Action) (total Total) {
	for _, p := range o.Partitions {
		if slices.Contains(actions, p.Action) {
			total = Total{total.Partitions + 1, total.Rows + p.Rows, total.Members + p.Members, total.Rejects + p.Rejects, total.Bytes + p.Bytes}
		}
	}
	return total
}
