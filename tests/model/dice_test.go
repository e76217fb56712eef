package model

import "math/rand/v2"

// dice makes every choice of a case. No throw may depend on what a command did,
// or a seed would not mean the same case for every binary.
type dice struct{ *rand.Rand }

// newDice gives a seed one set of dice for the case, and one for where it runs. So the
// throws for a cluster leave a seed's warehouse and commands as they are on one server.
func newDice(seed uint64) (forCase, forPlaces dice) {
	return dice{rand.New(rand.NewPCG(seed, 0))}, dice{rand.New(rand.NewPCG(seed, 1))}
}

func (d dice) percent(chance int) bool { return d.IntN(100) < chance }

func (d dice) upTo(most int) int { return 1 + d.IntN(most) }

// pick favours an option that is given more than once.
func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

// pickSome returns up to count options, none twice.
func pickSome[T any](d dice, count int, options []T) []T {
	var picked []T
	for _, index := range d.Perm(len(options))[:min(count, len(options))] {
		picked = append(picked, options[index])
	}
	return picked
}
