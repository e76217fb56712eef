package migrate

import (
	"fmt"

	"github.com/chroaring/chroaring/internal/migrate/compare"
	"github.com/chroaring/chroaring/internal/migrate/source"
	"github.com/chroaring/chroaring/internal/migrate/target"
	"github.com/chroaring/chroaring/internal/report"
)

// facts are what is known of the rows that one folder has for one partition, and of the target's rows in their scope.
type facts struct {
	occupied bool // the target has such rows
	equal    bool // they are just the source's
	emptied  bool // the folder's files have no rows at all
	begun    bool // they are some of the source's, in a target that takes rows block by block
	gap      string
	record   target.Record

	// These matter to Replace alone.
	misplaced  bool // some are on another shard than the sharding key says
	cannotDrop string

	// These matter to Append alone.
	overlap  compare.Overlap
	harmless bool // a repeated row changes nothing
}

// decide is the table under "Running it again" in docs/import.md. With Failed, it gives the reason.
func decide(mode Mode, f facts) (action report.Action, reason string) {
	switch {
	case !f.occupied, f.begun && f.record != target.Foreign:
		return report.Loaded, ""
	case mode == Append:
		return decideAppend(f)
	case f.equal && f.record != target.Foreign && (mode != Replace || !f.misplaced):
		return report.Skipped, ""
	case f.emptied:
		return report.Failed, "the source's files there hold no rows, but the target has some. They were kept, since a broken job looks the same. If that is right, delete them yourself"
	case mode == Refuse:
		return report.Failed, "the target holds other rows there. Pass --replace to drop them, or --append to add to them"
	case f.gap != "":
		return report.Failed, "--replace cannot tell which of the target's rows to drop, since " + f.gap + ". Delete them yourself, or use --append"
	case f.cannotDrop != "":
		return report.Failed, f.cannotDrop
	}
	return report.Replaced, ""
}

func decideAppend(f facts) (action report.Action, reason string) {
	switch {
	case f.record == target.Foreign:
		return report.Appended, ""
	case f.equal, f.overlap == compare.AllRows, f.overlap == compare.AllMembers && f.record == target.Recorded:
		return report.Skipped, ""
	case f.overlap == compare.NoRows || f.harmless:
		return report.Appended, ""
	}
	return report.Failed, "the target has some of these rows already, or their members, so --append could count them twice. If the folder has changed since it was loaded, pass --replace"
}

// policy says which bad rows may be set aside.
type policy struct {
	rejects bool
	limit   *RejectLimit
	advice  string // for when none may
}

// objection says why the source's rows for a partition cannot be used, or is "".
func (p policy) objection(shares []*compare.Share) string {
	var bad, all uint64
	firstBad, allBad := "", false
	good := map[*source.Folder]uint64{}
	for _, share := range shares {
		good[share.Folder] += share.Rows
	}
	for _, share := range shares {
		if share.Altered != "" {
			return share.Altered
		} else if firstBad == "" {
			firstBad = share.FirstBad
		}
		bad, all, allBad = bad+share.Bad, all+share.Read, allBad || good[share.Folder] == 0
	}
	switch {
	case bad == 0:
		return ""
	case !p.rejects:
		return fmt.Sprintf("%d bad row(s), such as: %s. Mend them, or %s", bad, firstBad, p.advice)
	case p.limit != nil && !p.limit.allows(bad, all):
		return fmt.Sprintf("%d of %d rows are bad, which is over --max-rejects %s. One is: %s", bad, all, p.limit.text, firstBad)
	case p.limit == nil && allBad:
		return "every row was rejected, so the target's rows there were kept. Pass --max-rejects 100% if that is right. One is: " + firstBad
	}
	return ""
}
