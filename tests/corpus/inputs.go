package corpus

import (
	"embed"
	"strings"
)

//go:embed inputs
var inputFiles embed.FS

// Input is a file from a writer other than the Java library.
type Input struct {
	Name    string
	Content []byte
	Members []uint64
	Format  string // by which it is read
	Refusal string // what its error must say, if it is of a kind that is not read
}

// Inputs returns the files of the inputs folder.
func Inputs() []Input {
	read := func(name string) []byte { return must(inputFiles.ReadFile("inputs/" + name)) }
	var inputs []Input
	for _, line := range strings.Split(strings.TrimSpace(string(read("manifest.tsv"))), "\n")[1:] {
		fields := strings.Split(line, "\t")
		inputs = append(inputs, Input{Name: fields[0], Content: read(fields[0]), Format: fields[2], Refusal: fields[3], Members: Set(fields[4])})
	}
	return inputs
}

// InputNamed returns one of them.
func InputNamed(name string) Input {
	for _, input := range Inputs() {
		if input.Name == name {
			return input
		}
	}
	panic("corpus: no input " + name)
}
