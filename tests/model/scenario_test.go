package model

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
)

// scenario is one seed's case, as it runs.
type scenario struct {
	t            *attempt
	dice, places dice
	site         *site

	source         *warehouse
	files          map[string]string
	hasFiles       map[*server]bool // the others have none, or older ones
	target         *target
	user           profile
	createFlags    []string
	doublesNumbers bool

	stored   []row // on every replica, as last read. A torn partition is as it was before.
	isTorn   bool  // a partition is whole on some shards only
	past     history
	killedOn []*server
}

func runScenario(t *attempt, s *site, seed uint64) {
	d, places := newDice(seed)
	c := &scenario{
		t: t, dice: d, places: places, site: s, source: drawWarehouse(d), user: drawProfile(d),
		target: &target{site: s, database: fmt.Sprint("seed", seed), name: firstName},
		past:   history{map[int]bool{}, map[string]bool{}},
	}
	defer c.cleanUp()
	c.t.note("user %s: %s %s", c.user.user, c.user.settings, c.user.constraints)
	c.cleanUp() // after a crash, an earlier attempt could not
	leftToImport := d.percent(20)
	c.target.placement = drawPlacement(places, s, leftToImport)
	c.execute(c.target.createDatabase())
	if leftToImport {
		c.leaveTargetToImport()
	} else {
		c.createTarget()
	}
	c.source.fill(d)
	c.encodeSource("the source")
	c.play()
	c.t.counts.addPlacement(c.target.placement, leftToImport)
}

func (c *scenario) createTarget() {
	g := c.target
	g.shape, g.exists = drawShape(c.dice, c.source), true
	g.drawShardingKey(c.places, g.shape)
	c.source.hasNegatives = g.shardingKey == numberColumn
	// Rows from before a shard was added are not where the key would put them now.
	g.shape.scatters = len(g.shards) > 1 && (g.shardingKey == randomKey || c.places.percent(20))
	orders := g.createTables()
	residents := drawResidents(c.dice, c.source, g.shape)
	for _, resident := range residents {
		shard := c.places.IntN(len(g.shards))
		if !g.shape.scatters {
			shard = g.route(c.t, resident)
		}
		orders = append(orders, order{g.shape.insert(g.holder(), resident), g.writers(shard)})
	}
	c.change(orders, g.name)
	require.Equal(c.t, spell(residents), spell(oneCopy(c.stored)), "the model misreads the target")
	c.doublesNumbers = c.dice.percent(15) && c.target.shape.has(numberColumn)
	// An empty set leaves no trace in a merged row, so no one could tell if it was summed twice.
	c.source.hasEmptySets = c.source.hasEmptySets && !c.target.shape.sums()
}

// leaveTargetToImport assumes a table that holds anything, until --create has made one.
func (c *scenario) leaveTargetToImport() {
	c.createFlags = pick(c.dice, []string{"--create"}, []string{"--create"}, []string{"--create", "--partition-by", pick(c.dice, tagColumn, dayColumn)})
	if c.target.isDistributed() {
		c.createFlags = append(c.createFlags, "--cluster", c.target.cluster)
	}
	c.target.shape = shape{engine: plainEngine, element: "UInt64", types: map[string]string{tagColumn: "Nullable(String)"}}
	for _, level := range c.source.levels {
		c.target.shape.types[level] = "Nullable(String)"
	}
}

// play runs two to four commands, with changes between them.
func (c *scenario) play() {
	d := c.dice
	filtersNumbers := c.source.has(numberColumn) && !c.target.shape.sums() && !c.doublesNumbers
	r := drawRequest(d, c.source, filtersNumbers)
	commands := pick(d, 2, 2, 3, 4)
	for step := range commands {
		if step > 0 {
			// Most changes make the two differ, and verify must also be seen to exit 0.
			verifies := d.percent(35)
			if !verifies || d.percent(45) {
				c.changeSomething()
			}
			switch next := d.IntN(7); {
			case verifies:
				check := pick(d, r, r, r, drawRequest(d, c.source, filtersNumbers))
				check.mode = verify
				c.command(check, pick(c.places, c.target.entrances...), nil)
				continue
			case next < 2:
				r = drawRequest(d, c.source, filtersNumbers)
			case next < 4:
				r.dayPrefix, r.where = "", condition{}
			case next < 6:
				r.mode = drawMode(d)
			}
		}
		if c.importThroughKill(r); c.isTorn {
			return
		}
	}
}

// importThroughKill sometimes kills the import, and then runs it again.
func (c *scenario) importThroughKill(r request) {
	point, first, second := drawKillPoint(c.dice), pick(c.places, c.target.entrances...), pick(c.places, c.target.entrances...)
	if c.site.isCluster() {
		point.statement += c.places.IntN(clusterStatements)
	}
	if !c.dice.percent(30) || !first.survivesKilledClients() {
		point = nil
	}
	if late := pick(c.places, c.target.holders()...); c.places.percent(20) && c.target.isReplicated() && c.target.exists {
		c.t.note("a replica is late:%s", c.remark(late))
		c.t.counts.add("commands", "import meets a late replica", 1)
		defer c.target.holdBack(c.t, late)()
	}
	if c.command(r, first, point).killed || c.isTorn {
		c.command(r, second, nil)
	}
	if c.isTorn && !c.user.mayRefuse {
		c.report(fault{"the same command does not finish the job", ""})
	}
}

func (c *scenario) changeSomething() {
	if c.dice.percent(55) {
		c.encodeSource(c.source.drawChange(c.dice))
	}
	if c.dice.percent(30) {
		if orders, name := c.target.drawChange(c.dice, c.source); c.target.exists {
			c.change(orders, name)
		}
	}
}

// change acts as the target's owner, and leaves the target with this name.
func (c *scenario) change(orders []order, name string) {
	for _, o := range orders {
		c.execute(o)
	}
	c.target.name = name
	c.target.awaitReplicas(c.t)
	c.stored = c.target.read(c.t)
}

var unknownToBinary = regexp.MustCompile(`unknown (flag|command)`)

// command runs chroaring against one server, and holds what it did against the model.
func (c *scenario) command(r request, node *server, point *killPoint) ending {
	r.doublesNumbers = c.doublesNumbers
	args := r.arguments(c.source, c.target)
	if r.mode != verify {
		args = append(args, c.createFlags...)
	}
	if !c.hasFiles[node] {
		writeFiles(c.t, node.File(c.target.database), c.files)
		c.hasFiles[node] = true
	}
	c.t.note("$ chroaring %s%s", shellWords(args), c.remark(node))
	ended := node.run(c.t, c.user, args, point)
	c.t.note("%sexit %d", ended.stdout+ended.stderr, ended.code)
	if ended.killed {
		c.killedOn = append(c.killedOn, node)
		c.target.awaitQueries(c.t)
		c.t.note("killed %v after writing statement %d", point.delay, point.statement)
	}
	if os.Getenv("CHROARING_MODEL_BINARY") != "" && ended.code == 2 && unknownToBinary.MatchString(ended.stderr) {
		c.t.counts.add("commands", "unknown to this binary", 1)
		return ended
	}
	before := c.stored
	v := c.judge(r, node, ended)
	if ended.killed && !c.target.shape.equal(oneCopy(before), oneCopy(c.stored)) {
		c.t.counts.add("commands", "import is killed, and had changed the target", 1)
	}
	if c.isTorn {
		c.t.counts.add("commands", "import ends between shards", 1)
	}
	c.t.counts.addCommand(args[0], ended, v)
	c.report(v.faults...)
	return ended
}

func (c *scenario) report(faults ...fault) {
	for _, f := range faults {
		c.t.Errorf("%s", f.kind)
		c.t.note("FAULT: %s\n%s", f.kind, f.detail)
	}
}

func (c *scenario) judge(r request, node *server, ended ending) (v verdict) {
	existed := c.target.exists
	if !existed {
		c.t.note("%s", c.target.learnShape(c.t, node))
	}
	g := readSource(c.source, c.target.shape, r, c.user)
	g.looksCut = func(source, held []row) bool { return c.target.looksCut(c.t, source, held) }
	if !c.target.exists {
		excuseMissingTable(g)
	}
	if ended.code != 0 { // exit 0 gets no time to catch up
		c.target.awaitReplicas(c.t)
	}
	before := c.stored
	c.stored = c.target.read(c.t)
	if r.mode == verify {
		v = judgeVerify(g, oneCopy(before), oneCopy(c.stored), ended)
	} else {
		shards := judgeShards(c.t, c.target, g, before, c.stored, ended, c.past)
		c.stored, c.isTorn = shards.undoTorn(before, c.stored), len(shards.torn) > 0
		v = judgeImport(g, oneCopy(before), oneCopy(c.stored), ended, c.past)
		v.faults = slices.Concat(shards.faults, v.faults, c.checkRejectsAreKept(g, oneCopy(before), ended))
	}
	if !existed && c.target.exists {
		v.faults = append(v.faults, judgeCreated(g)...)
	}
	if stray := c.target.strayTables(c.t, c.tidyNodes(r, ended)); len(stray) > 0 {
		v.blame("a table is left behind", strings.Join(stray, "\n"))
	}
	return v
}

// tidyNodes lists the servers on which no table of a killed command may remain.
func (c *scenario) tidyNodes(r request, ended ending) []*server {
	if len(c.killedOn) > 0 && (ended.code != 0 || r.mode == verify || c.target.topology == replicatedDatabase) {
		return nil
	}
	return filter(c.site.nodes(), func(node *server) bool { return !slices.Contains(c.killedOn, node) })
}

// checkRejectsAreKept looks for the rows that a finished import left out of the partitions that it wrote.
func (c *scenario) checkRejectsAreKept(g *reading, before []row, ended ending) []fault {
	was, is := groupBy(before, g.shape.partitionOf), groupBy(oneCopy(c.stored), g.shape.partitionOf)
	leftOut := filter(g.rejected, func(r row) bool { return !g.shape.equal(was[g.shape.partitionOf(r)], is[g.shape.partitionOf(r)]) })
	if ended.code != 0 || !g.rejects || len(leftOut) == 0 {
		return nil
	}
	kept := 0
	for _, node := range c.target.entrances {
		if slices.Contains(c.target.tablesOf(c.t, node), rejectsTable) {
			kept += len(node.table(c.t, "SELECT 1 FROM "+c.target.database+"."+rejectsTable))
		}
	}
	if kept < len(leftOut) {
		return []fault{{"a rejected row is in neither table", spell(leftOut)}}
	}
	return nil
}

// excuseMissingTable covers the commands that end before --create has made a table.
func excuseMissingTable(g *reading) {
	if g.mode == verify {
		g.run.require("there is no target")
	}
	if numberTypes := groupBy(g.files, func(f *file) string { return f.types[numberColumn] }); numberTypes["Int64"] != nil && numberTypes["Float64"] != nil {
		g.run.allow("no type holds every file's values")
	}
}

func (c *scenario) execute(o order) {
	c.t.note("%s%s", o.statement, c.remark(o.nodes...))
	for _, node := range o.nodes {
		node.sql(c.t, o.statement)
	}
}

// remark tells a person who reads a failure where something ran.
func (c *scenario) remark(nodes ...*server) (remark string) {
	if c.site.isCluster() {
		for _, node := range nodes {
			remark += " [" + c.site.nameOf(node) + "]"
		}
	}
	return remark
}

func (c *scenario) encodeSource(what string) {
	c.t.note("%s:\n%s", what, c.source.describeFiles())
	c.files, c.hasFiles = c.source.contents(c.t, c.target.entrances[0]), map[*server]bool{}
}

func (c *scenario) cleanUp() {
	for _, node := range c.site.nodes() {
		node.sql(c.t, "DROP DATABASE IF EXISTS "+c.target.database+" SYNC")
		require.NoError(c.t, os.RemoveAll(node.File(c.target.database)))
	}
}

var plainWord = regexp.MustCompile(`^[\w.%-]+$`)

func shellWords(args []string) string {
	var words []string
	for _, arg := range args {
		if !plainWord.MatchString(arg) {
			arg = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(arg) + `"`
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}
