package clickhouse

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/chpool"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/chsql"
)

const (
	silenceInterval = 3 * time.Second
	answerTimeout   = 12 * time.Second
	// A busy server can miss a question, and does not know a query whose answer is on the way.
	maxUnknown = 4
)

// isStalled watches a query until it ends, and returns true if it never will.
// A server may be silent for long while it works, so silence alone proves
// nothing: another connection asks whether it still has the query.
func isStalled(running context.Context, pool *chpool.Pool, query ch.Query, heard *atomic.Bool) bool {
	for unknown := 0; unknown < maxUnknown; {
		select {
		case <-running.Done():
			return false
		case <-time.After(silenceInterval):
		}
		if heard.Swap(false) {
			unknown = 0
			continue
		}
		// Cancelling a question would drop its connection, so it outlasts the query.
		asking, cancel := context.WithTimeout(context.WithoutCancel(running), answerTimeout)
		var count proto.ColUInt64
		err := pool.Do(asking, ch.Query{
			Body: "SELECT count() AS n FROM system.processes WHERE query_id = " + chsql.Quote(query.QueryID), Settings: query.Settings,
			Result: proto.Results{{Name: "n", Data: &count}},
		})
		timedOut := asking.Err() != nil
		cancel()
		switch {
		case running.Err() != nil:
			return false
		case timedOut && !heard.Load():
			return true
		case err == nil && len(count) == 1 && count[0] == 0, err != nil && !ch.IsException(err):
			unknown++
		default:
			unknown = 0
		}
	}
	return true
}
