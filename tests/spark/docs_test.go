package spark

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

func TestDocsRun(t *testing.T) {
	server := harness.Start(t, harness.Options{})
	spark := harness.StartSpark(t, server.File("warehouse"))
	reader := harness.Follower{Server: server, Hive: spark, AfterCommand: func(script, output string) {
		if strings.HasPrefix(script, "chroaring export") {
			declare(t, spark, 0, output)
		}
	}}
	guide, _, _ := strings.Cut(harness.Page(t, "migration.md"), harness.ClusterChapter)
	require.GreaterOrEqual(t, reader.Follow(t, harness.Page(t, "functions.md"))+reader.Follow(t, guide), 10, "results that the pages show")
}
