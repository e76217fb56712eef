// Package clickhouse is the connection to a server, the settings that queries
// run with, and what the server says of its tables and files.
package clickhouse

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/chpool"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/chsql"
)

const (
	maxConnections = 64
	killTimeout    = 30 * time.Second
)

// Client runs queries on one server. It is safe for concurrent use. Its errors
// never show the password, nor any text given to Hide.
type Client struct {
	options ch.Options
	pool    *chpool.Pool
	peers   []*Client
	secrets hidden
	// alive ends, with the reason, when the server has stopped answering.
	alive  context.Context
	giveUp context.CancelCauseFunc
}

// Connect opens the server that a DSN names.
func Connect(ctx context.Context, dsn string) (*Client, error) {
	options, err := parseDSN(dsn)
	if err != nil {
		return nil, err
	}
	return dial(ctx, options)
}

func dial(ctx context.Context, options ch.Options) (client *Client, err error) {
	client = &Client{options: options}
	client.Hide(options.Password)
	client.alive, client.giveUp = context.WithCancelCause(context.Background())
	if client.pool, err = chpool.Dial(ctx, chpool.Options{ClientOptions: keepUsersDatabase(options), MaxConns: maxConnections}); err != nil {
		return nil, fmt.Errorf("cannot connect to ClickHouse's native protocol (usually port 9000, not HTTP's 8123) at %s: %w", options.Address, client.secrets.clean(err))
	}
	return client, nil
}

// at connects to another server as the same user, and with TLS if this connection has it.
func (c *Client) at(ctx context.Context, address string) (*Client, error) {
	options := c.options
	if options.Address, options.Database = address, "system"; options.TLS != nil {
		options.TLS = options.TLS.Clone()
		options.TLS.ServerName, _, _ = net.SplitHostPort(address)
	}
	peer, err := dial(ctx, options)
	if err == nil {
		c.peers = append(c.peers, peer)
	}
	return peer, err
}

// Close drops the connections.
func (c *Client) Close() {
	for _, peer := range c.peers {
		peer.Close()
	}
	c.pool.Close()
}

// Hide adds secrets to keep out of errors. Call it before queries start.
func (c *Client) Hide(secrets ...string) { c.secrets = c.secrets.with(secrets) }

// Do runs a query. If ctx ends, Do stops the query on the server, waits for
// that, and returns the cause.
func (c *Client) Do(ctx context.Context, query ch.Query) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if query.QueryID == "" {
		query.QueryID = "chroaring-" + rand.Text()
	}
	// ch-go's own cancelling drops the connection and can leave the query running.
	running, finish := context.WithCancel(c.alive)
	watched := query
	defer finish()
	defer context.AfterFunc(ctx, func() {
		defer finish()
		c.killUntilDone(running, watched)
	})()
	heard, onProgress := new(atomic.Bool), query.OnProgress
	query.OnProgress = func(ctx context.Context, progress proto.Progress) error {
		if heard.Store(true); onProgress != nil {
			return onProgress(ctx, progress)
		}
		return nil
	}
	go func() {
		if isStalled(running, c.pool, watched, heard) {
			c.giveUp(errStalled)
		}
	}()
	err := c.pool.Do(running, query)
	switch {
	case err == nil:
		return nil
	case c.alive.Err() != nil:
		return context.Cause(c.alive)
	case ctx.Err() != nil:
		// The server answers a little before it lets go of the query.
		c.kill(query, "SYNC")
		return context.Cause(ctx)
	default:
		return explainLostConnection(c.secrets.clean(err))
	}
}

// killUntilDone repeats, since the query may not have reached the server yet.
func (c *Client) killUntilDone(running context.Context, query ch.Query) {
	for deadline := time.Now().Add(killTimeout); running.Err() == nil && time.Now().Before(deadline); {
		c.kill(query, "ASYNC")
		select {
		case <-running.Done():
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// kill is best effort: the server may be gone. It needs the query's settings, since a profile could make it miss.
func (c *Client) kill(query ch.Query, mode string) {
	ctx, cancel := context.WithTimeout(c.alive, killTimeout)
	defer cancel()
	_ = c.pool.Do(ctx, ch.Query{
		Body: "KILL QUERY WHERE query_id = " + chsql.Quote(query.QueryID) + " " + mode, Settings: query.Settings, Result: new(proto.Results).Auto(),
		OnResult: func(context.Context, proto.Block) error { return nil },
	})
}

// Collect runs a query whose columns are strings or numbers, and returns them as text.
func (c *Client) Collect(ctx context.Context, query ch.Query) ([][]string, error) {
	var columns proto.Results
	var rows [][]string
	query.Result = columns.Auto()
	query.OnResult = func(_ context.Context, block proto.Block) error {
		for i := range block.Rows {
			row := make([]string, len(columns))
			for j, column := range columns {
				row[j] = cell(column.Data, i)
			}
			rows = append(rows, row)
		}
		return nil
	}
	if err := c.Do(ctx, query); err != nil {
		return nil, err
	}
	return rows, nil
}

// cell calls the Row method that each of ch-go's column types has.
func cell(column proto.ColResult, row int) string {
	if auto, ok := column.(*proto.ColAuto); ok {
		column = auto.Data
	}
	return fmt.Sprint(reflect.ValueOf(column).MethodByName("Row").Call([]reflect.Value{reflect.ValueOf(row)})[0])
}
