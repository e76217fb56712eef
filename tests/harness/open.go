package harness

import (
	"context"
	"os"

	"github.com/chroaring/chroaring/internal/clickhouse"
)

// Open returns the server in $CHROARING_TEST_DSN, or else starts the version in
// $CHROARING_TEST_ENGINE, or else the current one.
func Open() (db *Database, closeDB func(), err error) {
	dsn := os.Getenv("CHROARING_TEST_DSN")
	if dsn == "" {
		server, err := Launch(Options{Engine: os.Getenv("CHROARING_TEST_ENGINE")})
		if err != nil {
			return nil, nil, err
		}
		return server.Database, server.Close, nil
	}
	client, err := clickhouse.Connect(context.Background(), dsn)
	if err != nil {
		return nil, nil, err
	}
	return &Database{DSN: dsn, Client: client}, client.Close, nil
}
