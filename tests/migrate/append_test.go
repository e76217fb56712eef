package migrate

import "testing"

const summedColumns = "dt Date, tag String, visits SimpleAggregateFunction(sum, Int64)"

func visitsRow(tag, visits, set string) string {
	return rowWith("'"+tag+"' AS tag, toInt64("+visits+") AS visits", set)
}

func TestAppendAddsOnce(t *testing.T) {
	s := start(t)
	prepare := func(s server) {
		s.write("tags/dt=2027-01-01/0", "Parquet", visitsRow("a", "5", "1"))
		s.write("tags/dt=2027-01-02/0", "Parquet", visitsRow("a", "7", "2"))
		s.createTarget(summedColumns, monthly)
		s.insertRow("'2027-01-01', 'a', 100", "9")
	}
	requireAddedOnce := func(s server) {
		s.t.Helper()
		s.merge()
		s.requireRows("dt visits", "2027-01-01 105 [1,9]", "2027-01-02 7 [2]")
	}

	s.run("each day, and then all days", func(s server) {
		prepare(s)
		for _, from := range []string{firstDay, nextDay, "file('tags/dt=*/*', Parquet)"} {
			s.imports(from, "--append")
		}
		requireAddedOnce(s)
	})

	s.run("all days, and then each day", func(s server) {
		prepare(s)
		for _, from := range []string{allParquet, firstDay, nextDay} {
			s.imports(from, "--append")
			requireAddedOnce(s)
		}
	})

	s.run("one day, and then all days", func(s server) {
		prepare(s)
		s.imports(firstDay, "--append")
		s.merge()
		s.imports(allParquet, "--append")
		requireAddedOnce(s)
	})

	s.run("after RENAME TABLE", func(s server) {
		prepare(s)
		s.exec("RENAME TABLE cdp.tags TO cdp.draft")
		s.succeeds("import", "--dsn", s.DSN, "--from", allParquet, "--to", "cdp.draft", "--bitmap", "users", "--append")
		s.exec("OPTIMIZE TABLE cdp.draft FINAL", "RENAME TABLE cdp.draft TO cdp.tags")
		s.imports(allParquet, "--append")
		requireAddedOnce(s)
	})

	s.run("into a new table of the same name", func(s server) {
		for range 2 {
			prepare(s)
			s.imports(allParquet, "--append")
			requireAddedOnce(s)
		}
	})

	s.run("after the files are renamed", func(s server) {
		prepare(s)
		s.imports(allParquet, "--append")
		s.merge()
		s.remove("tags/dt=2027-01-01/0")
		s.write("tags/dt=2027-01-01/compacted", "Parquet", visitsRow("a", "5", "1"))
		s.imports(allParquet, "--append")
		requireAddedOnce(s)
	})

	// Nothing tells whether the sum includes the source's, so it must not be skipped or added.
	s.run("or refuses, when the members are there with another sum", func(s server) {
		prepare(s)
		s.insertRow("'2027-01-01', 'a', 0", "1")
		s.refuses(allParquet, "--append").naming("--replace")
		s.merge()
		s.requireRows("dt visits", "2027-01-01 100 [1,9]")
	})

	s.run("after a plain import and another writer", func(s server) {
		prepare(s)
		s.exec("TRUNCATE TABLE cdp.tags")
		s.imports(allParquet)
		s.insertRow("'2027-01-01', 'b', 100", "9")
		s.imports(allParquet, "--append")
		s.merge()
		s.requireRows("dt tag visits", "2027-01-01 a 5 [1]", "2027-01-01 b 100 [9]", "2027-01-02 a 7 [2]")
	})
}

func TestAppendOfAFolderThatGainedAFile(t *testing.T) {
	s := start(t)
	appendThenGainAFile := func(s server) {
		s.write("tags/dt=2027-01-01/0", "Parquet", visitsRow("a", "5", "1"))
		s.imports(allParquet, "--append")
		s.merge()
		s.write("tags/dt=2027-01-01/late", "Parquet", visitsRow("a", "7", "2"))
		s.write("tags/dt=2027-02-01/0", "Parquet", visitsRow("a", "11", "3"))
	}

	for name, table := range map[string][2]string{
		"a column sums":    {summedColumns, monthly},
		"rows never merge": {"dt Date, tag String, visits Int64", plainDaily},
	} {
		s.run("is refused where "+name, func(s server) {
			s.createTarget(table[0], table[1])
			appendThenGainAFile(s)
			s.refuses(allParquet, "--append").naming("--replace")
			s.requireRows("dt visits", "2027-01-01 5 [1]", "2027-02-01 11 [3]")
		})
	}

	s.run("is refused after merging with another writer's sum", func(s server) {
		s.createTarget(summedColumns, monthly)
		s.insertRow("'2027-01-01', 'a', 100", "9")
		appendThenGainAFile(s)
		s.refuses(allParquet, "--append").naming("--replace")
		s.requireRows("dt visits", "2027-01-01 105 [1,9]", "2027-02-01 11 [3]")
	})

	s.run("works where repeats are harmless", func(s server) {
		s.createTarget("dt Date, tag String", monthly)
		appendThenGainAFile(s)
		s.imports(allParquet, "--append")
		s.merge()
		s.requireTags("2027-01-01 a [1,2]", "2027-02-01 a [3]")
	})
}

func TestRerunNoticesAChangedSum(t *testing.T) {
	s := start(t)
	s.createTarget(summedColumns, monthly)
	s.write("tags/dt=2027-01-01/0", "Parquet", unionOf(visitsRow("a", "5", "1"), visitsRow("a", "7", "2")))
	s.imports(allParquet)
	s.merge()
	s.imports(allParquet)

	s.write("tags/dt=2027-01-01/0", "Parquet", unionOf(visitsRow("a", "5", "1"), visitsRow("a", "8", "2")))
	s.refuses(allParquet).naming("holds other rows")
	s.requireRows("visits", "12 [1,2]")
	s.imports(allParquet, "--replace")
	s.merge()
	s.requireRows("visits", "13 [1,2]")
}
