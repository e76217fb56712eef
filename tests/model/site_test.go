package model

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/chroaring/chroaring/tests/harness"
)

// site is the servers that many cases share, each in a database of its own.
type site struct {
	name        string
	shards      [][]*server
	router      *router // nil unless it is a cluster
	casesAtOnce int
	replay      string // a format for the seed
}

// A case often waits for a server, and far longer for a keeper, so several at once keep two cores busy.
const (
	localCasesAtOnce   = 4
	clusterCasesAtOnce = 5
)

// The embedded 25.8 never counts an ORC file's memory as freed, and would reach
// its limit after a few hundred files.
const serverConfig = `<timezone>UTC</timezone>
<logger><console>1</console><level>fatal</level></logger>
<max_server_memory_usage_to_ram_ratio>10000</max_server_memory_usage_to_ram_ratio>`

func serverOptions(engine string) harness.Options {
	return harness.Options{Engine: engine, Binary: os.Getenv("CHROARING_MODEL_BINARY"), Config: serverConfig}
}

func startServer(t *testing.T, engine string) *site {
	return &site{
		name: engine, shards: [][]*server{{adopt(t, harness.Start(t, serverOptions(engine)))}}, casesAtOnce: localCasesAtOnce,
		replay: "CHROARING_MODEL_SEED=%d CHROARING_MODEL_CASES=1 CHROARING_MODEL_CLUSTER_CASES=0 CHROARING_TEST_ENGINE=" + engine + " make test-model",
	}
}

func startCluster(t *testing.T) *site {
	s := &site{
		name: "a cluster", casesAtOnce: clusterCasesAtOnce,
		replay: "CHROARING_MODEL_SEED=%d CHROARING_MODEL_CASES=0 CHROARING_MODEL_CLUSTER_CASES=1 make test-model",
	}
	for _, replicas := range harness.StartCluster(t, harness.ClusterOptions{Options: serverOptions("")}).Shards {
		var shard []*server
		for _, replica := range replicas {
			shard = append(shard, adopt(t, replica))
		}
		s.shards = append(s.shards, shard)
	}
	s.router = newRouter(t, s.shards)
	return s
}

func (s *site) isCluster() bool { return s.router != nil }

func (s *site) nodes() []*server { return slices.Concat(s.shards...) }

func (s *site) nameOf(node *server) string {
	for shard, replicas := range s.shards {
		if replica := slices.Index(replicas, node); replica >= 0 {
			return replicaName(shard, replica)
		}
	}
	panic("not a server of the site")
}

func replicaName(shard, replica int) string {
	return fmt.Sprintf("shard %d, replica %d", shard+1, replica+1)
}

// crashed lists the servers that do not answer.
func (s *site) crashed() []*server {
	return filter(s.nodes(), func(node *server) bool { return !node.answers() })
}
