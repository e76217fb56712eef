package cluster

import (
	"context"
	"fmt"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
)

// refuseProfiles stops if the profile on another node could change a result. The
// connected node reaches the others as the cluster's own user, and passes on only
// the settings that differ from our profile, so those may not be undone there.
func (h *Hosts) refuseProfiles(ctx context.Context) error {
	// One row, so that a limit on rows cannot hide any. Of the two left out, we set one, and the server the other.
	rows, err := h.Rows(ctx, h.Live(), `SELECT arrayStringConcat(groupArray(name || '=' || value), '\x01') AS changes FROM system.settings
		WHERE changed AND value != default AND alias_for = '' AND name NOT IN ('skip_unavailable_shards', 'enable_positional_arguments')`)
	if err == nil && len(rows) != len(h.Live()) {
		return fmt.Errorf("%d nodes gave their settings, in place of %d. One has gone down, or its profile hides rows", len(rows), len(h.Live()))
	}
	for _, row := range rows {
		for change := range strings.SplitSeq(row.Cells[0], "\x01") {
			if name, value, _ := strings.Cut(change, "="); name != "" && value != h.session.Value(name) && clickhouse.CouldChangeResults(name) {
				return fmt.Errorf("the cluster's user has %[1]s = %[2]s on %[3]s, which could change results, and cannot be undone from here. "+
					"Give our user the same profile, which we then undo on every node, or accept the risk with --setting %[1]s=%[4]s", name, chsql.Quote(value), row.Node, value)
			}
		}
	}
	return err
}
