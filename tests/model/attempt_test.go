package model

import (
	"fmt"
	"runtime"
	"strings"
)

// attempt collects one run of a seed, in place of a testing.T. If ClickHouse
// crashes under it, it says nothing about chroaring, and is thrown away.
type attempt struct {
	problems   []string
	transcript strings.Builder
	counts     tally
}

func attemptSeed(s *site, seed uint64) *attempt {
	a := &attempt{counts: tally{}}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runScenario(a, s, seed)
	}()
	<-done
	return a
}

// Errorf and FailNow make it a require.TestingT.
func (a *attempt) Errorf(format string, args ...any) {
	a.problems = append(a.problems, fmt.Sprintf(format, args...))
}

func (a *attempt) FailNow() { runtime.Goexit() }

func (a *attempt) note(format string, args ...any) { fmt.Fprintf(&a.transcript, format+"\n", args...) }
