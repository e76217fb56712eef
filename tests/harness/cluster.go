package harness

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
)

// The clusters that a Cluster's config has, all over the same servers.
const (
	// Sharded has internal_replication on. It is also the macro {cluster}.
	Sharded = "sharded"
	// Mirrored has it off, so an INSERT goes to every replica.
	Mirrored = "mirrored"
	// Weighted is Sharded with the weights 1, 2, 3 and so on.
	Weighted = "weighted"
	// FirstShard is Sharded without the other shards.
	FirstShard = "first_shard"
)

// ClusterOptions describe a cluster. The zero value is two shards of two
// replicas on 25.8, the newest engine that is a whole server, with a keeper.
type ClusterOptions struct {
	Options          // for each server; the ports are ignored
	Shards, Replicas int
	NoKeeper         bool
	NoDDL            bool // leave ON CLUSTER off
}

// Cluster is servers that have the macros {shard} and {replica}, each counted from 1.
type Cluster struct {
	Shards [][]*Server
	Keeper *Keeper
}

// Idle pools would take much of a small machine.
const nodeConfig = `<remote_servers>%s</remote_servers>
<macros><cluster>` + Sharded + `</cluster><shard>%d</shard><replica>%d</replica></macros>
<interserver_listen_host>127.0.0.1</interserver_listen_host><interserver_http_host>127.0.0.1</interserver_http_host><interserver_http_port>%d</interserver_http_port>
<background_schedule_pool_size>32</background_schedule_pool_size><asynchronous_metrics_update_period_s>60</asynchronous_metrics_update_period_s>`

// LaunchCluster starts a cluster. Close removes it.
func LaunchCluster(options ClusterOptions) (c *Cluster, err error) {
	c, options.Engine = new(Cluster), cmp.Or(options.Engine, "25.8")
	if !options.NoKeeper {
		if c.Keeper, err = LaunchKeeper(); err != nil {
			return nil, err
		}
		if options.Config += c.Keeper.Config(); !options.NoDDL {
			options.Config += "<distributed_ddl><path>/ddl</path></distributed_ddl>"
		}
	}
	ports := make([][]int, cmp.Or(options.Shards, 2))
	for shard := range ports {
		for range cmp.Or(options.Replicas, 2) {
			ports[shard] = append(ports[shard], FreePort())
		}
		c.Shards = append(c.Shards, make([]*Server, len(ports[shard])))
	}
	clusters := clusterConfig(Sharded, ports, true, 0) + clusterConfig(Mirrored, ports, false, 0) +
		clusterConfig(Weighted, ports, true, 1) + clusterConfig(FirstShard, ports[:1], true, 0)
	var starting sync.WaitGroup
	var mutex sync.Mutex
	for shard := range ports {
		for replica, port := range ports[shard] {
			own := options.Options
			own.Port, own.HTTPPort, own.Config = port, 0, own.Config+fmt.Sprintf(nodeConfig, clusters, shard+1, replica+1, FreePort())
			starting.Go(func() {
				server, failure := Launch(own)
				mutex.Lock()
				defer mutex.Unlock()
				c.Shards[shard][replica], err = server, errors.Join(err, failure)
			})
		}
	}
	if starting.Wait(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func clusterConfig(name string, ports [][]int, internalReplication bool, weightStep int) string {
	var shards string
	for i, replicas := range ports {
		shard := fmt.Sprintf("<weight>%d</weight><internal_replication>%t</internal_replication>", 1+i*weightStep, internalReplication)
		for _, port := range replicas {
			shard += fmt.Sprintf("<replica><host>127.0.0.1</host><port>%d</port></replica>", port)
		}
		shards += element("shard", shard)
	}
	return element(name, shards)
}

// StartCluster starts a cluster for one test.
func StartCluster(t testing.TB, options ClusterOptions) *Cluster {
	c, err := LaunchCluster(options)
	Need(t, err)
	t.Cleanup(c.Close)
	return c
}

// Nodes returns the servers, shard by shard.
func (c *Cluster) Nodes() []*Server { return slices.Concat(c.Shards...) }

// Close kills the servers and the keeper, and removes their folders.
func (c *Cluster) Close() {
	for _, server := range c.Nodes() {
		if server != nil {
			server.Close()
		}
	}
	if c.Keeper != nil {
		c.Keeper.Close()
	}
}
