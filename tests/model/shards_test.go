package model

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"
)

// oneCopy returns the target's rows as a reader sees them, from one replica of each shard.
func oneCopy(stored []row) []row { return filter(stored, func(r row) bool { return r.replica == 0 }) }

func onReplica(stored []row, shard, replica int) []row {
	return filter(stored, func(r row) bool { return r.shard == shard && r.replica == replica })
}

// shardsVerdict is the model's view of where an import left the rows. Whether
// they are the right rows in all is for judgeImport to say.
type shardsVerdict struct {
	verdict
	shape shape
	torn  []string // partitions that are whole on some shards, and as they were on the others
}

func judgeShards(t require.TestingT, g *target, source *reading, before, after []row, ended ending, past history) shardsVerdict {
	v := shardsVerdict{shape: g.shape}
	if g.topology == oneServer {
		return v
	}
	expected := expectImport(source, oneCopy(before), past)
	was, is := groupBy(before, g.shape.partitionOf), groupBy(after, g.shape.partitionOf)
	for _, name := range sortedKeys(was, is) {
		p := spreadPartition{t, g, expected[name], was[name], is[name]}
		if p.expected == nil {
			p.expected = &expectation{}
		}
		if kind, isTorn := p.judge(ended); kind != "" {
			v.blame(kind, p.describe(name))
		} else if isTorn {
			v.torn = append(v.torn, name)
		}
	}
	return v
}

// undoTorn puts the torn partitions back as they were, since the next command must
// end as if it had found them so.
func (v shardsVerdict) undoTorn(before, after []row) []row {
	isTorn := func(r row) bool { return slices.Contains(v.torn, v.shape.partitionOf(r)) }
	return slices.Concat(filter(before, isTorn), slices.DeleteFunc(slices.Clone(after), isTorn))
}

// spreadPartition is one partition on every replica, before and after an import.
type spreadPartition struct {
	t        require.TestingT
	target   *target
	expected *expectation
	was, is  []row
}

func (p spreadPartition) judge(ended ending) (fault string, isTorn bool) {
	s, agree := p.target.shape, p.everywhere(p.isLikeFirstReplica)
	isComplete := agree && slices.ContainsFunc(p.expected.wholes, func(whole []row) bool { return s.equal(whole, oneCopy(p.is)) })
	switch {
	case p.everywhere(p.isUnchanged):
		return "", false
	case !agree && (ended.code == 0 || p.target.isReplicated()):
		return "the replicas of a shard differ", false
	case !p.everywhere(p.survivesMerges):
		return "a merge on a shard would lose data", false
	case isComplete && !p.everywhere(p.isWhole):
		return "a row is on the wrong shard", false
	case isComplete || ended.code == 0:
		return "", false
	case p.everywhere(func(shard, replica int) bool { return p.isUnchanged(shard, replica) || p.isWhole(shard, replica) }):
		return "", true
	default:
		return "a failure leaves a shard's partition neither as it was nor whole", false
	}
}

func (p spreadPartition) everywhere(holds func(shard, replica int) bool) bool {
	for shard, replicas := range p.target.shards {
		for replica := range replicas {
			if !holds(shard, replica) {
				return false
			}
		}
	}
	return true
}

func (p spreadPartition) isUnchanged(shard, replica int) bool {
	return p.target.shape.equal(onReplica(p.was, shard, replica), onReplica(p.is, shard, replica))
}

func (p spreadPartition) isLikeFirstReplica(shard, replica int) bool {
	return p.target.shape.equal(onReplica(p.is, shard, 0), onReplica(p.is, shard, replica))
}

func (p spreadPartition) survivesMerges(shard, replica int) bool {
	return p.isUnchanged(shard, replica) || !p.target.shape.losesInMerge(onReplica(p.is, shard, replica))
}

// isWhole tells whether a replica has just its shard's share of a whole partition.
// Under rand() any share will do, if the shard has kept its rows outside the scope.
func (p spreadPartition) isWhole(shard, replica int) bool {
	s, is := p.target.shape, onReplica(p.is, shard, replica)
	coversAll := func(rows, others []row) bool {
		return !slices.ContainsFunc(others, func(r row) bool { return !s.covers(rows, r) })
	}
	return slices.ContainsFunc(p.expected.wholes, func(whole []row) bool {
		if p.target.shardingKey == randomKey {
			return coversAll(whole, is) && coversAll(is, onReplica(p.expected.kept, shard, 0))
		}
		return s.equal(p.shareOf(whole, shard), is)
	})
}

func (p spreadPartition) shareOf(whole []row, shard int) []row {
	return filter(whole, func(r row) bool { return p.target.shardOf(p.t, r) == shard })
}

func (p spreadPartition) describe(name string) (description string) {
	for shard, replicas := range p.target.shards {
		for replica := range replicas {
			description += "  on " + replicaName(shard, replica) + ", partition (" + name + ") was\n" +
				spell(onReplica(p.was, shard, replica)) + "  and is\n" + spell(onReplica(p.is, shard, replica))
		}
		for _, whole := range p.expected.wholes {
			if p.target.shardingKey != randomKey {
				description += "  whole, that shard's would be\n" + spell(p.shareOf(whole, shard))
			}
		}
	}
	return description
}

// looksCut is true if some shards have none of a folder's rows, and the others just their share.
// Nothing tells that from a load that was cut short, whoever left it so.
func (g *target) looksCut(t require.TestingT, source, held []row) bool {
	byShard := groupBy(held, func(r row) string { return fmt.Sprint(r.shard) })
	for _, rows := range byShard {
		share := filter(source, func(r row) bool {
			if g.shardingKey == randomKey {
				return g.shape.covers(rows, r)
			}
			return g.shardOf(t, r) == rows[0].shard
		})
		if !g.shape.equal(share, rows) {
			return false
		}
	}
	return len(byShard) < len(g.shards)
}
