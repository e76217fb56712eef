package report

import (
	"encoding/json"
	"io"
)

// WriteJSON prints the outcome, and the error that the command ends with, as one document.
func (o *Outcome) WriteJSON(out io.Writer, failure error) error {
	total := o.Sum(Loaded, Replaced, Appended, Skipped, Equal, Exported)
	document := struct {
		OK      bool   `json:"ok"`
		Error   string `json:"error"`
		Rows    uint64 `json:"rows"`
		Members uint64 `json:"members"`
		Rejects uint64 `json:"rejects"`
		Outcome
	}{failure == nil, "", total.Rows, total.Members, total.Rejects, *o}
	if failure != nil {
		document.Error = failure.Error()
	}
	// Readers get an empty list or object, and never null.
	document.Partitions = []Partition{}
	for _, p := range o.Partitions {
		if p.Keys = append([]string{}, p.Keys...); p.Values == nil {
			p.Values = map[string]*string{}
		}
		document.Partitions = append(document.Partitions, p)
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}
