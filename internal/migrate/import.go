package migrate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/migrate/engine"
)

// ImportOptions are the flags of chroaring import.
type ImportOptions struct {
	From, To, Where, Rejects string
	Bitmaps                  []string
	Format                   formats.Format

	Create  bool
	Element formats.Element // for Create

	Replace, Append bool
	AllowNonAtomic  bool
	DryRun          bool
}

// importer is one run of chroaring import.
type importer struct {
	*session
	mapping
	options  ImportOptions
	staging  tableName
	rejects  tableName
	ledger   tableName
	exists   bool // false in a dry run that would create the target
	progress *progress
}

var importSettings = map[string]string{
	// Without these, a missing column is read as empty values.
	"input_format_parquet_allow_missing_columns":            "0",
	"input_format_orc_allow_missing_columns":                "0",
	"input_format_arrow_allow_missing_columns":              "0",
	"input_format_parquet_case_insensitive_column_matching": "1",
	"input_format_orc_case_insensitive_column_matching":     "1",
	"input_format_skip_unknown_fields":                      "0",
	"input_format_allow_errors_num":                         "0",
	"input_format_allow_errors_ratio":                       "0",
	"schema_inference_make_columns_nullable":                "1",
	// Staging keeps the source's rows one for one, so that they can be compared.
	"optimize_on_insert":              "0",
	"final":                           "0",
	"insert_deduplicate":              "0",
	"deduplicate_insert":              "disable",
	"async_insert":                    "0",
	"max_partitions_per_insert_block": "0",
	"max_insert_threads":              "4",
	"distributed_foreground_insert":   "1",
	"insert_distributed_sync":         "1",
	"max_table_size_to_drop":          "0", // only staging is ever dropped
	"mutations_sync":                  "1",
	"print_pretty_type_names":         "0",

	"allow_suspicious_low_cardinality_types": "1",
}

// Import loads a source into a table. The summary, or in a dry run the script,
// goes to out, and progress to log.
func Import(ctx context.Context, client *clickhouse.Client, options ImportOptions, out, log io.Writer) error {
	im := &importer{options: options, mapping: mapping{format: options.Format, condition: userCondition(options.Where)}}
	definition, err := im.prepare(ctx, client, out, log)
	if err != nil {
		return err
	}
	groups, err := im.groupFiles(ctx)
	if err != nil {
		return err
	}
	batches := makeBatches(groups)
	if options.DryRun {
		log = commentWriter{out}
		if err := im.openScript(ctx, batches, log); err != nil {
			return err
		}
	}
	for _, note := range im.notes() {
		fmt.Fprintln(log, note)
	}
	if definition != "" {
		if err := im.createTarget(ctx, definition); err != nil {
			return err
		}
	}

	im.progress = newProgress(log, batches)
	err = im.withStaging(ctx, func(ctx context.Context) error {
		for _, b := range batches {
			if err := im.loadOrSplit(ctx, b); err != nil {
				return err
			}
		}
		return nil
	})
	if options.DryRun {
		out = log
	}
	// A daily job must notice a day that is late or mistyped.
	if err == nil && im.progress.partitions == 0 && options.Where != "" {
		return errors.New("--where matches no row of the source")
	}
	return im.progress.close(out, im.target.String(), options.DryRun, err)
}

// prepare checks all that can be checked before anything changes. It returns
// the target's definition if the target is to be created.
func (im *importer) prepare(ctx context.Context, client *clickhouse.Client, out, log io.Writer) (definition string, err error) {
	hidden := new(secrets)
	from, fromErr := parseEndpoint("--from", im.options.From, hidden)
	to, err := parseTableName("--to", im.options.To)
	if err == nil && im.options.Rejects != "" {
		im.rejects, err = parseTableName("--rejects", im.options.Rejects)
	}
	if err := errors.Join(fromErr, err); err != nil {
		return "", err
	}
	if im.session, err = newSession(ctx, client, hidden, importSettings); err != nil {
		return "", err
	}
	from.table, to, im.rejects = im.qualify(from.table), im.qualify(to), im.qualify(im.rejects)
	im.staging, im.ledger = stagingFor(to), tableName{to.database, ledgerTable}
	if from.table == to || im.rejects == to || im.options.Rejects != "" && im.rejects == from.table {
		return "", errors.New("--from, --to and --rejects must be different tables")
	}
	if im.options.DryRun {
		im.script = out
	}

	if err := im.refuseReplicatedDatabase(ctx, to.database); err != nil {
		return "", err
	}

	var columns []column
	if im.target, err = im.lookUp(ctx, to); err != nil {
		return "", err
	} else if im.exists = im.target != nil; im.exists {
		if columns, err = im.describe(ctx, to.sql()); err != nil {
			return "", err
		}
	} else if !im.options.Create {
		return "", fmt.Errorf("%s does not exist; pass --create to make it", to)
	}
	if im.source, err = im.openSource(ctx, from, keep(columns, func(c column) bool { return c.defaultKind == "" || im.isBitmap(c) })); err != nil {
		return "", err
	}
	if !im.exists {
		if im.target, columns, err = design(to, im.source, im.options.Bitmaps, im.options.Element); err != nil {
			return "", err
		}
		definition = "(" + structureOf(columns) + ")\nENGINE = " + im.target.engine + im.target.clauses
	}
	if err := errors.Join(im.pairColumns(columns, im.options.Bitmaps), im.checkGuarantees()); err != nil {
		return "", err
	}
	return definition, im.checkNodes(ctx, log)
}

func (im *importer) isBitmap(c column) bool {
	return slices.ContainsFunc(im.options.Bitmaps, func(wanted string) bool { return strings.EqualFold(wanted, c.name) })
}

func (im *importer) createTarget(ctx context.Context, definition string) error {
	if err := im.create(ctx, im.target.tableName, definition); err != nil || im.options.DryRun {
		return err
	}
	created, err := im.lookUp(ctx, im.target.tableName)
	if err == nil && created == nil {
		err = fmt.Errorf("%s was dropped as soon as it was made", im.target)
	}
	if err == nil {
		im.target, im.exists = created, true
	}
	return err
}

func (im *importer) checkNodes(ctx context.Context, log io.Writer) error {
	clusters := []string{im.target.cluster}
	if im.source.set != nil {
		clusters = append(clusters, im.source.set.cluster)
	}
	return im.checkClusters(ctx, log, clusters...)
}

// checkClusters runs chroaring check on the connected node and on each cluster.
func (s *session) checkClusters(ctx context.Context, log io.Writer, clusters ...string) error {
	checking, err := clickhouse.Open(ctx, s.client, new(chsql.Secrets), nil)
	if err != nil {
		return err
	}
	return engine.Check(ctx, checking, log, clusters...)
}
