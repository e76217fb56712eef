package export

import (
	"fmt"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/report"
)

// fingerprint is the same for the same rows, in any order.
type fingerprint struct {
	rows, members uint64
	checksum      string
}

func (f fingerprint) String() string {
	return fmt.Sprintf("%s rows, %s members, checksum %s", report.Count(f.rows), report.Count(f.members), f.checksum)
}

const fingerprintCells = 3

func parseFingerprint(row []string) fingerprint {
	return fingerprint{clickhouse.Number(row[0]), clickhouse.Number(row[1]), row[2]}
}

func digestAlias(bitmap int) string { return fmt.Sprint("__digest", bitmap) }

// fingerprintSQL takes the SQL for each side column as text, and for each bitmap's
// digest. It returns what to select for each row, and the sums over those.
func fingerprintSQL(sides, digests []string) (perRow, sums string) {
	selected := []string{fmt.Sprintf("sipHash64(%s) AS __sides", chsql.Commas(append([]string{"0"}, sides...)))}
	var members, hashed []string
	for i, digest := range digests {
		alias := digestAlias(i)
		selected, members, hashed = append(selected, digest+" AS "+alias), append(members, alias+".1"), append(hashed, alias)
	}
	return chsql.Commas(selected), fmt.Sprintf("count(), sum(%s), sum(sipHash64(__sides, %s))", strings.Join(members, " + "), chsql.Commas(hashed))
}
