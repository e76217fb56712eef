package cluster

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

const strictAccess = `<access_control_improvements><select_from_system_db_requires_grant>true</select_from_system_db_requires_grant>
	<table_engines_require_grant>true</table_engines_require_grant><on_cluster_queries_require_cluster_grant>true</on_cluster_queries_require_cluster_grant></access_control_improvements>`

// documented returns the grants that a page gives a user, for any database.
func documented(t *testing.T, page, user string) (grants []string) {
	for _, match := range regexp.MustCompile(`(?m)^GRANT (.*) TO `+user+`;`).FindAllStringSubmatch(harness.Page(t, page), -1) {
		grants = append(grants, strings.ReplaceAll(match[1], "cdp.*", "db*.*"))
	}
	require.NotEmpty(t, grants)
	return grants
}

func (s site) as(user string) site {
	s.dsn = strings.Replace(s.node.DSN, "//", "//"+user+"@", 1)
	return s
}

// The users are on the first node alone, so the command can reach the others only through it.
func TestAccess(t *testing.T) {
	s := start(t, harness.ClusterOptions{Options: harness.Options{Config: strictAccess}})
	more := documented(t, "clusters.md", "importer")
	require.NoError(t, s.Shards[0][0].SetAccounts(
		harness.Account{Name: "importer", Grants: append(documented(t, "import.md", "importer"), more...)},
		harness.Account{Name: "verifier", Grants: append(documented(t, "import.md", "verifier"), more[:2]...)},
		harness.Account{Name: "odd", Settings: "compatibility=23.8 limit=1 skip_unavailable_shards=1 distributed_ddl_task_timeout=0 alter_sync=0 insert_quorum=3 insert_shard_id=1 " +
			"prefer_localhost_replica=0 distributed_group_by_no_merge=1 load_balancing=round_robin distributed_ddl_output_mode=never_throw"},
	))
	load := func(s site, user string, flags ...string) {
		s.write(day1, "0=1", "2=2")
		s.write(day2, "0=3", "1=3")
		s.as(user).imports(append(flags, "--append")...)
		s.write(day1, "0=4")
		s.as("verifier").verifyFails("DIFFERENT")
		s.as(user).imports("--replace")
		s.as("verifier").verifies()
		s.as(user).verifies()
		s.as(user).imports("--from", "DB.tags", "--to", "DB.copy", "--create")
		require.Equal(s.t, "1 0 [4] 1, 2 0 [3] 1, 2 1 [3] 1", s.on(1, 2).rows("tags"))
	}
	for _, user := range []string{"importer", "odd"} {
		s.run(user+", Distributed", func(s site) {
			s.everywhere("CREATE DATABASE DB")
			load(s, user, "--create", "--cluster", harness.Sharded, "--column", "dt=toDate(dt)", "--partition-by", "toYYYYMM(dt)")
		})
		s.run(user+", replicated", func(s site) {
			s.replicate()
			load(s, user)
		})
	}

	s.run("the profile of the cluster's own user", func(s site) {
		s.distribute(replicated, harness.Sharded, "tag")
		s.write(day1, "0=1", "1=2")
		s.imports()
		s.on(2, 1).exec("DELETE FROM DB.local WHERE tag = 1")
		other := s.Shards[1][0]
		users, err := os.ReadFile(filepath.Join(other.Dir, "users.xml"))
		require.NoError(s.t, err)
		setProfile := func(elements string) site {
			changed := strings.Replace(string(users), "<profiles><default/>", "<profiles><default>"+elements+"</default>", 1)
			require.NoError(s.t, os.WriteFile(filepath.Join(other.Dir, "users.xml"), []byte(changed), 0o644))
			other.Exec(s.t, "SYSTEM RELOAD CONFIG")
			require.NoError(s.t, s.node.Restart()) // its open connections have the old profile
			s.waitFor("(SELECT NOT max(is_readonly) FROM system.replicas)")
			return s.on(1, 1)
		}
		// With this, the deleted row would seem to be there still.
		const showsDeletedRows = "<apply_deleted_mask>0</apply_deleted_mask>"
		require.Contains(s.t, setProfile(showsDeletedRows).imports(), "already on shard 1")
		s.requireShards("1 0 [1] 1")
		require.Equal(s.t, "1 1 [2] 1", s.on(2, 2).rows("local"))
		setProfile(showsDeletedRows + "<constraints><apply_deleted_mask><readonly/></apply_deleted_mask></constraints>").importFails("the cluster's user has apply_deleted_mask = '0'")
	})
}
