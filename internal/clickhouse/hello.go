package clickhouse

import (
	"bytes"
	"context"
	"crypto/tls"
	"net"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
)

// keepUsersDatabase leaves the choice of database to the server if the options
// name none. ch-go would ask for "default", which overrides the user's own.
func keepUsersDatabase(options ch.Options) ch.Options {
	if options.Database != "" {
		return options
	}
	plain := &net.Dialer{Timeout: options.DialTimeout}
	dialer := helloDialer{plain}
	if options.TLS != nil {
		dialer = helloDialer{&tls.Dialer{NetDialer: plain, Config: options.TLS}}
	}
	options.Dialer, options.TLS = dialer, nil
	return options
}

type helloDialer struct{ ch.Dialer }

func (d helloDialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	connection, err := d.Dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &helloConn{Conn: connection}, nil
}

// helloConn takes the database out of the first packet, which is the hello.
type helloConn struct {
	net.Conn
	greeted bool
}

func (c *helloConn) Write(packet []byte) (int, error) {
	if c.greeted || len(packet) == 0 {
		return c.Conn.Write(packet)
	}
	c.greeted = true
	var hello proto.ClientHello
	if err := hello.Decode(proto.NewReader(bytes.NewReader(packet[1:]))); err != nil {
		return 0, err
	}
	var rewritten proto.Buffer
	hello.Database = ""
	hello.Encode(&rewritten)
	_, err := c.Conn.Write(rewritten.Buf)
	return len(packet), err
}
