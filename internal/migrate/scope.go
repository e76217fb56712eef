package migrate

import (
	"context"
	"fmt"
	"slices"
)

// refuseReplicatedDatabase guards other shards: there, an ALTER runs on every host.
func (s *session) refuseReplicatedDatabase(ctx context.Context, database string) error {
	found, err := s.rows(ctx, "SELECT 1 FROM system.databases WHERE engine = 'Replicated' AND name = "+quote(database))
	if err == nil && len(found) > 0 {
		err = fmt.Errorf("%s is a Replicated database, where publishing a partition would change every shard", database)
	}
	return err
}

// splitByScope returns the partitions in which --replace would drop rows that
// the command does not name, and the rest.
func (im *importer) splitByScope(ctx context.Context, files []dataFile, partitions []*partition) (beyond, rest []*partition, err error) {
	if !im.options.Replace {
		return nil, partitions, nil
	}
	folders := keep(im.plain, func(p pair) bool { return slices.Contains(im.source.folders, p.from) })
	inScope := []string{"1", im.condition}
	if len(folders) < len(im.source.folders) {
		inScope[0] = "0"
	} else if len(folders) > 0 {
		values := "toString(tuple(" + nameAll(each(folders, targetName)) + "))"
		inScope[0] = fmt.Sprintf("%s GLOBAL IN (SELECT %[1]s FROM %s)", values, im.blobs(files))
	}
	beyond, _, err = im.splitBy(ctx, keep(partitions, isOccupied), func(occupied []*partition) string {
		return fmt.Sprintf("%s GROUP BY _partition_id HAVING countIf(%s) < count()", im.occupiedAmong(occupied), where(inScope...)[len(" WHERE "):])
	})
	_, rest = split(partitions, idsOf(beyond))
	return beyond, rest, err
}
