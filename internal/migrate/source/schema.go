package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/lazy"
	"github.com/chroaring/chroaring/internal/list"
)

const (
	parquet = "Parquet"
	orc     = "ORC"
	// Enough to hide an object store's latency, and few for a busy server.
	concurrentProbes = 8
)

// schemas returns each file's schema. A file that has none gets its Fault.
func (p prober) schemas(ctx context.Context, files []*File, listed []string) (map[*File]schema, error) {
	named := p.set.Format
	schemas := map[*File]schema{}
	if named == "" || strings.EqualFold(named, parquet) {
		var err error
		if schemas, err = p.parquetSchemas(ctx, files); err != nil && !clickhouse.IsRefusal(err) {
			return nil, err
		}
	}
	rest := list.Filter(files, func(f *File) bool { _, known := schemas[f]; return !known })
	found := make([]schema, len(rest))
	probes, ctx := errgroup.WithContext(ctx)
	probes.SetLimit(concurrentProbes)
	for i, file := range rest {
		probes.Go(func() (err error) {
			if strings.ContainsAny(file.Path, "*?{}") && len(list.Filter(listed, hive.ParsePattern(chsql.PatternFor(file.Path)).Matches)) > 1 {
				file.Fault = fmt.Sprintf("%q cannot be told from another file, since a path cannot escape * ? { }; rename it", file.Path)
			} else if found[i], err = p.schemaOf(ctx, file); err != nil && !clickhouse.IsLost(err) && ctx.Err() == nil {
				file.Fault, err = fmt.Sprintf("%s cannot be read: %v", file.Path, err), nil
			}
			return err
		})
	}
	err := probes.Wait()
	for i, file := range rest {
		if file.Fault == "" {
			schemas[file] = found[i]
		}
	}
	return schemas, err
}

// parquetSchemas reads all footers in one query, and then describes one file of each kind.
func (p prober) parquetSchemas(ctx context.Context, files []*File) (map[*File]schema, error) {
	schemas, byPath, byKind := map[*File]schema{}, map[string]*File{}, map[string]schema{}
	for _, file := range files {
		byPath[file.Path] = file
	}
	call, these := p.set.ReadingHere(pathsOf(list.Map(files, func(f *File) clickhouse.File { return f.File })), "ParquetMetadata", "")
	// The footer's summary leaves out the length of fixed strings.
	rows, err := p.session.Rows(ctx, fmt.Sprintf(`SELECT CAST(%s, 'String') AS path, num_rows,
		toString(arrayMap(c -> (c.path, c.physical_type, c.logical_type, c.max_definition_level, c.max_repetition_level,
			if(c.physical_type = 'FIXED_LEN_BYTE_ARRAY' AND c.logical_type = 'None', path, '')), columns)),
		arrayStringConcat(arrayMap(c -> splitByChar('.', c.path)[1], arrayFilter(c -> startsWith(c.logical_type, 'Timestamp(isAdjustedToUTC=false'), columns)), '\n')
		FROM %s WHERE %s`, p.set.PathColumn(), call, these))
	for _, row := range rows {
		file, kind := byPath[row[0]], row[2]
		if _, known := byKind[kind]; !known {
			described, err := p.describe(ctx, file, parquet)
			if err != nil {
				return schemas, err
			}
			described.wallClock = strings.Split(row[3], "\n")
			byKind[kind] = described
		}
		schemas[file], file.rows, file.counted = byKind[kind], clickhouse.Number(row[1]), true
	}
	return schemas, err
}

var namesNoColumns = lazy.Regexp(`(?i)^(RowBinary|CustomSeparated)$`)

// schemaOf probes one file. Hive's files have no extension, and a table's partitions can differ in format.
func (p prober) schemaOf(ctx context.Context, file *File) (schema, error) {
	asParquet := func() (schema, error) {
		schemas, err := p.parquetSchemas(ctx, []*File{file})
		if err == nil && len(schemas) == 0 {
			err = errGone
		}
		return schemas[file], err
	}
	switch format := cmp.Or(p.set.Format, textFormatOf(file.Path)); {
	case strings.EqualFold(format, parquet):
		return asParquet()
	case textFormat().MatchString(format):
		return p.textSchemaOf(ctx, file, format)
	case format != "":
		return p.describe(ctx, file, format)
	}
	found, orcErr := p.describe(ctx, file, orc)
	if !clickhouse.IsRefusal(orcErr) {
		return found, orcErr
	}
	found, parquetErr := asParquet()
	if !clickhouse.IsRefusal(parquetErr) {
		return found, parquetErr
	}
	found, err := p.textSchemaOf(ctx, file, hiveText)
	for magic, cause := range map[string]error{"ORC": orcErr, "PAR1": parquetErr} {
		if strings.HasPrefix(found.text.start, magic) && found.text.isBinary {
			return schema{}, cause
		}
	}
	return found, err
}

func (p prober) describe(ctx context.Context, file *File, format string) (schema, error) {
	// Where files name their columns, a structure would only hide a misspelt one.
	structure := ""
	if namesNoColumns().MatchString(format) {
		structure = p.set.Structure
	}
	columns, err := p.session.Describe(ctx, p.set.At(p.set.LocationOf(file.Path), format, structure).String())
	found := schema{format: format, columns: columns}
	if strings.EqualFold(format, orc) {
		found.format, found.wallClock = orc, chsql.Names(columns)
	}
	if found.format == orc && clickhouse.IsRefusal(err) && p.isEmptyORC(ctx, file) {
		return schema{}, nil
	}
	return found, err
}

// isEmptyORC is true for the file, without rows or columns, that a task of Hive or Spark leaves if it had nothing to write.
func (p prober) isEmptyORC(ctx context.Context, file *File) bool {
	count, err := p.session.Column(ctx, "SELECT count() FROM "+p.set.At(p.set.LocationOf(file.Path), orc, "unused Nullable(Int8)").String())
	return err == nil && count[0] == "0"
}

// countORC takes the numbers of rows from the footers. A file that fails here fails again when it is read.
func (p prober) countORC(ctx context.Context, files []*File, columns []chsql.Column) error {
	call, these := p.set.ReadingHere(list.Map(files, func(f *File) string { return f.Path }), orc, chsql.Structure(columns))
	rows, err := p.session.Rows(ctx, fmt.Sprintf("SELECT CAST(%s, 'String') AS path, count() FROM %s WHERE %s GROUP BY path ORDER BY path", p.set.PathColumn(), call, these))
	if clickhouse.IsRefusal(err) {
		return nil
	}
	for _, file := range files {
		i, found := slices.BinarySearchFunc(rows, file.Path, func(row []string, path string) int { return strings.Compare(row[0], path) })
		if file.counted = true; found {
			file.rows = clickhouse.Number(rows[i][1])
		}
	}
	return err
}
