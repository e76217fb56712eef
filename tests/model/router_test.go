package model

import (
	"fmt"
	"slices"
	"sync"

	"github.com/stretchr/testify/require"
)

// router learns a row's shard from ClickHouse itself: it sends the key's columns
// through a Distributed INSERT, and looks where they arrive.
type router struct {
	shards [][]*server
	mutex  sync.Mutex
	tables map[string]string // by their columns
	known  map[string]int
	probes int
}

func newRouter(t require.TestingT, shards [][]*server) *router {
	r := &router{shards: shards, tables: map[string]string{}, known: map[string]int{}}
	r.everywhere(t, "CREATE DATABASE router")
	return r
}

func (r *router) everywhere(t require.TestingT, statement string) {
	for _, replicas := range r.shards {
		for _, replica := range replicas {
			replica.sql(t, statement)
		}
	}
}

func (r *router) shardOf(t require.TestingT, cluster, key string, s shape, c cells) int {
	var columns, values string
	for _, column := range filter(sortedKeys(s.types), func(column string) bool { return slices.Contains(word.FindAllString(key, -1), column) }) {
		columns, values = columns+", "+column+" "+s.types[column], values+", "+c.literal(column)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	question := cluster + " " + key + columns + values
	if _, isKnown := r.known[question]; !isKnown {
		r.known[question] = r.probe(t, cluster, key, r.tableOf(t, columns), values)
	}
	return r.known[question]
}

func (r *router) tableOf(t require.TestingT, columns string) string {
	if r.tables[columns] == "" {
		table := fmt.Sprint("router.keys", len(r.tables))
		r.everywhere(t, "CREATE OR REPLACE TABLE "+table+" (probe UInt64"+columns+") ENGINE = Memory")
		r.tables[columns] = table
	}
	return r.tables[columns]
}

func (r *router) probe(t require.TestingT, cluster, key, table, values string) int {
	r.probes++
	r.shards[0][0].sql(t, fmt.Sprintf("INSERT INTO FUNCTION cluster(%s, %s, %s) SETTINGS distributed_foreground_insert = 1 SELECT %d%s", cluster, table, key, r.probes, values))
	for shard, replicas := range r.shards {
		for _, replica := range replicas {
			if replica.sql(t, fmt.Sprintf("SELECT 1 FROM %s WHERE probe = %d", table, r.probes)) != "" {
				return shard
			}
		}
	}
	require.Fail(t, "a Distributed INSERT reached no shard", key+values)
	return 0
}
