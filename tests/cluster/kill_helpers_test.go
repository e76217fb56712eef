package cluster

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

const (
	killLocalTable = "tags_local"
	killTags       = 12
	// Anything that takes longer has hung.
	killPatience = 4 * time.Minute
	// The command gives up on a statement that is held for 12 seconds.
	killLongestHold = 9 * time.Second
)

// killFolder is a day or one of its hours, with a row for each tag.
type killFolder struct {
	day          string
	hour         string // a folder's name, if any
	visits       int
	lowestMember uint64
}

func (f killFolder) members(tag int) []uint64 {
	return []uint64{f.lowestMember + uint64(tag), 1<<40 + f.lowestMember}
}

func (f killFolder) write(root string) error {
	folder := filepath.Join(root, "dt="+f.day, f.hour)
	err := os.MkdirAll(folder, 0o755)
	var files [3][]byte
	for tag := range killTags {
		blob := hex.EncodeToString(corpus.Legacy64(corpus.Buckets(f.members(tag), false)))
		files[tag%len(files)] = fmt.Appendf(files[tag%len(files)], "%d,%d,%s\n", tag, f.visits+tag, blob)
	}
	for i, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, fmt.Sprint(i)), content, 0o644))
	}
	return err
}

// killLoad is an import, and the target's rows around it.
type killLoad struct {
	name                     string
	flags                    []string
	kept, replaced, appended []killFolder // there before: by INSERT, by INSERT, and by --append
	source                   []killFolder
}

var killLoads = []killLoad{
	{name: "first", source: []killFolder{{"2027-01-01", "", 100, 1000}, {"2027-02-01", "", 200, 2000}}},
	{
		name: "replace", flags: []string{"--replace"},
		kept:     []killFolder{{"2027-01-02", "", 300, 3000}, {"2027-01-03", "", 400, 4000}},
		replaced: []killFolder{{"2027-01-01", "", 100, 1000}},
		source:   []killFolder{{"2027-01-01", "", 200, 2000}},
	},
	{
		// The members repeat, so a load that is lost or doubled shows only in the sums.
		name: "append", flags: []string{"--append"},
		appended: []killFolder{{"2027-01-01", "hour=1", 100, 1000}},
		source:   []killFolder{{"2027-01-01", "hour=2", 5000, 1000}},
	},
}

func (l killLoad) before() []killFolder { return slices.Concat(l.kept, l.replaced, l.appended) }

func (l killLoad) after() []killFolder { return slices.Concat(l.kept, l.appended, l.source) }

type killVictim string

const (
	killCommand    killVictim = "command"
	killConnected  killVictim = "connected-replica"
	killSibling    killVictim = "other-replica"
	killOtherShard killVictim = "other-shard"
	killKeeper     killVictim = "keeper"
)

// killPlan is a load, and what dies at which of its statements that write.
type killPlan struct {
	load        killLoad
	distributed bool
	victim      killVictim
	step        int // from 1; 0 is no kill
}

func (p killPlan) String() string {
	name := map[bool]string{false: "replicated/", true: "distributed/"}[p.distributed] + p.load.name
	if p.step == 0 {
		return name
	}
	return fmt.Sprintf("%s/%s/%02d", name, p.victim, p.step)
}

func (p killPlan) victims() []killVictim {
	victims := []killVictim{killCommand, killConnected, killSibling, killKeeper}
	if p.distributed {
		return append(victims, killOtherShard)
	}
	return victims
}

// shardOf follows the sharding key, which is the tag, over two shards of equal weight.
func (p killPlan) shardOf(tag int) int {
	if p.distributed {
		return tag % 2
	}
	return 0
}

// killView is what one replica shows of a target: its rows after all merges, by month.
type killView map[string]string

func (v killView) add(day, rest string) { v[day[:len("2027-01")]] += day + "\t" + rest + "\n" }

func (p killPlan) view(folders []killFolder, shard int) killView {
	view := killView{}
	byDay := map[string][]killFolder{}
	for _, f := range folders {
		byDay[f.day] = append(byDay[f.day], f)
	}
	for _, day := range slices.Sorted(maps.Keys(byDay)) {
		for tag := range killTags {
			visits, members := 0, []uint64{}
			for _, f := range byDay[day] {
				visits, members = visits+f.visits+tag, append(members, f.members(tag)...)
			}
			if slices.Sort(members); p.shardOf(tag) == shard {
				view.add(day, fmt.Sprintf("%d\t%d\t%s", tag, visits, killArray(slices.Compact(members))))
			}
		}
	}
	return view
}

func killArray(members []uint64) string { return strings.ReplaceAll(fmt.Sprint(members), " ", ",") }

// killRead returns a server's view of each database that matches a pattern.
func killRead(node *harness.Server, databases string) (map[string]killView, error) {
	answer, err := killQuery(node, "SELECT _database, dt, tag, sum(visits), arraySort(bitmapToArray(groupBitmapMergeState(users))) "+
		"FROM merge(REGEXP('^"+databases+"$'), '^"+killLocalTable+"$') GROUP BY _database, dt, tag ORDER BY dt, tag SETTINGS max_threads = 1")
	if err != nil {
		return nil, err
	}
	views := map[string]killView{}
	for line := range strings.Lines(answer) {
		fields := strings.SplitN(strings.TrimSpace(line), "\t", 3)
		if views[fields[0]] == nil {
			views[fields[0]] = killView{}
		}
		views[fields[0]].add(fields[1], fields[2])
	}
	return views, nil
}

// killQuery goes over HTTP, which needs no connection that a restart would end.
func killQuery(node *harness.Server, sql string) (string, error) {
	web := http.Client{Timeout: killPatience, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := web.Post(fmt.Sprintf("http://127.0.0.1:%d/?wait_end_of_query=1", node.HTTPPort), "text/plain", strings.NewReader(sql))
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", sql, body)
	}
	return string(body), err
}

func killExec(t *testing.T, nodes []*harness.Server, statements ...string) {
	for _, statement := range statements {
		for _, node := range nodes {
			_, err := killQuery(node, statement)
			assert.NoError(t, err)
		}
	}
}

// killSite is the cluster that all trials share.
type killSite struct {
	*harness.Cluster
	rounds int
}

func killStartSite(t *testing.T) *killSite {
	site := &killSite{Cluster: harness.StartCluster(t, harness.ClusterOptions{})}
	for _, node := range site.Nodes() {
		for _, load := range killLoads {
			for _, f := range slices.Concat(load.appended, load.source) {
				require.NoError(t, f.write(node.File(load.name)))
			}
		}
	}
	return site
}

func (s *killSite) locate(node *harness.Server) (shard, replica int) {
	at := slices.Index(s.Nodes(), node)
	return at / len(s.Shards[0]), at % len(s.Shards[0])
}

func (s *killSite) nameOf(node *harness.Server) string {
	shard, replica := s.locate(node)
	return fmt.Sprintf("shard %d, replica %d (port %d)", shard+1, replica+1, node.Port)
}

// draw chooses the servers so that victimNode, which is of the first shard, is the plan's victim.
func (s *killSite) draw(random *rand.Rand, plan killPlan, victimNode *harness.Server) *killTrial {
	trial := &killTrial{killPlan: plan, site: s}
	anyOf := func(nodes []*harness.Server) *harness.Server { return nodes[random.IntN(len(nodes))] }
	switch _, replica := s.locate(victimNode); plan.victim {
	case killConnected:
		trial.first = victimNode
	case killSibling:
		trial.first = s.Shards[0][1-replica]
	case killOtherShard:
		trial.first = anyOf(s.Shards[1])
	default:
		trial.first = anyOf(trial.holders())
	}
	trial.second = anyOf(append(slices.Clone(trial.holders()), trial.first))
	if random.IntN(3) > 0 {
		trial.headStart = time.Duration(1+random.IntN(15)*random.IntN(15)) * time.Millisecond
	}
	return trial
}

// killTrial is a plan as it runs, in a database of its own.
type killTrial struct {
	killPlan
	site          *killSite
	database      string
	first, second *harness.Server // that the command connects to
	headStart     time.Duration   // of the step's statement over the kill; with none, it is sent afterwards

	mutex      sync.Mutex
	statements []string
	endings    []harness.Result

	arrived, released, exited chan struct{}
	stop                      func()
}

func (k *killTrial) holders() []*harness.Server {
	if k.distributed {
		return k.site.Nodes()
	}
	return k.site.Shards[0]
}

// create makes the target and its old rows. A replicated target has a twin on the
// other shard, which must stay empty.
func (k *killTrial) create(t *testing.T) {
	local, nodes := k.database+"."+killLocalTable, k.site.Nodes()
	// No part ever merges, so a partition stays in several.
	killExec(t, nodes, "CREATE DATABASE "+k.database, "CREATE TABLE "+local+
		" (dt Date, tag UInt32, visits SimpleAggregateFunction(sum, Int64), users AggregateFunction(groupBitmap, UInt64))"+
		" ENGINE = ReplicatedAggregatingMergeTree('/tables/"+k.database+"/{shard}', '{replica}') PARTITION BY toYYYYMM(dt) ORDER BY (dt, tag)"+
		" SETTINGS max_bytes_to_merge_at_max_space_in_pool = 1")
	if k.distributed {
		killExec(t, nodes, fmt.Sprintf("CREATE TABLE %s.tags AS %s ENGINE = Distributed(%s, %[1]s, %[4]s, tag)", k.database, local, harness.Sharded, killLocalTable))
	}
	for _, f := range slices.Concat(k.load.kept, k.load.replaced) {
		byShard := map[int][]string{}
		for tag := range killTags {
			byShard[k.shardOf(tag)] = append(byShard[k.shardOf(tag)], fmt.Sprintf("(%d, %d, %s)", tag, f.visits+tag, killArray(f.members(tag))))
		}
		for shard, rows := range byShard {
			killExec(t, k.site.Shards[shard][:1], fmt.Sprintf("INSERT INTO %s SELECT '%s', tag, visits, bitmapBuild(ids) FROM values('tag UInt32, visits Int64, ids Array(UInt64)', %s)",
				local, f.day, strings.Join(rows, ", ")))
		}
	}
	for _, f := range k.load.appended {
		ended := harness.Run(t, k.command(context.Background(), t, k.first.DSN, f.hour))
		assert.Zero(t, ended.Code, "the earlier load fails: %s", ended.Stderr)
	}
	killExec(t, k.holders(), "SYSTEM SYNC REPLICA "+local)
}

func (k *killTrial) command(alive context.Context, t *testing.T, dsn, hour string) *exec.Cmd {
	table := map[bool]string{false: killLocalTable, true: "tags"}[k.distributed]
	prepared := harness.Command(t, append([]string{
		"import", "--dsn", dsn, "--to", k.database + "." + table, "--bitmap", "users",
		"--from", fmt.Sprintf("file('%s', CSV, 'tag UInt32, visits Int64, users String')", filepath.Join(k.load.name, "dt=*", hour, "*")),
		"--setting", "max_block_size=4", "--setting", "min_insert_block_size_rows=1", // a part for each file
	}, k.load.flags...)...)
	command := exec.CommandContext(alive, prepared.Path, prepared.Args[1:]...)
	command.Env = prepared.Env
	return command
}

// run runs the load to its end, unless it is stopped or hangs.
func (k *killTrial) run(alive context.Context, t *testing.T, dsn string) harness.Result {
	alive, cancel := context.WithTimeout(alive, killPatience)
	defer cancel()
	ended := harness.Run(t, k.command(alive, t, dsn, k.load.source[0].hour))
	k.mutex.Lock()
	k.endings = append(k.endings, ended)
	k.mutex.Unlock()
	assert.NotErrorIs(t, alive.Err(), context.DeadlineExceeded, "the command hangs\n%s", k.story())
	return ended
}

// The text of a query is never compressed.
var killWritingStatement = regexp.MustCompile(`((CREATE|ALTER|DROP|TRUNCATE|RENAME|EXCHANGE)( OR REPLACE)? TABLE|INSERT INTO|DELETE FROM|SYSTEM SYNC)[ -~]{0,200}`)

// start runs the load through a tap, which holds the step's statement until it is released.
func (k *killTrial) start(t *testing.T) {
	k.arrived, k.released, k.exited = make(chan struct{}), make(chan struct{}), make(chan struct{})
	dsn := k.first.Tap(t, func(sent []byte) bool {
		if statement := killWritingStatement.Find(sent); statement != nil && k.note(string(statement)) == k.step {
			close(k.arrived)
			<-k.released
		}
		return true
	})
	alive, stop := context.WithCancel(context.Background())
	k.stop = stop
	go func() {
		defer close(k.exited)
		k.run(alive, t, dsn)
	}()
}

// note returns the statement's step, or -1 if it only renews the lock, which goes by the clock.
func (k *killTrial) note(statement string) (step int) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if strings.HasPrefix(statement, "INSERT") && strings.Contains(statement, "_chroaring_lock_") && slices.Contains(k.statements, statement) {
		return -1
	}
	k.statements = append(k.statements, statement)
	return len(k.statements)
}

func (k *killTrial) wait() harness.Result {
	<-k.exited
	return k.endings[0]
}

func (k *killTrial) rerun(t *testing.T) harness.Result {
	return k.run(context.Background(), t, k.second.DSN)
}

// story is the trial for a person who reads a failure.
func (k *killTrial) story() string {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	story := fmt.Sprintf("CHROARING_KILL_ONLY=%s\nthe step's statement has a head start of %v\n", k.killPlan, k.headStart)
	for i, statement := range k.statements {
		story += fmt.Sprintf("%4d %s\n", i+1, statement)
	}
	for i, ended := range k.endings {
		story += fmt.Sprintf("exit %d on %s:\n%s%s", ended.Code, k.site.nameOf([]*harness.Server{k.first, k.second}[i]), ended.Stdout, ended.Stderr)
	}
	return story
}

func (k *killTrial) checkLoaded(t *testing.T, nodes []*harness.Server, when string) {
	for _, node := range nodes {
		shard, _ := k.site.locate(node)
		views, err := killRead(node, k.database)
		if want := k.view(k.load.after(), shard); assert.NoError(t, err) && !maps.Equal(want, views[k.database]) {
			t.Errorf("%s, %s has\n%v\nand should have\n%v\n%s", when, k.site.nameOf(node), views[k.database], want, k.story())
		}
	}
}

// checkTidy allows the first command's tables only on its own server, until a command runs there again.
func (k *killTrial) checkTidy(t *testing.T) {
	for _, node := range k.site.Nodes() {
		stray, err := killQuery(node, "SELECT name FROM system.tables WHERE database = '"+k.database+"' AND NOT match(name, '^(tags|"+killLocalTable+"|_chroaring_appends(_[0-9a-f]+)?)$')")
		if assert.NoError(t, err) && stray != "" && (node != k.first || node == k.second) {
			t.Errorf("tables are left behind on %s:\n%s%s", k.site.nameOf(node), stray, k.story())
		}
	}
}

// halfSeen returns a partition that is neither as it was nor whole, if the view has one.
func (k *killTrial) halfSeen(view killView, shard int) string {
	before, after := k.view(k.load.before(), shard), k.view(k.load.after(), shard)
	for _, month := range slices.Concat(slices.Collect(maps.Keys(view)), slices.Collect(maps.Keys(after))) {
		if view[month] != before[month] && view[month] != after[month] {
			return month + ":\n" + cmp.Or(view[month], "no rows\n")
		}
	}
	return ""
}

// killRound is the trials that share one kill.
type killRound struct {
	site      *killSite
	trials    []*killTrial
	databases string // a pattern
}

func (s *killSite) prepare(t *testing.T, trials ...*killTrial) *killRound {
	s.rounds++
	r := &killRound{s, trials, fmt.Sprintf("round%d_[0-9]+", s.rounds)}
	for i, trial := range trials {
		trial.site, trial.database = s, fmt.Sprintf("round%d_%d", s.rounds, i)
	}
	r.each(func(trial *killTrial) { trial.create(t) })
	return r
}

func (r *killRound) each(work func(*killTrial)) {
	var working sync.WaitGroup
	for _, trial := range r.trials {
		working.Go(func() { work(trial) })
	}
	working.Wait()
}

func (r *killRound) remove(t *testing.T) {
	r.each(func(trial *killTrial) { killExec(t, r.site.Nodes(), "DROP DATABASE "+trial.database+" SYNC") })
}

// startReading polls every replica, and fails a trial once if it sees half a partition.
// After each query a reader rests for a multiple of its time, to leave the machine to the loads.
func (r *killRound) startReading(t *testing.T, rest int) (stop func()) {
	reading, cancel := context.WithCancel(context.Background())
	var readers sync.WaitGroup
	var failed sync.Map
	for _, node := range r.site.Nodes() {
		shard, _ := r.site.locate(node)
		readers.Go(func() {
			answers := 0
			for reading.Err() == nil {
				start := time.Now()
				views, err := killRead(node, r.databases)
				select {
				case <-reading.Done():
				case <-time.After(min(time.Duration(rest)*time.Since(start), 3*time.Second)):
				}
				if err != nil { // it is down
					time.Sleep(100 * time.Millisecond)
					continue
				}
				answers++
				for _, trial := range r.trials {
					if half := trial.halfSeen(views[trial.database], shard); half != "" {
						if _, again := failed.LoadOrStore(trial, true); !again {
							t.Errorf("a reader of %s sees half of the partition %s%s", r.site.nameOf(node), half, trial.story())
						}
					}
				}
			}
			assert.Positive(t, answers, "the reader of %s got no answer", r.site.nameOf(node))
		})
	}
	return func() {
		cancel()
		readers.Wait()
	}
}

// awaitSteps waits until each load is held at its step, or the first can be held no
// longer. It returns the plans of those that are still on their way.
func (r *killRound) awaitSteps(t *testing.T) (late []killPlan) {
	holding, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	startHolding := sync.OnceFunc(func() { time.AfterFunc(killLongestHold, giveUp) })
	var mutex sync.Mutex
	r.each(func(trial *killTrial) {
		select {
		case <-trial.arrived:
			startHolding()
		case <-trial.exited:
			t.Errorf("the load ends before its step\n%s", trial.story())
		case <-holding.Done():
			mutex.Lock()
			defer mutex.Unlock()
			late = append(late, trial.killPlan)
		}
	})
	return late
}

// strike kills, and lets each held statement go by its head start before that, or just after.
func (r *killRound) strike(kill func()) {
	longest := slices.MaxFunc(r.trials, func(a, b *killTrial) int { return cmp.Compare(a.headStart, b.headStart) }).headStart
	for _, trial := range r.trials {
		if trial.headStart > 0 {
			time.AfterFunc(longest-trial.headStart, func() { close(trial.released) })
		} else {
			defer close(trial.released)
		}
	}
	time.Sleep(longest)
	kill()
}

// killAtStep kills the command, which needs no other load to be ready.
func (k *killTrial) killAtStep(t *testing.T) {
	alone := &killRound{trials: []*killTrial{k}}
	alone.awaitSteps(t)
	alone.strike(func() {
		k.stop()
		k.wait()
	})
}

// awaitReplicasAreActive waits as an operator would after a restart: until the targets can be written to.
func (r *killRound) awaitReplicasAreActive(t *testing.T) {
	query := "SELECT database, table FROM system.replicas WHERE match(database, '^" + r.databases + "$') AND match(table, '^" + killLocalTable +
		"|^_chroaring_appends') AND (is_readonly OR is_session_expired OR active_replicas < total_replicas)"
	for _, node := range r.site.Nodes() {
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			inactive, err := killQuery(node, query)
			require.NoError(t, err)
			require.Empty(t, inactive)
		}, killPatience, 200*time.Millisecond)
	}
}

func (r *killRound) drain(t *testing.T) {
	// Each server takes the queue in order, so this ends after all that is in it.
	killExec(t, r.site.Nodes()[:1], "DROP TABLE IF EXISTS default.absent ON CLUSTER "+harness.Sharded)
	r.each(func(trial *killTrial) {
		killExec(t, trial.holders(), "SYSTEM SYNC REPLICA "+trial.database+"."+killLocalTable)
	})
}
