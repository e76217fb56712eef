package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

// What make build writes, so that the same binary is on both sides of the sandbox.
const binary = "bin/chroaring"

// Each day holds the blobs of another of Java's writers.
var days = []struct{ dt, vectors, writer string }{
	{"2027-01-01", "legacy-0.9.49/", "Roaring64NavigableMap, as Hive's UDAFs write it"},
	{"2027-01-02", "object-legacy-0.9.49/", "the same in an ObjectOutputStream, as Spark's do"},
	{"2027-01-03", "art-1.6.19/", "Roaring64Bitmap"},
	{"2027-01-04", "roaring32-1.0.5/", "RoaringBitmap"},
}

// migrateWarehouse writes a partitioned Hive table, imports it and verifies it.
func migrateWarehouse(server *harness.Server) error {
	fmt.Println("\nNow a whole Hive table, with a folder for each day. Java wrote every blob.")
	for _, day := range days {
		path := "warehouse/tags/dt=" + day.dt + "/000000_0"
		rows, members, err := writeDay(server, path, day.vectors)
		if err != nil {
			return err
		}
		fmt.Printf("  %s  %2d rows, %7d members: %s\n", path, rows, members, day.writer)
	}
	tables := []string{"--dsn", server.DSN, "--from", "file('warehouse/tags/*/*', Parquet)", "--to", "cdp.tags", "--bitmap", "users"}
	if err := show(append(append([]string{"import"}, tables...), "--create")); err != nil {
		return err
	}
	return show(append([]string{"verify"}, tables...))
}

func writeDay(server *harness.Server, path, folder string) (rows, members int, err error) {
	var values []string
	for _, vector := range corpus.Vectors() {
		if name, found := strings.CutPrefix(vector.Name, folder); found {
			values = append(values, fmt.Sprintf("('%s', '%x')", strings.TrimSuffix(name, ".bin"), vector.Blob))
			members += len(vector.Members)
		}
	}
	if err := os.MkdirAll(filepath.Dir(server.File(path)), 0o755); err != nil {
		return 0, 0, err
	}
	_, err = server.Try(fmt.Sprintf(`INSERT INTO FUNCTION file('%s', Parquet) SETTINGS use_hive_partitioning = 0, output_format_parquet_string_as_string = 0
		SELECT tag, unhex(digits) AS users FROM values('tag String, digits String', %s)`, path, strings.Join(values, ", ")))
	return len(values), members, err
}

// show prints a command as one would type it, and runs it.
func show(args []string) error {
	fmt.Print("\n$ ", binary)
	for _, arg := range args {
		if strings.Contains(arg, "'") {
			arg = `"` + arg + `"`
		}
		fmt.Print(" ", arg)
	}
	fmt.Println()
	command := exec.Command(binary, args...)
	command.Stdout, command.Stderr = os.Stdout, os.Stdout
	if err := command.Run(); err != nil {
		return fmt.Errorf("chroaring %s: %w", args[0], err)
	}
	return nil
}
