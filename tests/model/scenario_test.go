package model

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"
)

// scenario is one seed's case, as it runs.
type scenario struct {
	t      *attempt
	dice   dice
	server *server

	source         *warehouse
	target         *target
	user           profile
	createFlags    []string
	doublesNumbers bool

	held       []row // the target, as last read
	past       history
	everKilled bool
}

func runScenario(t *attempt, s *server, seed uint64) {
	d := newDice(seed)
	c := &scenario{
		t: t, dice: d, server: s, source: drawWarehouse(d), user: drawProfile(d),
		target: &target{server: s, database: fmt.Sprint("seed", seed), name: "tags"},
		past:   history{map[int]bool{}, map[string]bool{}},
	}
	defer c.cleanUp()
	c.t.note("user %s: %s %s", c.user.user, c.user.settings, c.user.constraints)
	c.cleanUp() // after a crash, an earlier attempt could not
	s.sql(t, "CREATE DATABASE "+c.target.database)
	if d.percent(20) {
		c.leaveTargetToImport()
	} else {
		c.createTarget()
	}
	c.source.fill(d)
	c.writeSource("the source")
	c.play()
}

func (c *scenario) createTarget() {
	c.target.shape, c.target.exists = drawShape(c.dice, c.source), true
	c.execute(c.target.ddl())
	residents := drawResidents(c.dice, c.source, c.target.shape)
	for _, resident := range residents {
		c.execute(c.target.shape.insert(c.target.table(), resident))
	}
	c.held = c.target.read(c.t)
	require.Equal(c.t, spell(residents), spell(c.held), "the model misreads the target")
	c.doublesNumbers = c.dice.percent(15) && c.target.shape.has(numberColumn)
	// An empty set leaves no trace in a merged row, so no one could tell if it was summed twice.
	c.source.hasEmptySets = c.source.hasEmptySets && !c.target.shape.sums()
}

// leaveTargetToImport assumes a table that holds anything, until --create has made one.
func (c *scenario) leaveTargetToImport() {
	c.createFlags = pick(c.dice, []string{"--create"}, []string{"--create"}, []string{"--create", "--partition-by", pick(c.dice, tagColumn, dayColumn)})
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
				c.command(check, nil)
				continue
			case next < 2:
				r = drawRequest(d, c.source, filtersNumbers)
			case next < 4:
				r.dayPrefix, r.where = "", condition{}
			case next < 6:
				r.mode = drawMode(d)
			}
		}
		c.importThroughKill(r)
	}
}

// importThroughKill sometimes kills the import, and then runs it again.
func (c *scenario) importThroughKill(r request) {
	point := drawKillPoint(c.dice)
	if !c.dice.percent(30) || !c.server.survivesKilledClients() {
		point = nil
	}
	if c.command(r, point).killed {
		c.command(r, nil)
	}
}

func (c *scenario) changeSomething() {
	if c.dice.percent(55) {
		c.writeSource(c.source.drawChange(c.dice))
	}
	if c.dice.percent(30) {
		if statement, name := c.target.drawChange(c.dice, c.source); c.target.exists {
			c.execute(statement)
			c.target.name = name
			c.held = c.target.read(c.t)
		}
	}
}

var unknownToBinary = regexp.MustCompile(`unknown (flag|command)`)

// command runs chroaring and holds what it did against the model.
func (c *scenario) command(r request, point *killPoint) ending {
	r.doublesNumbers = c.doublesNumbers
	args := r.arguments(c.source, c.target)
	if r.mode != verify {
		args = append(args, c.createFlags...)
	}
	c.t.note("$ chroaring %s", shellWords(args))
	ended := c.server.run(c.t, c.user, args, point)
	c.t.note("%sexit %d", ended.stdout+ended.stderr, ended.code)
	if ended.killed {
		c.everKilled = true
		c.target.awaitQueries(c.t)
		c.t.note("killed %v after writing statement %d", point.delay, point.statement)
	}
	if os.Getenv("CHROARING_MODEL_BINARY") != "" && ended.code == 2 && unknownToBinary.MatchString(ended.stderr) {
		c.t.counts.add("commands", "unknown to this binary", 1)
		return ended
	}
	before := c.held
	v := c.judge(r, ended)
	if ended.killed && !c.target.shape.equal(before, c.held) {
		c.t.counts.add("commands", "import is killed, and had changed the target", 1)
	}
	c.t.counts.addCommand(args[0], ended, v)
	for _, f := range v.faults {
		c.t.Errorf("%s", f.kind)
		c.t.note("FAULT: %s\n%s", f.kind, f.detail)
	}
	return ended
}

func (c *scenario) judge(r request, ended ending) (v verdict) {
	existed := c.target.exists
	if !existed {
		c.t.note("%s", c.target.learnShape(c.t))
	}
	g := readSource(c.source, c.target.shape, r, c.user)
	if !c.target.exists {
		excuseMissingTable(g)
	}
	before := c.held
	c.held = c.target.read(c.t)
	if r.mode == verify {
		v = judgeVerify(g, before, c.held, ended)
	} else {
		v = judgeImport(g, before, c.held, ended, c.past)
		v.faults = append(v.faults, c.checkRejectsAreKept(g, before, ended)...)
	}
	if !existed && c.target.exists {
		v.faults = append(v.faults, judgeCreated(g)...)
	}
	if stray := c.target.strayTables(c.t); len(stray) > 0 && !c.everKilled {
		v.blame("a table is left behind", strings.Join(stray, " "))
	}
	return v
}

// checkRejectsAreKept looks for the rows that a finished import left out of the partitions that it wrote.
func (c *scenario) checkRejectsAreKept(g *reading, before []row, ended ending) []fault {
	was, is := groupBy(before, g.shape.partitionOf), groupBy(c.held, g.shape.partitionOf)
	leftOut := filter(g.rejected, func(r row) bool { return !g.shape.equal(was[g.shape.partitionOf(r)], is[g.shape.partitionOf(r)]) })
	if ended.code != 0 || !g.rejects || len(leftOut) == 0 {
		return nil
	}
	if kept := c.server.table(c.t, "SELECT 1 FROM "+c.target.database+"."+rejectsTable); len(kept) < len(leftOut) {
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

func (c *scenario) execute(statement string) {
	c.t.note("%s", statement)
	c.server.sql(c.t, statement)
}

func (c *scenario) writeSource(what string) {
	c.t.note("%s:\n%s", what, c.source.describeFiles())
	c.source.writeFiles(c.t, c.server, c.server.File(c.target.database))
}

func (c *scenario) cleanUp() {
	c.server.sql(c.t, "DROP DATABASE IF EXISTS "+c.target.database+" SYNC")
	require.NoError(c.t, os.RemoveAll(c.server.File(c.target.database)))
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
