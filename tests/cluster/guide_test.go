package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

func TestGuideRuns(t *testing.T) {
	_, chapter, _ := strings.Cut(harness.Page(t, "migration.md"), harness.ClusterChapter)
	reader := harness.Follower{Server: harness.StartCluster(t, harness.ClusterOptions{}).Shards[0][0]}
	require.GreaterOrEqual(t, reader.Follow(t, chapter), 5, "results that the chapter shows")
}
