package roaring

import (
	"math/bits"
	"sync"
)

// Digest hashes the members. Users store its values, so they must never change.
func (v *View) Digest() uint64 {
	table, digest := digestTable(), uint64(0)
	for c := range v.Containers {
		sum := table.sum(c)
		digest += mix(mix(mix(c.Key+1)^sum.high) ^ sum.low)
	}
	return digest
}

// weights turns a container into the sum of its 1024 bitset words, each times a
// random weight. The sum is linear, so arrays and runs reach it without being
// expanded.
type weights struct {
	ofWord [BitsetBytes/8 + 1]uint64
	before [BitsetBytes/8 + 1]uint128 // the sum of all earlier words, were they full
}

var digestTable = sync.OnceValue(func() *weights {
	table, sum := new(weights), uint128{}
	for i := range table.ofWord {
		table.ofWord[i], table.before[i] = mix(uint64(i)+1)|1, sum
		sum = sum.addProduct(table.ofWord[i], AllOnes(64))
	}
	return table
})

func (t *weights) sum(c Container) (sum uint128) {
	switch c.Kind {
	case Array:
		for body := c.Body; len(body) >= 2; body = body[2:] {
			low := le.Uint16(body)
			sum = sum.addProduct(t.ofWord[low>>6], 1<<(low&63))
		}
	case Bitset:
		body := (*[BitsetBytes]byte)(c.Body)
		for i := range BitsetBytes / 8 {
			sum = sum.addProduct(t.ofWord[i], le.Uint64(body[8*i:8*i+8]))
		}
	default:
		for i := 2; i < len(c.Body); i += 4 {
			first, last := runAt(c.Body, i)
			sum = sum.add(t.below(last + 1)).sub(t.below(first))
		}
	}
	return sum
}

// below is the sum for all values under end.
func (t *weights) below(end int) uint128 {
	return t.before[end>>6].addProduct(t.ofWord[end>>6], 1<<(end&63)-1)
}

type uint128 struct{ high, low uint64 }

func (x uint128) add(y uint128) uint128 {
	low, carry := bits.Add64(x.low, y.low, 0)
	high, _ := bits.Add64(x.high, y.high, carry)
	return uint128{high, low}
}

func (x uint128) sub(y uint128) uint128 {
	low, borrow := bits.Sub64(x.low, y.low, 0)
	high, _ := bits.Sub64(x.high, y.high, borrow)
	return uint128{high, low}
}

func (x uint128) addProduct(a, b uint64) uint128 {
	high, low := bits.Mul64(a, b)
	return x.add(uint128{high, low})
}

// mix scrambles x, one to one.
func mix(x uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * golden
	x = (x ^ x>>29) * golden
	return x ^ x>>32
}
