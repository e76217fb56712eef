package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/tests/harness"
)

// This file times another build of chroaring beside ours. Its functions are
// installed in the same server, with otherPrefix before their names.

const otherPrefix = "other_"

var functionName = regexp.MustCompile(`\b(bitmapFromRoaring|bitmapToRoaring|roaring[A-Z]|chroaringVersion)\w*`)

// otherBinary is where installOther puts the other build.
func otherBinary(server *harness.Server) string {
	return filepath.Join(server.Dir, "scripts", otherPrefix+"chroaring")
}

// installOther takes the path of a binary, or a commit to build.
func installOther(server *harness.Server, build string) {
	work := filepath.Join(server.Dir, "other")
	check(os.Mkdir(work, 0o755))
	run := func(dir, program string, args ...string) {
		command := exec.Command(program, args...)
		command.Dir, command.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "CHROARING_DSN=")
		must(harness.Output(command))
	}
	program := must(filepath.Abs(build))
	if _, err := os.Stat(program); err != nil {
		archive := filepath.Join(work, "source.tar")
		program = filepath.Join(work, "built")
		run(harness.Root(), "git", "archive", "--output", archive, build)
		run(work, "tar", "-xf", archive)
		run(work, "go", "build", "-o", program, "./cmd/chroaring")
	}
	run(work, program, "install", "--clickhouse-version", server.Engine, "--config-dir", work, "--scripts-dir", work)
	check(os.Rename(filepath.Join(work, "chroaring"), otherBinary(server)))

	xml := string(must(os.ReadFile(filepath.Join(work, "chroaring_function.xml"))))
	xml = regexp.MustCompile(`<name>(`+functionName.String()+`)`).ReplaceAllString(xml, "<name>"+otherPrefix+"$1")
	xml = strings.ReplaceAll(xml, "<command>", "<command>"+otherPrefix)
	check(os.WriteFile(filepath.Join(server.Dir, otherPrefix+"function.xml"), []byte(xml), 0o644))
	query(server, "SYSTEM RELOAD FUNCTIONS")
}

// inOther returns the same SQL with the other build's functions.
func inOther(sql string) string { return functionName.ReplaceAllString(sql, otherPrefix+"$0") }

// sqlPaths are the jobs of timeSQL that both builds run.
var sqlPaths = []string{
	"sql portable64", "sql legacy64", "base64", "stream", "art64", "element", "inspect", "sql export portable64", "sql export legacy64",
}

// workerPaths run without a server, whose own work would hide a slower codec.
var workerPaths = []struct{ name, function, column, columnType, format string }{
	{"worker portable64", "bitmapFromRoaring", "portable64", "String", ""},
	{"worker legacy64", "bitmapFromRoaring", "legacy64", "String", ""},
	{"worker export portable64", "bitmapToRoaring", "state", stateType, "portable64"},
	{"worker export legacy64", "bitmapToRoaring", "state", stateType, "legacy64"},
}

func timeWorkers(server *harness.Server, in input, t times) {
	installed, jobs := filepath.Join(server.Dir, "scripts", "chroaring"), map[string]func(){}
	for _, path := range workerPaths {
		file := server.File(path.name)
		check(os.WriteFile(file, chunkOf(in[path.column], path.columnType, path.format), 0o644))
		run := func(program string, answer io.Writer) {
			stdin := must(os.Open(file))
			command := exec.Command(program, "udf", path.function)
			command.Stdin, command.Stdout, command.Stderr = stdin, answer, os.Stderr
			check(errors.Join(command.Run(), stdin.Close()))
		}
		ours, theirs := sha256.New(), sha256.New()
		run(installed, ours)
		run(otherBinary(server), theirs)
		if !bytes.Equal(ours.Sum(nil), theirs.Sum(nil)) {
			check(fmt.Errorf("%s: the two builds answer differently", path.name))
		}
		for prefix, program := range map[string]string{"": installed, otherPrefix: otherBinary(server)} {
			jobs[prefix+path.name] = func() { run(program, nil) }
		}
	}
	t.best(9, jobs)
}

// chunkOf is what a server sends: the values, each followed by the format if there is one.
func chunkOf(values [][]byte, valueType, format string) []byte {
	appendString := func(dst []byte, text string) []byte {
		return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
	}
	types := []string{valueType}
	if format != "" {
		types = append(types, "String")
	}
	chunk := append(fmt.Appendf(nil, "%d\n", len(values)), byte(len(types)))
	for _, text := range slices.Concat([]string{"value", "format"}[:len(types)], types) {
		chunk = appendString(chunk, text)
	}
	for _, value := range values {
		if valueType == "String" {
			chunk = binary.AppendUvarint(chunk, uint64(len(value)))
		}
		if chunk = append(chunk, value...); format != "" {
			chunk = appendString(chunk, format)
		}
	}
	return chunk
}
