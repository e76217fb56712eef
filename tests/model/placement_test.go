package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/tests/harness"
)

// topology is a way to keep a target's rows on servers.
type topology string

const (
	oneServer          topology = "one server"
	replicatedTable    topology = "a replicated table"
	overReplicated     topology = "Distributed over replicated tables"
	overPlain          topology = "Distributed over plain tables"
	replicatedDatabase topology = "Distributed in a Replicated database"
	createdOnCluster   topology = "--create --cluster"
)

const randomKey = "rand()"

// placement is where a target keeps its rows, and how a row finds its shard.
type placement struct {
	topology    topology
	cluster     string // one of the harness's; a Replicated database's own is like Sharded
	ownCluster  bool   // the Distributed table names its Replicated database
	shardingKey string
	shards      [][]*server // those that hold rows
	entrances   []*server   // those that have the table in --to
}

func (p placement) isDistributed() bool { return p.cluster != "" }

func (p placement) isReplicated() bool { return p.topology != oneServer && p.topology != overPlain }

func (p placement) holders() []*server { return slices.Concat(p.shards...) }

// writers lists the replicas of a shard that a write must be sent to.
func (p placement) writers(shard int) []*server {
	if p.isReplicated() {
		return p.shards[shard][:1]
	}
	return p.shards[shard]
}

func drawPlacement(d dice, s *site, leftToImport bool) placement {
	p := placement{topology: oneServer, shards: s.shards, entrances: s.nodes()}
	if !s.isCluster() {
		return p
	}
	p.topology = pick(d, replicatedTable, replicatedTable, overReplicated, overReplicated, overReplicated, overReplicated, overPlain, replicatedDatabase)
	if leftToImport {
		p.topology = createdOnCluster
	}
	switch p.topology {
	case replicatedTable:
		p.shards, p.entrances = s.shards[:1], s.shards[0]
	case overPlain:
		p.cluster = harness.Mirrored
	case replicatedDatabase:
		p.cluster, p.ownCluster = harness.Sharded, d.percent(70)
	default:
		p.cluster = pick(d, harness.Sharded, harness.Sharded, harness.Weighted, harness.Weighted, harness.Mirrored, harness.FirstShard)
	}
	if p.cluster == harness.FirstShard {
		p.shards = s.shards[:1]
		// Otherwise, a command may connect to a server that has only the Distributed table.
		if leftToImport || d.percent(60) {
			p.entrances = s.shards[0]
		}
	}
	return p
}

// drawShardingKey uses only columns that no merge changes.
func (p *placement) drawShardingKey(d dice, s shape) {
	if !p.isDistributed() {
		return
	}
	hashOfTag := "cityHash64(tag)"
	if strings.Contains(s.types[tagColumn], "Nullable") {
		hashOfTag = "cityHash64(ifNull(tag, ''))"
	}
	options := []string{hashOfTag, hashOfTag, randomKey}
	if strings.HasPrefix(s.types[numberColumn], "Int") && s.keepsApart(numberColumn) {
		options = append(options, numberColumn, numberColumn, numberColumn, numberColumn)
	}
	if s.types[dayColumn] == "Date" && s.keepsApart(dayColumn) {
		options = append(options, "toYYYYMMDD(dt)") // a day leaves one shard without rows
	}
	if p.shardingKey = pick(d, options...); len(p.shards) == 1 && d.percent(60) {
		p.shardingKey = ""
	}
}

// engine spells a shape's engine for the tables that hold the rows.
func (p placement) engine(database string, s shape) string {
	if !p.isReplicated() {
		return s.engine
	}
	if p.topology == replicatedDatabase {
		return "Replicated" + s.engine
	}
	name, arguments, hasArguments := strings.Cut(strings.TrimSuffix(s.engine, ")"), "(")
	if hasArguments {
		arguments = ", " + arguments
	}
	return fmt.Sprintf("Replicated%s('/tables/%s/{shard}', '{replica}'%s)", name, database, arguments)
}

func (p placement) distributedEngine(database, local string) string {
	arguments := []string{p.cluster, database, local}
	if p.ownCluster {
		arguments[0] = database
	}
	if p.shardingKey != "" {
		arguments = append(arguments, p.shardingKey)
	}
	return "Distributed(" + strings.Join(arguments, ", ") + ")"
}
