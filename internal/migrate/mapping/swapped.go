package mapping

import (
	"fmt"

	"github.com/chroaring/chroaring/formats"
)

const mixedRows = `If only some rows are swapped, choose each row's format with --column, and mend small states member by member, as "Swapped keys" in docs/sources.md shows. `

// keyAdvice has the formats in which a bitmap can look byte-swapped, and what to do then.
var keyAdvice = map[formats.Format]string{
	formats.Auto:              adviseSwap(formats.ClickHouseSwapped, "--format clickhouse --trust-keys"),
	formats.ClickHouse:        adviseSwap(formats.ClickHouseSwapped, "--trust-keys"),
	formats.Doris:             adviseSwap(formats.DorisSwapped, "--trust-keys"),
	formats.StarRocks:         adviseSwap(formats.DorisSwapped, "--trust-keys"),
	formats.ClickHouseSwapped: warnOfSwap(formats.ClickHouseSwapped),
	formats.DorisSwapped:      warnOfSwap(formats.DorisSwapped),
}

func adviseSwap(swapped formats.Format, trusting string) string {
	return fmt.Sprintf("If the whole column is swapped, pass --format %v, which swaps the keys of every large row. %sIf the IDs are as they read, pass %s", swapped, mixedRows, trusting)
}

func warnOfSwap(swapped formats.Format) string {
	return fmt.Sprintf("--format %v swaps the keys of every large row, sound or not. %sIf the IDs are as this format reads them, pass --trust-keys", swapped, mixedRows)
}
