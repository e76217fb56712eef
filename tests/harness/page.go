package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// ClusterChapter starts the last part of the guide, which needs a cluster.
const ClusterChapter = "\n## On a cluster\n"

var (
	codeBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	// A statement, then the comment lines that give its rows.
	statement = regexp.MustCompile(`(?s)(.*?);\n((?:-- [^\n]*\n)*)`)
	comment   = regexp.MustCompile(`(?m)^--.*$`)
)

// Page returns the text of a file in docs.
func Page(t testing.TB, name string) string {
	text, err := os.ReadFile(filepath.Join(Root(), "docs", name))
	require.NoError(t, err)
	return string(text)
}

// Follower does what a page of the manual says.
type Follower struct {
	Server *Server
	Hive   *Shell // for blocks that start with "-- In Hive"
	// AfterCommand, if there is one, gets each shell block and what it printed.
	AfterCommand func(script, output string)
}

// Follow runs the blocks in some text, and returns how many of the results that they show it has checked.
func (f Follower) Follow(t testing.TB, text string) (checked int) {
	for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
		if block[1] == "sh" {
			f.runCommand(t, block[2])
			continue
		}
		for _, match := range statement.FindAllStringSubmatch(block[2], -1) {
			sql := strings.TrimSpace(comment.ReplaceAllString(match[1], ""))
			require.Equal(t, strings.TrimSpace(strings.ReplaceAll(match[2], "-- ", "")), f.runSQL(t, sql, strings.HasPrefix(block[2], "-- In Hive")), sql)
			if match[2] != "" {
				checked++
			}
		}
	}
	return checked
}

func (f Follower) runSQL(t testing.TB, sql string, inHive bool) string {
	if inHive {
		return f.Hive.Text(t, sql)
	} else if strings.HasPrefix(sql, "SELECT") { // as a client would print it
		sql = "SELECT replaceAll(formatRowNoNewline('TSVRaw', *), '\t', ' ') FROM (" + sql + ")"
	}
	return f.Server.Text(t, sql)
}

func (f Follower) runCommand(t testing.TB, script string) {
	binary, err := Binary()
	require.NoError(t, err)
	command := exec.Command("sh", "-ec", script)
	command.Env = append(os.Environ(), "CHROARING_DSN="+f.Server.DSN, "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	output, err := Output(command)
	require.NoError(t, err)
	if f.AfterCommand != nil {
		f.AfterCommand(script, string(output))
	}
}
