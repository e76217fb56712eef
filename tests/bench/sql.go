package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

// Arrays of every member would take tens of gigabytes for some shapes.
const maxArrayMembers = 30_000_000

func cast(state string) string { return "CAST(" + state + " AS " + stateType + ")" }

// The header splice: 1, the length as a five-byte varuint, the blob.
const splice = `concat(char(1, bitOr(length(portable64) AS n, 128), bitOr(bitShiftRight(n, 7), 128),
	bitOr(bitShiftRight(n, 14), 128), bitOr(bitShiftRight(n, 21), 128), bitShiftRight(n, 28)), portable64)`

const relayXML = `<functions><function><name>relay</name><type>executable_pool</type><command>relay</command><format>RowBinary</format>
	<argument><type>String</type></argument><return_type>` + stateType + `</return_type></function></functions>`

func installRelay(server *harness.Server) {
	build := exec.Command("go", "build", "-o", filepath.Join(server.Dir, "scripts", "relay"), "./tests/bench/relay")
	build.Dir = harness.Root()
	must(harness.Output(build))
	check(os.WriteFile(filepath.Join(server.Dir, "relay_function.xml"), []byte(relayXML), 0o644))
	query(server, "SYSTEM RELOAD FUNCTIONS")
}

func timeSQL(server *harness.Server, in input, t times) {
	imports := map[string]string{
		"floor":          cast("state"),
		"relay":          "relay(state)",
		"splice":         cast(splice),
		"sql portable64": "bitmapFromRoaring(portable64)",
		"sql legacy64":   "bitmapFromRoaring(legacy64)",
		"base64":         "bitmapFromRoaring(base64)",
		"stream":         "bitmapFromRoaring(stream)",
		"art64":          "bitmapFromRoaring(art64)",
		"decode":         cast("base64Decode(recipe)"),
	}
	in["base64"] = corpus.Map(in["legacy64"], corpus.Spellings[0].Spell)
	in["stream"] = corpus.Map(in["legacy64"], func(blob []byte) []byte { return corpus.JavaStream(blob, "") })
	in["art64"] = timeJava(times{}, "", in["legacy64"], "art64", "legacy64")
	for _, format := range wideFormats {
		in["recipe"] = timeJava(t, "java recipe "+format, in[format], "recipe", format)
	}
	addNamedFormats(in, imports)
	load(server, "blobs", in)
	const keepBlocks = " SETTINGS min_insert_block_size_rows = 0, min_insert_block_size_bytes = 0"
	query(server, "CREATE OR REPLACE TABLE states ENGINE = Memory AS SELECT %s AS bitmap FROM blobs"+keepBlocks, cast("state"))
	members := query(server, "SELECT sum(bitmapCardinality(bitmap)) FROM states")

	jobs := map[string]func(){}
	add := func(name, want, sql string, args ...any) {
		variants := map[string]string{name: fmt.Sprintf(sql, args...)}
		if *against != "" && slices.Contains(sqlPaths, name) {
			variants[otherPrefix+name] = inOther(variants[name])
		}
		for name, sql := range variants {
			jobs[name] = giving(server, want, "%s", sql)
		}
	}
	requireSame := func(bitmap string) {
		if differing := query(server, "SELECT sum(bitmapXorCardinality(%s, %s)) FROM blobs", bitmap, cast("state")); differing != "0" {
			check(fmt.Errorf("%s differs in %s members", bitmap, differing))
		}
	}
	const count = "SELECT sum(bitmapCardinality(%s)) FROM %s"
	for name, bitmap := range imports {
		requireSame(bitmap)
		add(name, members, count, bitmap, "blobs")
	}
	other := "Int64"
	if query(server, "SELECT toUInt8(max(bitmapMax(bitmap)) < 2147483648) FROM states") == "1" {
		other = "Int32"
	}
	requireSame("bitmapFromRoaring(bitmapToRoaring(bitmapFromRoaring" + other + "(legacy64), 'legacy64'))")
	add("element", members, count, "bitmapFromRoaring"+other+"(legacy64)", "blobs")
	add("inspect", members, "SELECT sum(tupleElement(roaringInspect(legacy64), 'cardinality')) FROM blobs")

	exports := map[string]string{"export floor": "toString(bitmap)"}
	for _, format := range append([]string{"art64"}, wideFormats...) {
		exports["sql export "+format] = "bitmapToRoaring(bitmap, '" + format + "')"
		requireSame("bitmapFromRoaring(bitmapToRoaring(" + cast("state") + ", '" + format + "'))")
	}
	for name, blob := range exports {
		const length = "SELECT sum(length(%s)) FROM states"
		add(name, query(server, length, blob), length, blob)
	}

	total := must(strconv.Atoi(members))
	query(server, "CREATE OR REPLACE TABLE arrays ENGINE = Memory AS SELECT bitmapToArray(bitmap) AS members FROM (SELECT bitmap FROM states LIMIT %d)"+keepBlocks+", max_block_size = %d",
		max(2, len(in["state"])*maxArrayMembers/total), blockRows)
	sampled := query(server, "SELECT sum(length(members)) FROM arrays")
	add("build", sampled, count, "bitmapBuild(members)", "arrays")

	t.best(7, jobs)
	query(server, "CREATE OR REPLACE TABLE stored (bitmap %s) ENGINE = MergeTree ORDER BY tuple()", stateType)
	query(server, "SYSTEM STOP MERGES stored")
	insert := func(bitmap string) func() {
		return func() { query(server, "INSERT INTO stored SELECT %s FROM blobs", bitmap) }
	}
	t.best(3, map[string]func(){"insert": insert(imports["sql legacy64"]), "insert floor": insert(imports["floor"])})
	t["build"] = time.Duration(float64(t["build"]) * float64(total) / must(strconv.ParseFloat(sampled, 64)))
	for _, table := range []string{"blobs", "states", "arrays", "stored"} {
		query(server, "DROP TABLE %s SYNC", table)
	}
}
