package migrate

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/internal/migrate/compare"
	"github.com/chroaring/chroaring/internal/migrate/target"
	"github.com/chroaring/chroaring/internal/report"
)

func TestDecide(t *testing.T) {
	const loaded, skipped, replaced, appended, failed = report.Loaded, report.Skipped, report.Replaced, report.Appended, report.Failed
	for name, c := range map[string]struct {
		facts facts
		want  [3]report.Action // by mode
	}{
		"no rows in scope":        {facts{gap: "x", record: target.Recorded}, [3]report.Action{loaded, loaded, loaded}},
		"the same rows":           {facts{occupied: true, equal: true, gap: "x"}, [3]report.Action{skipped, skipped, skipped}},
		"other rows":              {facts{occupied: true}, [3]report.Action{failed, replaced, appended}},
		"a scope with a gap":      {facts{occupied: true, gap: "x"}, [3]report.Action{failed, failed, appended}},
		"an emptied folder":       {facts{occupied: true, emptied: true}, [3]report.Action{failed, failed, appended}},
		"there among others":      {facts{occupied: true, overlap: compare.AllRows}, [3]report.Action{failed, replaced, skipped}},
		"a late file":             {facts{occupied: true, overlap: compare.SomeRows}, [3]report.Action{failed, replaced, failed}},
		"a harmless late file":    {facts{occupied: true, overlap: compare.SomeRows, harmless: true}, [3]report.Action{failed, replaced, appended}},
		"members, but which sums": {facts{occupied: true, overlap: compare.AllMembers}, [3]report.Action{failed, replaced, failed}},
		"recorded sums":           {facts{occupied: true, overlap: compare.AllMembers, record: target.Recorded}, [3]report.Action{failed, replaced, skipped}},
		"a cut INSERT":            {facts{occupied: true, begun: true, overlap: compare.SomeRows}, [3]report.Action{loaded, loaded, loaded}},
		"on the wrong shard":      {facts{occupied: true, equal: true, misplaced: true}, [3]report.Action{skipped, replaced, skipped}},
		"other shards would lose": {facts{occupied: true, cannotDrop: "x"}, [3]report.Action{failed, failed, appended}},
		"recorded, then deleted":  {facts{occupied: true, record: target.Recorded}, [3]report.Action{failed, replaced, appended}},
	} {
		for mode, want := range c.want {
			action, reason := decide(Mode(mode), c.facts)
			require.Equal(t, want, action, "%s, mode %d", name, mode)
			require.Equal(t, action == failed, reason != "", name)
		}
	}
}

// Another hour's rows can be just like the last one's, in a target that has no column for the hour.
func TestEqualRowsOfAnotherFolderAreNotSkipped(t *testing.T) {
	for mode, want := range []report.Action{report.Failed, report.Failed, report.Appended} {
		action, _ := decide(Mode(mode), facts{occupied: true, equal: true, gap: "x", record: target.Foreign})
		require.Equal(t, want, action)
	}
}

func FuzzFlags(f *testing.F) {
	f.Add("0.5%")
	f.Add("a = b=c")
	f.Add("NaN")
	f.Fuzz(func(t *testing.T, text string) {
		if limit, err := ParseRejectLimit(text); err == nil {
			require.True(t, limit.allows(0, 1))
		}
		if column, err := ParseDerivation(text); err == nil {
			require.NotEmpty(t, column.Expression)
			require.Contains(t, text, column.Name)
		}
		if escape, err := ParseEscape(text); err == nil {
			require.Len(t, escape, 1)
		}
	})
}
