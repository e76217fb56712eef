package export

import (
	"fmt"
	"strings"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/list"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// A limit is a kind of value that Hive or Spark would not read as it is.
type limit struct {
	applies func(chsql.Type) bool // to a type in the file, at any depth
	holds   string                // the SQL for a value within the limit, with $ in the value's place
	problem string                // follows the value in a message
}

func family(name string) func(chsql.Type) bool {
	return func(t chsql.Type) bool { return t.Family == name }
}

const inView = ` in --from "view(SELECT ...)"`

var (
	everywhere = []limit{
		{chsql.Type.IsText, "isValidUTF8($)", "is not UTF-8, so Hive's STRING would alter it; apply hex()" + inView},
		{family("Map"), "length(arrayDistinct(mapKeys($))) = length($)", "has a key twice, and Hive's MAP would keep only one; apply mapKeys() and mapValues()" + inView},
		{chsql.Type.IsTime, "$ >= toDateTime64('1900-01-01 00:00:00', 0, 'UTC')", "is before 1900, where Hive, Spark and ClickHouse count time differently; apply toString()" + inView},
	}
	inORC = []limit{
		{chsql.Type.IsTime, "toUnixTimestamp64Micro($) >= 0 OR toUnixTimestamp64Micro($) % 1000000 = 0",
			"is before 1970 and has a fraction of a second, which makes ClickHouse's ORC unreadable to Hive and Spark; export Parquet"},
		{chsql.Type.IsTime, "$ < toDateTime64('2262-01-01 00:00:00', 0, 'UTC')", "is after 2261, which ClickHouse cannot read back from ORC; export Parquet"},
	}
	inFolders = []limit{
		{chsql.Type.IsText, "$ != " + chsql.Quote(hive.DefaultPartition), "is Hive's name for the folder of NULL"},
		{chsql.Type.IsFloat, "isFinite($)", "names a folder that Hive would read as NULL"},
		{func(t chsql.Type) bool { return t.IsText() && t.Nullable }, "$ != ''", "shares Hive's folder with NULL; apply ifNull() or nullIf()" + inView},
		{func(t chsql.Type) bool { return t.Family == "Bool" && t.Nullable }, "isNotNull($)", "names a folder that Hive would read as true; apply toUInt8()" + inView},
	}
)

// holdsThroughout is the SQL that checks a value and all that is in it, or "" if the limit never applies.
func (l limit) holdsThroughout(value string, t chsql.Type) string {
	var conditions []string
	if l.applies(t) {
		conditions = append(conditions, "ifNull("+strings.ReplaceAll(l.holds, "$", value)+", 1)")
	}
	arrays := map[string][]string{"Array": {value}, "Map": {"mapKeys(" + value + ")", "mapValues(" + value + ")"}}[t.Family]
	for i, array := range arrays {
		item := fmt.Sprint("__item", len(t.String())) // differs at each depth
		if inner := l.holdsThroughout(item, t.Elements[i]); inner != "" {
			conditions = append(conditions, fmt.Sprintf("arrayAll(%s -> %s, %s)", item, inner, array))
		}
	}
	return chsql.And(conditions...)
}

// complaints returns, for each way in which Hive could alter the column's value,
// the SQL for a message if it would, or else for the empty string.
func complaints(c sideColumn, limits []limit) []string {
	complain := func(holds, problem string) string {
		return exact.Conversion{Holds: holds}.Complaint(chsql.Name(c.Name), chsql.Name(c.Name)+" holds '", "', which "+problem)
	}
	found := list.Map(limits, func(l limit) string { return complain(l.holdsThroughout(c.written(), c.fileType), l.problem) })
	if c.Type.Base != c.fileType.Base {
		found = append(found, complain(c.asText(c.converted())+" = "+c.original(), "would change as "+c.fileType.Base+", the nearest type that Hive and Spark read; convert it"+inView))
	}
	if c.written() != c.converted() {
		found = append(found, complain(c.restored(c.written())+" = "+c.original(),
			"shares its wall-clock time in "+c.zone+" with another instant; name a zone without summer time, such as UTC, with --time-zone"))
	}
	return found
}
