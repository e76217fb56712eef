// Command demo shows chroaring's functions and then a whole migration, on an
// embedded ClickHouse. With -sandbox it leaves that server running.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/chroaring/chroaring/tests/harness"
)

//go:embed demo.sql
var script string

func main() {
	sandbox := flag.Bool("sandbox", false, "keep the server running until Ctrl-C")
	flag.Parse()
	if err := run(*sandbox); err != nil {
		log.Fatal(err)
	}
}

func run(sandbox bool) error {
	server, err := harness.Launch(harness.Options{Binary: binary})
	if err != nil {
		return err
	}
	defer server.Close()
	fmt.Printf("Started ClickHouse %s with chroaring installed.\n", server.Engine)

	for statement := range strings.SplitSeq(strings.TrimSuffix(script, ";\n"), ";\n") {
		fmt.Printf("%s;\n", statement)
		rows, err := server.Try(statement)
		if err != nil {
			return err
		}
		for _, row := range rows {
			fmt.Println("  =>", strings.Join(row, "  "))
		}
	}
	if err := migrateWarehouse(server); err != nil {
		return err
	}
	if !sandbox {
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Printf(`
The server is running on loopback, without a password. Ctrl-C stops it and deletes its data.

  curl 127.0.0.1:%d -d 'SELECT tag, bitmapToArray(users) FROM tags'
  clickhouse-client --host 127.0.0.1 --port %d
  %s check --dsn %s

file(...) reads from %s
`, server.HTTPPort, server.Port, binary, server.DSN, server.File())
	select {
	case <-ctx.Done():
		return nil
	case <-server.Exited():
		return errors.New("the embedded server has died, as it does when a client breaks off a connection; start the sandbox again")
	}
}
