package migrate

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestScopeIsReadAsTheSourceSpellsIt(t *testing.T) {
	s := start(t)
	s.run("days without dashes in a column", func(s server) {
		s.createTarget("dt Date, tag String", "MergeTree ORDER BY tag")
		s.insertRow("arrayJoin(['2027-01-05', '2027-02-05']), 'old'", "9")
		s.write("tags/0", "Parquet", unionOf(rowWith("'20270105' AS dt, 'a' AS tag", "1"), rowWith("'20270205' AS dt, 'a' AS tag", "2")))
		s.imports("file('tags/*', Parquet)", "--replace", "--where", "dt <= '20270131'")
		s.requireTags("2027-01-05 a [1]", "2027-02-05 old [9]")
	})

	s.run("NULL that is stored as the empty string", func(s server) {
		s.createTags(daily)
		s.write("tags/dt=1/0", "Parquet", unionOf(rowWith("CAST(NULL, 'Nullable(String)') AS tag", "1"), rowWith("'b' AS tag", "2")))
		s.imports(allParquet)
		s.refuses(allParquet, "--replace", "--where", "tag != 'a'").naming("NULL")
		s.requireTags("1  [1]", "1 b [2]")
	})

	for expression, keepsTheDay := range map[string]bool{"toDate(d)": true, "toStartOfMonth(toDate(d))": false, "toDate(substring(d, 1, 7) || '-01')": false} {
		s.run(expression, func(s server) {
			s.createTarget("dt Date, tag String", "MergeTree ORDER BY tag")
			s.insertRow("'2027-01-01', 'old'", "9")
			s.write("tags/d=2027-01-01/0", "Parquet", tags("a=1"))
			if keepsTheDay {
				s.imports(allParquet, "--replace", "--column", "dt="+expression)
				s.requireTags("2027-01-01 a [1]")
			} else {
				s.refuses(allParquet, "--replace", "--column", "dt="+expression).naming("folder `d`")
				s.requireTags("2027-01-01 old [9]")
			}
		})
	}

	s.run("folders that a number cannot keep apart", func(s server) {
		s.createTarget("dt UInt8, tag String", daily)
		for _, folder := range []string{"7", "007", "8"} {
			s.write("tags/dt="+folder+"/0", "Parquet", tags("a="+strings.TrimLeft(folder, "0")))
		}
		s.refuses(allParquet).naming("dt=007 and dt=7")
		s.requireTags("8 a [8]")
	})

	s.run("a mistyped condition clears nothing", func(s server) {
		s.createTags(daily)
		s.insertRow("'1', 'z'", "9")
		s.write("tags/dt=1/0", "Parquet", tags("a=1"))
		s.refuses(allParquet, "--replace", "--where", "tag = 'z'").naming("matches no row")
		s.requireTags("1 z [9]")
	})
}

func TestAppendOfHoursThatLookAlike(t *testing.T) {
	s := start(t)
	s.createTarget("dt String, tag String, visits SimpleAggregateFunction(sum, UInt64)", daily)
	for _, hour := range []string{"1", "2", "3"} {
		s.write("tags/dt=1/hour="+hour+"/0", "Parquet", rowWith("'a' AS tag, 1 AS visits", "5"))
		s.imports("file('tags/dt=1/hour="+hour+"/*', Parquet)", "--append")
		s.merge()
	}
	s.imports("file('tags/*/*/*', Parquet)", "--append")
	s.merge()
	s.requireRows("tag visits", "a 3 [5]")
	s.succeeds(s.verifyArgs("file('tags/*/*/*', Parquet)")...)
}

func TestReplaceKeepsRowsThatArriveMeanwhile(t *testing.T) {
	s := start(t)
	s.createTags("MergeTree ORDER BY tag")
	s.insertRow("arrayJoin(['1', '2']), 'old'", "9")
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	// The mark is set after the other rows are copied, and before the partition is replaced.
	insert := sync.OnceFunc(func() { s.insertRow("'3', 'late'", "7") })
	s.through(s.Tap(t, func(sent []byte) bool {
		if bytes.Contains(sent, []byte("MODIFY COMMENT")) {
			insert()
		}
		return true
	})).refuses(allParquet, "--replace").naming("written to")
	s.requireTags("1 old [9]", "2 old [9]", "3 late [7]")
	s.imports(allParquet, "--replace")
	s.requireTags("1 a [1]", "2 old [9]", "3 late [7]")
}

func TestPublishingThatLosesRowsIsNoticed(t *testing.T) {
	s := start(t)
	s.createTags(daily)
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	staging := regexp.MustCompile("`cdp`.`_chroaring_staging_\\w+`").FindString(s.imports(allParquet, "--dry-run"))
	s.through(s.Tap(t, func(sent []byte) bool {
		if bytes.Contains(sent, []byte("MOVE PARTITION")) {
			s.exec("TRUNCATE TABLE " + staging)
		}
		return true
	})).refuses(allParquet).naming("after publishing")
}

// A server that dies inside REPLACE PARTITION can come back with old and new
// parts. No kill can be timed for that, so the test builds what it would leave.
func TestReplaceCutShortByACrash(t *testing.T) {
	s := start(t)
	for name, arrived := range map[string]int{"none arrived": 0, "half arrived": 1, "all arrived": 2} {
		s.run(name, func(s server) {
			s.createTags("MergeTree ORDER BY tag SETTINGS max_bytes_to_merge_at_max_space_in_pool = 1")
			s.insertRow("arrayJoin(['1', '2']), 'old'", "9")
			s.write("tags/dt=1/0", "Parquet", tags("a=1"))
			staging := regexp.MustCompile("`cdp`.`_chroaring_staging_\\w+`").FindString(s.imports(allParquet, "--dry-run", "--replace"))
			s.exec("CREATE TABLE "+staging+" AS cdp.tags", "ALTER TABLE "+staging+" MODIFY COMMENT 'moving after block 1 1 all'")
			for i, row := range []string{"'2', 'old', " + stateOf("9"), "'1', 'a', " + stateOf("1")} {
				if s.exec("INSERT INTO " + staging + " SELECT " + row); i+1 == arrived {
					s.exec("ALTER TABLE cdp.tags ATTACH PARTITION tuple() FROM " + staging)
				}
			}
			require.Contains(s.t, s.imports(allParquet, "--replace"), "Imported and verified")
			s.requireTags("1 a [1]", "2 old [9]")
		})
	}
}
