package clickhouse

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ClickHouse/ch-go"
)

// parseDSN never quotes the DSN in an error: if it does not parse, any part of
// it may be the password.
func parseDSN(dsn string) (ch.Options, error) {
	u, err := url.Parse(dsn)
	if err != nil || u.Scheme != "clickhouse" || u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return ch.Options{}, errors.New("the DSN must look like clickhouse://user:password@host:9000/database, " +
			"with characters such as @ / ? # % in the password percent-encoded")
	}
	password, _ := u.User.Password()
	options := ch.Options{
		User: u.User.Username(), Password: password, Database: strings.TrimPrefix(u.Path, "/"),
		ClientName: "chroaring", DialTimeout: 10 * time.Second, HandshakeTimeout: 15 * time.Second,
	}
	port := "9000"
	for name, values := range u.Query() {
		secure, err := strconv.ParseBool(values[0])
		if name != "secure" || err != nil {
			return ch.Options{}, errors.New("the DSN takes one option: secure=true")
		}
		if secure {
			port, options.TLS = "9440", &tls.Config{ServerName: u.Hostname(), MinVersion: tls.VersionTLS12}
		}
	}
	options.Address = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port))
	return options, nil
}
