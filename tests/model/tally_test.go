package model

import (
	"cmp"
	"fmt"
	"strings"
)

// tally counts what a run did, under headings. A model that is mostly refused
// proves little, and this shows it.
type tally map[string]map[string]int

func (t tally) add(heading, item string, count int) {
	if t[heading] == nil {
		t[heading] = map[string]int{}
	}
	t[heading][item] += count
}

func (t tally) addAll(other tally) {
	for heading, items := range other {
		for item, count := range items {
			t.add(heading, item, count)
		}
	}
}

func (t tally) addCommand(command string, ended ending, v verdict) {
	if ended.killed {
		t.add("commands", command+" is killed", 1)
	} else {
		t.add("commands", fmt.Sprint(command, " exits ", ended.code), 1)
	}
	if v.refusal != "" {
		t.add("refusals by "+command, v.refusal, 1)
	}
	for _, f := range v.faults {
		if t["cases with a fault"][f.kind] == 0 {
			t.add("cases with a fault", f.kind, 1)
		}
	}
}

func (t tally) addPlacement(p placement, leftToImport bool) {
	if p.topology == oneServer {
		return
	}
	t.add("targets", strings.TrimSuffix(string(p.topology)+", "+p.cluster, ", "), 1)
	if p.isDistributed() && !leftToImport {
		t.add("sharding keys", cmp.Or(p.shardingKey, "none"), 1)
	}
}

func (t tally) String() string {
	var report strings.Builder
	for _, heading := range sortedKeys(t) {
		fmt.Fprintf(&report, "\n%s", heading)
		for _, item := range sortedKeys(t[heading]) {
			fmt.Fprintf(&report, "\n%7d  %s", t[heading][item], item)
		}
	}
	return report.String()
}
