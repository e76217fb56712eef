package clickhouse

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/list"
)

// Session runs one command's queries, with its secrets, and with settings under
// which the user's profile cannot change a result.
type Session struct {
	// IDPrefix starts the ID of each query.
	IDPrefix string
	// Script, in a dry run, takes the statements that would change something.
	Script io.Writer

	client   *Client
	secrets  *chsql.Secrets
	profile  profile
	chosen   Settings // by the user
	settings Settings
	database string
}

// Open starts a session. The chosen settings override all others.
func Open(ctx context.Context, client *Client, secrets *chsql.Secrets, chosen Settings) (*Session, error) {
	client.Hide(secrets.Fragments...)
	s := &Session{IDPrefix: "chroaring-", client: client, secrets: secrets, chosen: chosen, settings: Settings{}}
	var err error
	if s.profile, s.database, err = readProfile(ctx, client, chosen); err != nil {
		return nil, err
	}
	for name := range chosen {
		if _, known := s.profile[name]; !known {
			return nil, fmt.Errorf("--setting: the server has no setting %s", name)
		}
	}
	maps.Copy(s.settings, beforeReading)
	maps.Copy(s.settings, chosen)
	s.Prefer(Settings{
		"format_binary_max_string_size": "0", // for blobs over 1 GiB
		"print_pretty_type_names":       "0",
		"max_query_size":                "1000000000", "max_ast_elements": "100000000", "max_expanded_ast_elements": "100000000",
	})
	return s, s.Require(s.profile.resets())
}

// At opens a session on another server, with the same settings, over the profile that the user has there.
func (s *Session) At(ctx context.Context, address string) (*Session, error) {
	client, err := s.client.at(ctx, address)
	if err != nil {
		return nil, err
	}
	peer, err := Open(ctx, client, s.secrets, s.chosen)
	if err == nil {
		peer.Prefer(s.settings)
	}
	return peer, err
}

// Knows is true if the server has a setting.
func (s *Session) Knows(name string) bool {
	_, exists := s.profile[name]
	return exists
}

// Value returns the value that the session's queries have for a setting.
func (s *Session) Value(name string) string { return cmp.Or(s.settings[name], s.profile[name].value) }

// ForOtherNodes returns more for the SETTINGS of a query that other nodes run.
// They would apply the profile's compatibility over all that we have undone.
func (s *Session) ForOtherNodes() string {
	if s.Value("compatibility") == s.chosen["compatibility"] {
		return ""
	}
	return ", compatibility = ''"
}

// Require applies settings that results depend on, where the server has them.
// It fails, naming the setting, if the user may not change one.
func (s *Session) Require(settings Settings) error {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		known, exists := s.profile[name]
		if _, overridden := s.chosen[name]; overridden || !exists {
			continue
		}
		if known.nearest(settings[name]) != settings[name] {
			return fmt.Errorf("results can be trusted only with %[1]s = %[2]s, but this user's profile has %[3]s and does not allow that change. "+
				"Lift the constraint (for a read-only user, set readonly = 2), or accept the risk with --setting %[1]s=%[3]s", name, chsql.Quote(settings[name]), known.value)
		}
		s.settings[name] = settings[name]
	}
	return nil
}

// Prefer applies settings that only help, as far as the user may change them.
func (s *Session) Prefer(settings Settings) {
	for name, value := range settings {
		if _, overridden := s.chosen[name]; !overridden {
			if known, exists := s.profile[name]; exists && !known.locked {
				s.settings[name] = known.nearest(value)
			}
		}
	}
}

// Chosen returns the value that the user gave a setting, or "".
func (s *Session) Chosen(name string) string { return s.chosen[name] }

// Secrets returns the credentials that the session's queries may refer to.
func (s *Session) Secrets() *chsql.Secrets { return s.secrets }

// Qualify fills in the connection's database.
func (s *Session) Qualify(t chsql.TableName) chsql.TableName {
	return chsql.TableName{Database: cmp.Or(t.Database, s.database), Table: t.Table}
}

// SetStatement returns the session's settings as a statement for a script.
func (s *Session) SetStatement() string {
	return "SET " + strings.Join(list.Map(s.settings.forQuery(), func(setting ch.Setting) string {
		return setting.Key + " = " + chsql.Quote(setting.Value)
	}), ",\n    ")
}

func (s *Session) query(sql string) ch.Query {
	query := withSecrets(ch.Query{Body: sql, QueryID: s.IDPrefix + rand.Text(), Settings: s.settings.forQuery()}, s.secrets.Literals)
	// Other nodes of a cluster get the secrets as text, and errors can quote them.
	if len(query.Parameters)+len(query.ExternalData) > 0 && !s.profile["log_queries"].locked && s.chosen["log_queries"] == "" {
		query.Settings = append(query.Settings, ch.Setting{Key: "log_queries", Value: "0"})
	}
	return query
}

// Rows runs a query that changes nothing. Its columns must be strings or numbers.
func (s *Session) Rows(ctx context.Context, sql string) ([][]string, error) {
	return s.client.Collect(ctx, s.query(sql))
}

// Column is Rows for the first column.
func (s *Session) Column(ctx context.Context, sql string) ([]string, error) {
	rows, err := s.Rows(ctx, sql)
	return list.Map(rows, func(row []string) string { return row[0] }), err
}

// Watch is Rows that reports how many more rows the server has read.
func (s *Session) Watch(ctx context.Context, sql string, onRead func(rows uint64)) ([][]string, error) {
	query := s.query(sql)
	query.OnProgress = func(_ context.Context, progress proto.Progress) error {
		onRead(progress.Rows)
		return nil
	}
	return s.client.Collect(ctx, query)
}

// Change runs statements, or in a dry run prints them.
func (s *Session) Change(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		if err := s.ChangeWatched(ctx, sql, func(uint64) {}); err != nil {
			return err
		}
	}
	return nil
}

// ChangeWatched is Change that reports how many more rows the server has read.
func (s *Session) ChangeWatched(ctx context.Context, sql string, onRead func(rows uint64)) (err error) {
	if s.Script != nil {
		_, err = fmt.Fprintf(s.Script, "%s;\n", sql)
	} else {
		_, err = s.Watch(ctx, sql, onRead)
	}
	return err
}

// Endless is a query that does nothing until it is stopped.
const Endless = "SELECT sleepEachRow(0.02) AS slept FROM numbers()"

// Hold runs an endless query with a fixed ID until ctx ends. It calls started
// once the server runs it, which it refuses while another query has the ID.
func (s *Session) Hold(ctx context.Context, id, endless string, started func()) error {
	query := s.query(endless)
	unlimited := Settings{"max_block_size": "1", "max_execution_time": "0", "max_estimated_execution_time": "0", "min_execution_speed": "0",
		"min_execution_speed_bytes": "0", "max_result_rows": "0", "max_result_bytes": "0", "max_rows_to_read": "0", "max_bytes_to_read": "0"}
	maps.DeleteFunc(unlimited, func(name, value string) bool { return s.profile[name].nearest(value) != value })
	query.QueryID, query.Settings, query.Result = id, append(query.Settings, unlimited.forQuery()...), new(proto.Results).Auto()
	query.OnResult = func(context.Context, proto.Block) error {
		started()
		return nil
	}
	return s.client.Do(ctx, query)
}
