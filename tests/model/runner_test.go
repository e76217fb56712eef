package model

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
)

// runner runs seeds on one site, and outlasts its crashes.
type runner struct {
	t      *testing.T
	site   *site
	mutex  sync.Mutex // guards counts
	counts tally
}

func (r *runner) runAll(seeds []uint64) {
	queue := make(chan uint64, len(seeds))
	for _, seed := range seeds {
		queue <- seed
	}
	close(queue)
	for len(queue) > 0 {
		interrupted := r.runUntilCrash(queue)
		if len(interrupted) > 0 {
			r.recoverFromCrash(interrupted...)
		}
		for _, seed := range interrupted {
			r.runAlone(seed)
		}
	}
}

func (r *runner) runUntilCrash(queue <-chan uint64) (interrupted []uint64) {
	var workers sync.WaitGroup
	for range r.site.casesAtOnce {
		workers.Go(func() {
			for seed := range queue {
				a := attemptSeed(r.site, seed)
				crashed := len(a.problems) > 0 && len(r.site.crashed()) > 0
				r.mutex.Lock()
				if crashed {
					interrupted = append(interrupted, seed)
				} else {
					r.report(seed, a)
				}
				mustRecover := len(interrupted) > 0
				r.mutex.Unlock()
				if mustRecover {
					return
				}
			}
		})
	}
	workers.Wait()
	return interrupted
}

// runAlone fails a seed that crashes the server again, with no other case to blame.
func (r *runner) runAlone(seed uint64) {
	a := attemptSeed(r.site, seed)
	r.report(seed, a)
	if len(r.site.crashed()) > 0 {
		r.recoverFromCrash(seed)
	}
}

func (r *runner) recoverFromCrash(seeds ...uint64) {
	for _, node := range r.site.crashed() {
		r.t.Logf("ClickHouse crashed or hung during the seeds %v:\n%s", seeds, node.crashReport())
		r.counts.add("restarts of ClickHouse", r.site.name, 1)
		node.restart(r.t)
	}
}

func (r *runner) report(seed uint64, a *attempt) {
	r.counts.addAll(a.counts)
	if len(a.problems) == 0 {
		r.counts.add("cases", "passed on "+r.site.name, 1)
		return
	}
	r.counts.add("cases", "failed on "+r.site.name, 1)
	replay := fmt.Sprintf(r.site.replay, seed)
	r.t.Errorf("seed %d: %s\nTo replay: %s\n%s", seed, strings.Join(slices.Compact(a.problems), "; "), replay, &a.transcript)
}
