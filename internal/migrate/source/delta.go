package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/lazy"
)

var deltaFunction = lazy.Regexp(`(?i)^deltaLake`)

// The first version that our tests show to obey Delta's deletion vectors. 25.8 returns the deleted rows.
const obeysDeletionVectors = "26.7"

// refuseHiddenDeletes stops where the server would return rows that a Delta table has deleted.
func (s *Source) refuseHiddenDeletes(ctx context.Context) error {
	calls := chsql.Calls(s.options.From.Text(), deltaFunction())
	if len(calls) == 0 && (s.Table == nil || !deltaFunction().MatchString(s.Table.Engine)) {
		return nil
	}
	versions, err := s.session.Column(ctx, "SELECT version()")
	if err != nil {
		return err
	}
	if server, err := version.NewVersion(versions[0]); err == nil && !server.LessThan(version.Must(version.NewVersion(obeysDeletionVectors))) {
		return nil
	}
	vectors := len(calls) == 0
	for _, call := range calls {
		found, err := s.mayHaveDeletionVectors(ctx, call)
		if err != nil {
			return err
		}
		vectors = vectors || found
	}
	if vectors {
		return fmt.Errorf("the Delta table has deletion vectors, or we cannot read its log to rule them out, and ClickHouse %s would return the deleted rows. "+
			"Use ClickHouse %s or later, or copy the table into a plain one with Spark", versions[0], obeysDeletionVectors)
	}
	return nil
}

// mayHaveDeletionVectors reads the table's own folder, with the same credentials.
func (s *Source) mayHaveDeletionVectors(ctx context.Context, call chsql.Call) (bool, error) {
	call.Name = map[string]string{"deltalakelocal": "file", "deltalake": "s3", "deltalakes3": "s3", "deltalakecluster": "s3Cluster"}[strings.ToLower(call.Name)]
	plain, err := chsql.ParseEndpoint(call.String(), s.session.Secrets())
	if err != nil || plain.Files == nil {
		return true, nil //nolint:nilerr // a call that we cannot take apart may have them
	}
	s.session.Prefer(map[string]string{"use_hive_partitioning": "0"})
	set, folder := plain.Files, strings.TrimSuffix(plain.Files.Location, "/")
	logged, logErr := s.session.Column(ctx, fmt.Sprintf(`SELECT countIf(position(line, '"deletionVector":{') > 0) FROM %s`, set.At(folder+"/_delta_log/*.json", "LineAsString", "")))
	// Old entries leave the log, but their vectors' files stay while they count.
	files, listErr := s.session.List(ctx, set, folder+"/**")
	if err := errors.Join(logErr, listErr); err != nil {
		return false, err
	}
	return logged[0] != "0" || slices.ContainsFunc(pathsOf(files), func(path string) bool { return strings.Contains(path, "/deletion_vector_") }), nil
}
