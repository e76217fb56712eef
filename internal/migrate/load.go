package migrate

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/chroaring/chroaring/internal/clickhouse"
)

// readError is the server's refusal of a batch before any of it was published.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

// loadOrSplit halves a batch that cannot be read, until only the groups at
// fault are left out. It fails only if the import cannot go on.
func (im *importer) loadOrSplit(ctx context.Context, b batch) error {
	err := im.load(ctx, b)
	failure, answered := errors.AsType[*clickhouse.Error](err)
	if _, unread := errors.AsType[readError](err); !unread || !answered || failure.Code == 0 {
		return err
	}
	if len(b) == 1 {
		label := "the source"
		if files := b.files(); len(files) > 0 {
			label = path.Dir(files[0].path)
		}
		im.progress.failed(label, err.Error())
		im.progress.finishBatch()
		return nil
	}
	if err := im.loadOrSplit(ctx, b[:len(b)/2]); err != nil {
		return err
	}
	return im.loadOrSplit(ctx, b[len(b)/2:])
}

// load takes a batch through survey, staging, verification and publishing.
func (im *importer) load(ctx context.Context, b batch) error {
	im.progress.startBatch(b)
	surveyed, err := im.survey(ctx, b.files())
	if err != nil {
		return readError{err}
	}
	valid := keep(surveyed, func(p *partition) bool { return p.bad == 0 || im.options.Rejects != "" })
	present, wanted, err := im.splitByPresence(ctx, valid)
	if err != nil {
		return err
	}
	allBad, wanted := split(wanted, idsOf(keep(wanted, func(p *partition) bool { return p.rows == 0 })))
	beyondScope, wanted, err := im.splitByScope(ctx, b.files(), wanted)
	if err != nil {
		return err
	}
	wanted, refused := im.refuseOccupied(wanted)
	im.progress.surveyed(surveyed, wanted)
	verified, err := im.stage(ctx, b.files(), wanted)
	if err != nil {
		return err
	}

	// Nothing is reported until here, since a batch that fails above is tried again in halves.
	_, invalid := split(surveyed, idsOf(valid))
	for _, p := range invalid {
		im.progress.failed(p.label, fmt.Sprintf("%d bad row(s), such as %s. Mend them, or set them aside with --rejects", p.bad, p.firstBad))
	}
	im.failAll(beyondScope, "--replace would drop rows that the path and --where do not name")
	_, unverified := split(wanted, idsOf(verified))
	im.failAll(unverified, "verification failed: what ClickHouse stored differs from the source. Nothing was made visible. Did the source change meanwhile?")

	ready, merged, different, err := im.compareStaged(ctx, verified)
	if err != nil {
		return err
	}
	im.failAll(append(refused, different...), "the target holds other rows there. Pass --replace to drop them, or --append to add to them")
	present = append(present, merged...)
	if err := im.saveRejects(ctx, b.files(), slices.Concat(ready, present, allBad)); err != nil {
		return err
	}
	for _, p := range present {
		im.progress.present(p)
	}
	for _, p := range allBad {
		if p.occupied && im.options.Replace {
			im.progress.failed(p.label, "every row was rejected, so the target's rows there were kept")
		} else {
			im.progress.loaded(p)
		}
	}
	if err := im.publish(ctx, ready); err != nil {
		return err
	}
	im.progress.finishBatch()
	return nil
}

func (im *importer) failAll(partitions []*partition, reason string) {
	for _, p := range partitions {
		im.progress.failed(p.label, reason)
	}
}

// splitByPresence returns the partitions that an earlier run has loaded, and
// the rest. It judges by content, so it needs no record but of appends.
func (im *importer) splitByPresence(ctx context.Context, partitions []*partition) (present, rest []*partition, err error) {
	if !im.exists {
		return nil, partitions, nil
	}
	if err := im.resolveIDs(ctx, im.target.tableName, partitions); err != nil {
		return nil, nil, err
	}
	occupied, _, err := im.splitBy(ctx, partitions, im.occupiedAmong)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range occupied {
		p.occupied = true
	}
	appended, _, err := im.splitByLedger(ctx, occupied)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range appended {
		p.appended = true
	}
	present, _, err = im.splitBy(ctx, occupied, im.matchingInTarget)
	if im.options.DryRun { // it cannot stage them to make sure
		present, _ = split(partitions, idsOf(append(present, appended...)))
	}
	_, rest = split(partitions, idsOf(present))
	return present, rest, err
}

func (im *importer) occupiedAmong(partitions []*partition) string {
	return fmt.Sprintf("SELECT DISTINCT toString(_partition_id) FROM %s WHERE %s", im.target.sql(), inPartitions(partitions))
}

// refuseOccupied holds back the partitions that have other rows in the target.
// Where the engine may only have merged ours, staging must come first.
func (im *importer) refuseOccupied(partitions []*partition) (wanted, refused []*partition) {
	if im.options.Replace || im.options.Append || im.target.unitesBitmaps() && !im.options.DryRun {
		return partitions, nil
	}
	refused, wanted = split(partitions, idsOf(keep(partitions, isOccupied)))
	return wanted, refused
}

func isOccupied(p *partition) bool { return p.occupied }

// stage converts partitions into the staging table, and returns those that
// hold the source's rows.
func (im *importer) stage(ctx context.Context, files []dataFile, partitions []*partition) ([]*partition, error) {
	if len(partitions) == 0 {
		return nil, nil
	}
	if err := im.clearStaging(ctx); err != nil {
		return nil, err
	}
	if err := im.changeWatched(ctx, im.insert(im.staging, files, partitions), im.progress.advance); err != nil {
		return nil, readError{err}
	}
	if im.options.DryRun && slices.ContainsFunc(partitions, unresolved) {
		return nil, errors.New("a script cannot name a partition whose key is NULL; leave those rows out with --where, or import without --dry-run")
	} else if im.options.DryRun {
		return partitions, im.change(ctx, fmt.Sprintf("SELECT throwIf(count() != %d, 'verification failed') FROM (%s)", len(partitions), im.matching(im.staging, partitions)))
	}
	if err := im.resolveIDs(ctx, im.staging, partitions); err != nil {
		return nil, err
	}
	rows, err := im.watch(ctx, im.matching(im.staging, partitions), im.progress.advance)
	verified, _ := split(partitions, slices.Concat(rows...))
	return verified, err
}

// compareStaged sorts verified partitions into those to publish, those that the
// target holds among or merged with other rows, and those for which it holds
// only other rows.
func (im *importer) compareStaged(ctx context.Context, verified []*partition) (ready, present, different []*partition, err error) {
	if verified, err = im.refuseLossy(ctx, verified); err != nil || im.options.DryRun || im.options.Replace {
		return verified, nil, nil, err
	}
	if im.options.Append {
		present, err = im.stillAppended(ctx, verified)
	} else {
		present, different, err = im.splitByMerged(ctx, keep(verified, isOccupied))
	}
	_, ready = split(verified, idsOf(slices.Concat(present, different)))
	return ready, present, different, err
}

// refuseLossy returns the staged partitions from which the engine would drop no member.
func (im *importer) refuseLossy(ctx context.Context, staged []*partition) ([]*partition, error) {
	if len(staged) == 0 || !im.target.mergesRows() || im.target.unitesBitmaps() {
		return staged, nil
	}
	reason := "rows share a key, and " + im.target.engine + " would keep the members of only one. Use AggregatingMergeTree, or a longer key"
	if im.options.DryRun {
		return staged, im.change(ctx, throwIfAny(im.repeatingKeys(staged), reason))
	}
	lossy, rest, err := im.splitBy(ctx, staged, im.repeatingKeys)
	im.failAll(lossy, reason)
	return rest, err
}
