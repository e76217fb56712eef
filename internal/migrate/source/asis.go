package source

import (
	"context"
	"fmt"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// These read files too, but not in a way that we can list or narrow.
var readsFiles = lazy.Regexp(`^(file|s3|gcs|oss|cosn|hdfs|url|azureBlobStorage)(Cluster)?$`)

// openAsItIs opens a table, or a table function other than a set of files.
func (s *Source) openAsItIs(ctx context.Context) (err error) {
	from := s.options.From
	sql := from.SQL()
	if from.Function == "" {
		if s.Table, err = s.session.LookUpSource(ctx, from.Table); err != nil {
			return err
		}
	}
	if err := s.refuseHiddenDeletes(ctx); err != nil {
		return err
	}
	if len(chsql.Calls(sql, readsFiles())) > 0 || s.Table != nil && readsFilesEngine().MatchString(s.Table.Engine) {
		s.session.Prefer(clickhouse.Settings{"input_format_parquet_case_insensitive_column_matching": "1", "input_format_orc_case_insensitive_column_matching": "1"})
		if err := s.session.Require(clickhouse.FileSettings); err != nil {
			return err
		}
	}
	columns, err := s.session.Describe(ctx, sql)
	if err != nil {
		return err
	}
	if readsFiles().MatchString(from.Function) {
		if err := s.refuseFolders(ctx, sql); err != nil {
			return err
		}
	}
	// Rows that are replaced or cancelled, but not yet merged away, are no longer data.
	if s.Table != nil && dropsRows().MatchString(s.Table.Engine) {
		sql += " FINAL"
		if err := s.session.Require(clickhouse.FinalWithinPartitions); err != nil {
			return err
		}
	}
	if sql += clickhouse.EveryShard; s.Table != nil && s.Table.Cluster != "" {
		sql += s.session.ForOtherNodes()
	}
	layout := new(Layout)
	selected := []string{"'' AS __file"}
	for i, c := range columns {
		if c.DefaultKind != "EPHEMERAL" {
			selected = append(selected, chsql.Name(c.Name)+" AS "+rawName(i))
			layout.names, layout.values = append(layout.names, c.Name), append(layout.values, Value{SQL: rawName(i), Type: c.Type, Rules: exact.Rules{Zone: s.options.Zone}})
		}
	}
	layout.read = func([]string) string {
		return "(SELECT " + chsql.Commas(selected) + " FROM " + sql + ")"
	}
	folder := &Folder{Number: 1}
	folder.Files = []*File{{Folder: folder, layout: layout}}
	s.layouts, s.Folders, s.RowCondition = []*Layout{layout}, []*Folder{folder}, chsql.Enclose(s.options.Where)
	return nil
}

var (
	readsFilesEngine = lazy.Regexp(`^(File|S3|HDFS|URL|AzureBlobStorage|COSN|OSS)$`)
	dropsRows        = lazy.Regexp(`(Replacing|Collapsing|Graphite)MergeTree$`)
)

// refuseFolders stops where the paths of files that we cannot list carry meaning.
func (s *Source) refuseFolders(ctx context.Context, sql string) error {
	paths, err := s.session.Column(ctx, "SELECT toString(_path) FROM "+sql+" LIMIT 1")
	if err != nil || len(paths) == 0 {
		return err
	}
	if len(hive.Folders(paths[0])) > 0 {
		return fmt.Errorf("%q is in a partition folder, whose value would be lost; give file, s3 or hdfs its path as a string, or pick the columns with view(SELECT ...)", paths[0])
	}
	return refuseTableFormats([]clickhouse.File{{Path: paths[0]}})
}
