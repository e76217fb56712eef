package model

import (
	"context"
	"fmt"
	"time"

	"github.com/stretchr/testify/require"
)

// Replicas on one machine catch up so fast that an import which did not wait for them would seldom show.
const (
	lagTime     = 700 * time.Millisecond
	lagInterval = 100 * time.Millisecond
)

// holdBack makes a replica late: it starts on its queue only a while after there is something in it.
func (g *target) holdBack(t require.TestingT, node *server) (release func()) {
	holder, queued := g.holder(), fmt.Sprintf("SELECT 1 FROM system.replication_queue WHERE database = %s AND table = %s", quote(g.database), quote(g.holderName()))
	node.sql(t, "SYSTEM STOP REPLICATION QUEUES "+holder)
	holding, cancel := context.WithCancel(context.Background())
	outlasts := func(pause time.Duration) bool {
		select {
		case <-holding.Done():
			return false
		case <-time.After(pause):
			return true
		}
	}
	started := make(chan error, 1)
	go func() {
		for outlasts(lagInterval) {
			if entries, _ := node.query("default", queued); entries != "" {
				break
			}
		}
		outlasts(lagTime)
		_, err := node.query("default", "SYSTEM START REPLICATION QUEUES "+holder)
		started <- err
	}()
	return func() {
		cancel()
		require.NoError(t, <-started)
	}
}
