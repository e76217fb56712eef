package migrate

import (
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

const (
	// Each of 600 numbers is a tag of its own, in one of 30 days.
	numberedRows = "SELECT toString(number % 30) AS dt, toString(number) AS tag, bitmapToRoaring(bitmapBuild([number, number + 1000]), 'legacy64') AS users FROM numbers(600)"
	countIntact  = "SELECT count(), uniqExactIf(tag, arraySort(bitmapToArray(users)) = [toUInt64(tag), toUInt64(tag) + 1000] AND dt = toString(toUInt64(tag) % 30)) FROM cdp.tags"
)

func startWithAccounts(t *testing.T, accounts ...harness.Account) server {
	s := start(t)
	require.NoError(t, s.SetAccounts(accounts...))
	s.exec("CREATE DATABASE IF NOT EXISTS cdp")
	return s
}

func TestProfilesDoNotChangeTheResult(t *testing.T) {
	accounts := []harness.Account{
		{Name: "limit", Settings: "limit=41"},
		{Name: "offset", Settings: "offset=1"},
		{Name: "empty_aggregation", Settings: "empty_result_for_aggregation_by_empty_set=1"},
		{Name: "primary_key", Settings: "force_primary_key=1 force_index_by_date=1"},
		{Name: "extremes", Settings: "extremes=1"},
		{Name: "nullable", Settings: "data_type_default_nullable=1 cast_keep_nullable=1"},
		{Name: "null_for_empty", Settings: "aggregate_functions_null_for_empty=1"},
		{Name: "query_cache", Settings: "use_query_cache=1"},
		{Name: "stale_cache", Settings: "use_query_cache=1 query_cache_nondeterministic_function_handling=save query_cache_system_table_handling=save"},
		{Name: "compatible", Settings: "compatibility=23.8"},
		{Name: "drop_limit", Settings: "max_partition_size_to_drop=1 max_table_size_to_drop=1"},
		{Name: "move_limit", Settings: "max_parts_to_move=1"},
		{Name: "capped_threads", Constraints: "<max_insert_threads><max>2</max></max_insert_threads><max_threads><max>2</max></max_threads>"},
		{Name: "one_thread", Settings: "max_insert_threads=1", Constraints: "<max_insert_threads><max>1</max></max_insert_threads>"},
		{Name: "filtered", Settings: "additional_result_filter=0 final=1"},
		{Name: "meanings", Settings: "prefer_column_name_to_alias=1 join_use_nulls=1 transform_null_in=1 enable_analyzer=0"},
	}
	s := startWithAccounts(t, accounts...)
	for _, account := range accounts {
		s.run(account.Name, func(s server) {
			user := s.as(account.Name)
			user.succeeds("check", "--dsn", user.DSN)
			s.write("tags/region=east/0", "Parquet", numberedRows)
			began := time.Now()
			user.imports(allParquet, "--create")
			require.Less(s.t, time.Since(began), patience/2, "a query waited for a row that the profile hides")
			require.Equal(s.t, "600 600", s.text(countIntact))

			// The swap drops rows, and has a row of another region to keep.
			s.createTarget("region String, dt String, tag String", "AggregatingMergeTree ORDER BY (region, dt, tag)")
			s.insertRow("arrayJoin(['east', 'west']), '0', '7777'", "9")
			user.refuses(allParquet).naming("holds other rows")
			user.imports(allParquet, "--replace")
			require.Equal(s.t, "601 600", s.text(countIntact))

			east := user.verifyArgs("file('tags/region=east/*', Parquet)")
			user.succeeds(east...)
			s.insertRow("'east', '29', '599'", "9")
			require.Equal(s.t, []string{"different"}, user.reports(1, east...).actions())
		})
	}
}

func TestLimitsFailLoudly(t *testing.T) {
	accounts := []harness.Account{
		{Name: "groups", Settings: "max_rows_to_group_by=20 group_by_overflow_mode=any max_threads=1"},
		{Name: "reads", Settings: "max_rows_to_read=100 read_overflow_mode=break max_block_size=8"},
		{Name: "results", Settings: "max_result_rows=10 result_overflow_mode=break max_block_size=8"},
		{Name: "sets", Settings: "max_rows_in_set=10 set_overflow_mode=break max_rows_in_distinct=10 distinct_overflow_mode=break"},
	}
	s := startWithAccounts(t, accounts...)
	for _, account := range accounts {
		s.run(account.Name, func(s server) {
			for day := range 30 {
				s.write(fmt.Sprintf("tags/dt=%d/0", day), "Parquet", fmt.Sprintf("SELECT tag, users FROM (%s) WHERE dt = '%d'", numberedRows, day))
			}
			s.createTags(daily)
			result := s.finishes(s.as(account.Name).importArgs(allParquet)...)
			if result.Code == 0 {
				require.Equal(s.t, "600 600", s.text(countIntact))
				return
			}
			require.Equal(s.t, 1, result.Code, result.Stderr)
			require.Regexp(s.t, "(?i)limit.*exceeded", result.Stderr)
			require.Empty(s.t, s.text("SELECT dt FROM cdp.tags GROUP BY dt HAVING count() != 20"))
		})
	}
}

func TestSettingsThatCannotBeUndone(t *testing.T) {
	s := startWithAccounts(t,
		harness.Account{Name: "fixed", Settings: "limit=41", Constraints: "<limit><const/></limit>"},
		harness.Account{Name: "any_group", Settings: "max_rows_to_group_by=20 group_by_overflow_mode=any", Constraints: "<group_by_overflow_mode><const/></group_by_overflow_mode>"},
	)
	s.write("tags/0", "Parquet", numberedRows)
	s.createTags(daily)
	for user, setting := range map[string]string{"fixed": `\blimit\b`, "any_group": "group_by_overflow_mode"} {
		s.as(user).refuses("file('tags/*', Parquet)").naming(setting)
		require.Regexp(t, setting, s.reports(1, s.as(user).verifyArgs("file('tags/*', Parquet)")...).Error)
		s.requireTags()
	}
}

func TestSettingFlag(t *testing.T) {
	s := startWithAccounts(t, harness.Account{Name: "limited", Settings: "max_rows_to_read=100"})
	s.run("lifts a limit of the profile", func(s server) {
		s.exec("CREATE TABLE cdp.raw ENGINE = MergeTree ORDER BY tag AS " + numberedRows)
		s.createTags(daily)
		s.as("limited").refuses("cdp.raw").naming("max_rows_to_read")
		s.requireTags()
		s.as("limited").imports("cdp.raw", "--setting", "max_rows_to_read=0")
		require.Equal(s.t, "600 600", s.text(countIntact))
	})

	s.run("reaches the source's query", func(s server) {
		s.createTags(daily)
		from := "view(" + rowWith("toString(getSetting('max_block_size')) AS dt, getSetting('log_comment') AS tag", "1") + ")"
		flags := []string{"--setting", "max_block_size=777", "--setting", "log_comment=a=b,c"}
		s.imports(from, flags...)
		s.requireTags("777 a=b,c [1]")
		s.succeeds(s.verifyArgs(from, flags...)...)
	})

	s.run("mistakes", func(s server) {
		s.write("tags/dt=1/0", "Parquet", tags("a=1"))
		s.createTags(daily)
		s.refuses(allParquet, "--setting", "max_treads=1").naming("max_treads")
		s.requireUsageError("--setting", s.importArgs(allParquet, "--setting", "max_threads")...)
		s.requireTags()
	})

	s.run("over 1,000 staged parts", func(s server) {
		s.exec("CREATE TABLE cdp.raw ENGINE = MergeTree ORDER BY tag SETTINGS index_granularity = 1 AS SELECT '1' AS dt, toString(number) AS tag, " + blob("1") + " AS users FROM numbers(1010)")
		s.createTags(daily)
		s.imports("cdp.raw", "--setting", "max_block_size=1", "--setting", "min_insert_block_size_rows=1", "--setting", "min_insert_block_size_bytes=1")
		require.Equal(s.t, "1010 1010", s.text("SELECT count(), uniqExact(tag) FROM cdp.tags"))
	})
}

func TestServerThatLimitsDrops(t *testing.T) {
	s := startWith(t, harness.Options{Config: "<max_partition_size_to_drop>1</max_partition_size_to_drop><max_table_size_to_drop>1</max_table_size_to_drop>"})
	s.createTags(daily)
	for _, member := range []string{"1", "2"} {
		s.write("tags/dt=1/0", "Parquet", tags("a="+member))
		s.imports(allParquet, "--replace")
		s.requireTags("1 a [" + member + "]")
	}
}

// ClickHouse loses one of the 16 slots of a function's pool when a query runs out
// of memory just as it starts a worker. No test can time that, so this one takes
// each query that fails for a lost slot.
func TestMemoryLimitDoesNotUseUpThePool(t *testing.T) {
	const poolSize, folders = 16, 24
	s := startWithAccounts(t, harness.Account{Name: "limited", Settings: "max_memory_usage=20000000"})
	s.write("large", "Parquet", rowWith("toString(arrayJoin(range(30))) AS tag, repeat('z', 1000000) AS note", "1"))
	large, err := os.ReadFile(s.File("large"))
	require.NoError(t, err)
	for day := range folders {
		s.writeFile(fmt.Sprintf("tags/dt=%d/0", day), large)
	}
	s.createTarget("dt String, tag String, note String", plainDaily)

	s.as("limited").refuses(allParquet).naming("memory")
	s.requireTags()
	failed, err := strconv.Atoi(s.text("SELECT value FROM system.events WHERE event = 'FailedQuery'"))
	require.NoError(t, err)
	require.Less(t, failed, poolSize)

	s.imports("file('tags/dt=0/*', Parquet)")
	require.Equal(t, "30", s.text("SELECT count() FROM cdp.tags"))
}
