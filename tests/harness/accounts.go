package harness

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
)

// Account is a user without a password, with a profile of its own.
type Account struct {
	Name        string
	Settings    string   // NAME=VALUE, separated by spaces
	Constraints string   // elements for the profile's <constraints>
	Grants      []string // such as "SELECT ON *.*"; none means all
	Database    string   // the user's default
}

// SetAccounts restarts the server with these users beside the usual ones. The
// embedded engine has no CREATE USER, and reads users.xml only once.
func (s *Server) SetAccounts(accounts ...Account) error {
	var profiles, users string
	for _, account := range accounts {
		profiles += fmt.Sprintf("<%s>%s</%[1]s>", account.Name, account.profile())
		users += element(account.Name, account.user())
	}
	config := strings.NewReplacer("</profiles>", profiles+"</profiles>", "</users>", users+"</users>").Replace(usersConfig)
	if err := os.WriteFile(filepath.Join(s.Dir, "users.xml"), []byte(config), 0o644); err != nil {
		return err
	}
	return s.Restart()
}

func (a Account) profile() (xml string) {
	for setting := range strings.FieldsSeq(a.Settings) {
		name, value, _ := strings.Cut(setting, "=")
		xml += element(name, html.EscapeString(value))
	}
	return xml + element("constraints", a.Constraints)
}

func (a Account) user() string {
	var grants string
	for _, grant := range a.Grants {
		grants += element("query", "GRANT "+grant)
	}
	return "<password/><quota>default</quota>" + element("profile", a.Name) + element("default_database", a.Database) + element("grants", grants)
}

// element is empty if it has no content, since an empty <grants> grants nothing.
func element(name, content string) string {
	if content == "" {
		return ""
	}
	return fmt.Sprintf("<%s>%s</%[1]s>", name, content)
}
