package migrate

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/tests/harness"
)

// As a packaged server has it.
const strictAccess = `<access_control_improvements><select_from_system_db_requires_grant>true</select_from_system_db_requires_grant>
	<table_engines_require_grant>true</table_engines_require_grant></access_control_improvements>`

// documentedAccount has just the grants that the manual gives a user.
func documentedAccount(t *testing.T, user string) harness.Account {
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "import.md"))
	require.NoError(t, err)
	account := harness.Account{Name: user}
	for _, match := range regexp.MustCompile(`(?m)^GRANT (.*) TO `+user+`;`).FindAllStringSubmatch(string(page), -1) {
		account.Grants = append(account.Grants, match[1])
	}
	require.NotEmpty(t, account.Grants)
	return account
}

func TestDocumentedGrantsSuffice(t *testing.T) {
	s := startWith(t, harness.Options{Config: strictAccess})
	require.NoError(t, s.SetAccounts(documentedAccount(t, "importer"), documentedAccount(t, "verifier")))
	importer, verifier := s.as("importer"), s.as("verifier")
	s.write("tags/dt=2027-01-01/0", "Parquet", tags("a=1", "b=bad"))
	s.write("tags/dt=2027-01-02/0", "ORC", tags("a=2"))
	const from = "file('tags/*/*')"
	for range 2 {
		importer.imports(from, "--create", "--partition-by", "left(dt, 7)", "--rejects", "cdp.bad")
	}
	s.write("tags/dt=2027-01-02/0", "ORC", tags("a=3"))
	verifier.fails("1 partition different", append(verifier.verifyArgs(from), "--max-rejects", "1")...)
	importer.imports(from, "--replace", "--where", "dt = '2027-01-02'")
	verifier.succeeds(append(verifier.verifyArgs(from), "--max-rejects", "1")...)

	s.writeFile("late/dt=2027-01-02/0", []byte("c\x01\\N\n"))
	importer.imports("file('late/*/*', HiveText, 'tag String, users String')", "--append")
	s.requireTags("2027-01-01 a [1]", "2027-01-02 a [3]", "2027-01-02 c []")
	importer.imports(from, "--replace", "--where", "dt = '2027-01-02'")
	s.requireTags("2027-01-01 a [1]", "2027-01-02 a [3]")
	verifier.refuses(from, "--replace").naming("privileges")
}

func TestRowPolicyOnTheTargetIsRefused(t *testing.T) {
	// Only the whole server stores access entities.
	s := startWith(t, harness.Options{Engine: "25.8", Config: "<access_control_path>../access</access_control_path>"})
	s.createTags("MergeTree ORDER BY tag")
	s.insertRow("'2', 'hidden'", "9")
	s.insertRow("'1', 'a'", "8")
	s.write("tags/dt=1/0", "Parquet", tags("a=1"))
	s.exec("CREATE ROW POLICY shown ON cdp.tags USING tag != 'hidden' TO ALL")
	s.refuses(allParquet, "--replace").naming("row policy")
	s.exec("DROP ROW POLICY shown ON cdp.tags")
	s.requireTags("1 a [8]", "2 hidden [9]")
}
