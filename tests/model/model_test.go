// Package model holds import and verify against a model of their promise: exit 0
// means that the target equals the source, and any other exit leaves each
// partition as it was or whole.
//
// A seed gives a warehouse, a target, a user profile and a sequence of steps. The
// source's rows stay in memory and the target is read over HTTP with plain SQL, so
// the model shares no reader with chroaring.
//
//	CHROARING_MODEL_CASES          how many seeds to run on one server (200)
//	CHROARING_MODEL_CLUSTER_CASES  how many to run on two shards of two replicas (50)
//	CHROARING_MODEL_SEED           the first seed (1)
//	CHROARING_MODEL_BINARY         another chroaring to install and run
//	CHROARING_TEST_ENGINE          the one server's version; otherwise the seeds alternate
package model

import (
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

func TestModel(t *testing.T) {
	seedsByEngine := groupBy(seedsFromEnv(t, "CHROARING_MODEL_CASES", 200), engineFor)
	counts := tally{}
	for _, engine := range sortedKeys(seedsByEngine) {
		t.Run(engine, func(t *testing.T) {
			r := &runner{t: t, site: startServer(t, engine), counts: counts}
			r.runAll(seedsByEngine[engine])
		})
	}
	t.Log(counts)
}

func TestClusterModel(t *testing.T) {
	seeds := seedsFromEnv(t, "CHROARING_MODEL_CLUSTER_CASES", 50)
	r := &runner{t: t, site: startCluster(t), counts: tally{}}
	r.runAll(seeds)
	t.Log(r.counts)
}

func seedsFromEnv(t *testing.T, countName string, fallback uint64) (seeds []uint64) {
	first := numberFromEnv(t, "CHROARING_MODEL_SEED", 1)
	for i := range numberFromEnv(t, countName, fallback) {
		seeds = append(seeds, first+i)
	}
	if len(seeds) == 0 {
		t.Skip(countName, "is 0")
	}
	return seeds
}

func engineFor(seed uint64) string {
	if engine := os.Getenv("CHROARING_TEST_ENGINE"); engine != "" {
		return engine
	}
	return []string{harness.CurrentEngine, "25.8"}[seed%2]
}

func numberFromEnv(t *testing.T, name string, fallback uint64) uint64 {
	if os.Getenv(name) == "" {
		return fallback
	}
	number, err := strconv.ParseUint(os.Getenv(name), 10, 64)
	require.NoError(t, err, name)
	return number
}
