package migrate

import (
	"context"
	"fmt"
	"slices"
)

// partition is the source's rows for one partition of the target.
type partition struct {
	key      string // the source's __partition: the ID, or the label if the ID is not known
	id       string // the tables' _partition_id, or the key until that is resolved
	label    string
	rows     uint64 // that can be converted
	members  uint64
	bytes    uint64
	bad      uint64
	firstBad string
	// checksum covers every imported column, and each bitmap's members. It is a
	// sum over rows, so their order does not matter but a repeat does.
	checksum    string
	badChecksum string
	occupied    bool // the target has rows there
	appended    bool // the ledger says that these were added to them
}

func idsOf(partitions []*partition) []string {
	return each(partitions, func(p *partition) string { return p.id })
}

func keysOf(partitions []*partition) []string {
	return each(partitions, func(p *partition) string { return p.key })
}

func inPartitions(partitions []*partition) string {
	return "_partition_id IN (" + quoteAll(idsOf(partitions)) + ")"
}

// split returns the partitions whose IDs are listed, and the rest.
func split(partitions []*partition, ids []string) (listed, rest []*partition) {
	isListed := map[string]bool{}
	for _, id := range ids {
		isListed[id] = true
	}
	for _, p := range partitions {
		if isListed[p.id] {
			listed = append(listed, p)
		} else {
			rest = append(rest, p)
		}
	}
	return listed, rest
}

// splitBy is split by the IDs that a query returns.
func (im *importer) splitBy(ctx context.Context, partitions []*partition, query func([]*partition) string) (listed, rest []*partition, err error) {
	if len(partitions) == 0 {
		return nil, nil, nil
	}
	ids, err := im.column(ctx, query(partitions))
	listed, rest = split(partitions, ids)
	return listed, rest, err
}

// unresolved is true if the key holds a NULL, for which only a table knows the ID.
func unresolved(p *partition) bool { return p.id == p.label && p.id != "all" }

// resolveIDs learns such IDs from a table that has rows in those partitions.
func (im *importer) resolveIDs(ctx context.Context, in tableName, partitions []*partition) error {
	if partitions = keep(partitions, unresolved); len(partitions) == 0 {
		return nil
	}
	rows, err := im.rows(ctx, fmt.Sprintf("SELECT DISTINCT %s, _partition_id FROM %s WHERE isNull(%s)", im.target.partitionLabel(), in.sql(), im.target.partitionID()))
	keys := keysOf(partitions)
	for _, row := range rows {
		if i := slices.Index(keys, row[0]); i >= 0 {
			partitions[i].id = row[1]
		}
	}
	return err
}
