package cluster

import (
	"context"
	"fmt"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
)

// undoProfiles finds the settings that could change a result on other nodes, which
// the connected one reaches as the cluster's own user. It passes on a setting that
// our profile has too only if the query's text names it, so from now on each does.
func (h *Hosts) undoProfiles(ctx context.Context) error {
	// One row, so that a limit on rows cannot hide any. We set skip_unavailable_shards ourselves.
	rows, err := h.Rows(ctx, h.Live(), `SELECT arrayStringConcat(groupArray(toString(readonly) || name || '=' || value), '\x01') AS changes FROM system.settings
		WHERE changed AND value != default AND alias_for = '' AND name != 'skip_unavailable_shards'`)
	if err == nil && len(rows) != len(h.Live()) {
		return fmt.Errorf("%d nodes gave their settings, in place of %d. One has gone down, or its profile hides rows", len(rows), len(h.Live()))
	}
	for _, row := range rows {
		for change := range strings.SplitSeq(row.Cells[0], "\x01") {
			change, isFree := strings.CutPrefix(change, "0")
			name, value, _ := strings.Cut(strings.TrimPrefix(change, "1"), "=")
			if !h.session.Knows(name) || value == h.session.Value(name) || !clickhouse.CouldChangeResults(name) {
				continue
			} else if !isFree {
				return fmt.Errorf("the cluster's user has %[1]s = %[2]s on %[3]s, which could change results, and may not change it. "+
					"Lift the constraint, or accept the risk with --setting %[1]s=%[4]s", name, chsql.Quote(value), row.Node, value)
			}
			if reset := ", " + name + " = " + chsql.Quote(h.session.Value(name)); !strings.Contains(h.resets, reset) {
				h.resets += reset
			}
		}
	}
	return err
}
