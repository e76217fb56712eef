package cluster

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

// A restart is slow, so this many loads share one kill.
const killTrialsAtOnce = 12

// TestKillAtEachStep cuts loads short with kill -9, runs the same command again, and
// requires the right rows on every replica. Meanwhile no reader may see half a partition.
//
//	CHROARING_KILL_ALL   1 runs every trial, in place of a sample
//	CHROARING_KILL_ONLY  runs the trials whose names match this pattern
//	CHROARING_KILL_SEED  draws the sample, the servers and the timing (1)
func TestKillAtEachStep(t *testing.T) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("CHROARING_KILL_SEED"), "1"), 10, 64)
	require.NoError(t, err)
	only, random := os.Getenv("CHROARING_KILL_ONLY"), rand.New(rand.NewPCG(seed, 0))
	isSample := os.Getenv("CHROARING_KILL_ALL") == "" && only == ""
	site := killStartSite(t)
	plans := killListPlans(t, site)
	for _, group := range []struct {
		name    string
		victims []killVictim
	}{
		{"command", []killVictim{killCommand}},
		{"replica", []killVictim{killConnected, killSibling, killOtherShard}},
		{"keeper", []killVictim{killKeeper}},
	} {
		chosen := slices.DeleteFunc(slices.Clone(plans), func(p killPlan) bool {
			return !slices.Contains(group.victims, p.victim) || !regexp.MustCompile(only).MatchString(p.String())
		})
		random.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
		if isSample {
			chosen = chosen[:min(len(chosen), killTrialsAtOnce)]
		}
		// Loads that have as far to go reach their steps together.
		slices.SortStableFunc(chosen, func(a, b killPlan) int { return a.step - b.step })
		t.Run(group.name, func(t *testing.T) {
			endings := map[string]int{}
			for len(chosen) > 0 {
				count := min(len(chosen), killTrialsAtOnce)
				late := killOnce(t, site, random, chosen[:count], endings)
				t.Logf("%d of %d loads were at their steps: %v", count-len(late), count, chosen[:count])
				if chosen = chosen[count:]; !isSample {
					chosen = slices.Concat(late, chosen)
				}
			}
			t.Log("how the loads that were cut short ended:", endings)
		})
	}
}

// killListPlans finds each load's steps by running it undisturbed.
func killListPlans(t *testing.T, site *killSite) (plans []killPlan) {
	for _, distributed := range []bool{false, true} {
		for _, load := range killLoads {
			whole := killPlan{load: load, distributed: distributed}
			for i := range killRehearse(t, site, whole) {
				for _, victim := range whole.victims() {
					plans = append(plans, killPlan{load, distributed, victim, i + 1})
				}
			}
		}
	}
	return plans
}

func killRehearse(t *testing.T, site *killSite, plan killPlan) (steps int) {
	trial := &killTrial{killPlan: plan, first: site.Shards[0][0]}
	round := site.prepare(t, trial)
	defer round.remove(t)
	stopReading := round.startReading(t, 0)
	trial.start(t)
	ended := trial.wait()
	stopReading()
	require.Zero(t, ended.Code, "%s\n%s", plan, ended.Stderr)
	trial.checkLoaded(t, site.Nodes(), "with no kill")
	for _, node := range trial.holders() {
		parts, err := killQuery(node, "SELECT min(parts) > 1 FROM (SELECT count() AS parts FROM system.parts WHERE active AND database = '"+
			trial.database+"' AND table = '"+killLocalTable+"' AND partition = '202701')")
		require.NoError(t, err)
		assert.Equal(t, "1\n", parts, "%s: a partition of one part cannot be seen by halves", plan)
	}
	require.NotEmpty(t, trial.statements, "the tap saw no statement that writes")
	t.Logf("%s has %d steps", plan, len(trial.statements))
	return len(trial.statements)
}

// killOnce holds each load at its step, kills, and finishes them all. It returns
// the plans whose loads were too slow to be at their steps by then.
func killOnce(t *testing.T, site *killSite, random *rand.Rand, plans []killPlan, endings map[string]int) (late []killPlan) {
	victimNode := site.Shards[0][random.IntN(2)]
	var trials []*killTrial
	for _, plan := range plans {
		trials = append(trials, site.draw(random, plan, victimNode))
	}
	round := site.prepare(t, trials...)
	defer round.remove(t)
	defer round.startReading(t, 15)()

	for _, trial := range trials {
		trial.start(t)
	}
	live := site.Nodes()
	switch plans[0].victim {
	case killCommand:
		round.each(func(trial *killTrial) { trial.killAtStep(t) })
	case killKeeper:
		late = round.awaitSteps(t)
		round.strike(site.Keeper.Kill)
		harness.Need(t, site.Keeper.Restart())
	default:
		late = round.awaitSteps(t)
		round.strike(victimNode.Kill)
		live = slices.DeleteFunc(live, func(node *harness.Server) bool { return node == victimNode })
	}
	round.each(func(trial *killTrial) {
		if ended := trial.wait(); ended.Code == 0 {
			trial.checkLoaded(t, live, "after exit 0 in spite of the kill")
		}
	})
	for _, trial := range trials {
		endings[fmt.Sprintf("%s: exit %d", trial.victim, trial.endings[0].Code)]++
	}

	if len(live) < len(site.Nodes()) {
		harness.Need(t, victimNode.Restart())
	}
	round.awaitReplicasAreActive(t)
	round.each(func(trial *killTrial) {
		if assert.Zero(t, trial.rerun(t).Code, "the same command fails\n%s", trial.story()) {
			trial.checkLoaded(t, site.Nodes(), "after the same command")
		}
	})
	// A statement of the first command may have waited in a queue until now.
	round.drain(t)
	round.each(func(trial *killTrial) {
		if trial.endings[1].Code == 0 {
			trial.checkLoaded(t, site.Nodes(), "once the queues are empty")
			trial.checkTidy(t)
		}
	})
	return late
}
