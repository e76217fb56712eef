package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
)

// Whether a command can do without a server.
const (
	dsnOptional = false
	dsnRequired = true
)

// withServer adds --dsn, and makes work the command's body. The client is nil
// if the DSN is optional and not given. Ctrl-C ends the context; a second one
// ends the process.
func withServer(command *cobra.Command, required bool, work func(context.Context, *clickhouse.Client) error) {
	// The variable is not the flag's default, which --help would print.
	flag := command.Flags().String("dsn", "", "the server, as clickhouse://user:password@host:9000/db[?secure=true] (default $CHROARING_DSN)")
	dsn := func() string { return cmp.Or(*flag, os.Getenv("CHROARING_DSN")) }
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 { // not quoted back, since a stray DSN or s3(...) holds a secret
			return errors.New("this command takes only flags; is a flag's name or a quote missing?")
		}
		if required && dsn() == "" {
			return errors.New("name the server with --dsn or CHROARING_DSN")
		}
		return nil
	}
	command.RunE = run(func([]string) error {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		context.AfterFunc(ctx, stop)
		if dsn() == "" {
			return work(ctx, nil)
		}
		client, err := clickhouse.Connect(ctx, dsn())
		if err != nil {
			return err
		}
		defer client.Close()
		return work(ctx, client)
	})
}

// withSession is withServer for a command that has no secrets but the DSN's.
func withSession(command *cobra.Command, required bool, work func(context.Context, *clickhouse.Session) error) {
	settings := settingsFlag(command)
	withServer(command, required, func(ctx context.Context, client *clickhouse.Client) error {
		if client == nil {
			return work(ctx, nil)
		}
		session, err := clickhouse.Open(ctx, client, new(chsql.Secrets), settings)
		if err != nil {
			return err
		}
		return work(ctx, session)
	})
}

// settingsFlag adds --setting. The map fills as the command line is read.
func settingsFlag(command *cobra.Command) clickhouse.Settings {
	settings := clickhouse.Settings{}
	command.Flags().Func("setting", "run queries with this ClickHouse setting, as `NAME=VALUE`; repeat for more", func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if !found {
			return errors.New("expected NAME=VALUE")
		}
		settings[strings.TrimSpace(name)] = value
		return nil
	})
	return settings
}
