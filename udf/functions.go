// Package udf is the worker that ClickHouse starts for each SQL function.
package udf

import "github.com/chroaring/chroaring/formats"

// Function is one SQL function. Its name stays for good, since users' table
// definitions hold it.
type Function struct {
	Name      string
	Arguments []Argument
	Returns   string

	job     job
	element formats.Element
}

// Argument is a declared argument. Older servers send the type that the query
// passed instead, so the worker trusts only each chunk's header.
type Argument struct{ Name, Type string }

// With StrictSuffix after its format's name, roaringDigest refuses a blob that looks
// byte-swapped. Then, and under detection, just the errors about that start with SuspectPrefix.
const (
	StrictSuffix  = ":strict"
	SuspectPrefix = "suspect keys: "
)

type job uint8

const (
	fromRoaring job = iota
	toRoaring
	inspect
	digest
	fromSpark
	split
	version
)

// Functions returns the table of SQL functions.
func Functions() []Function {
	blob, format := Argument{"blob", "Nullable(String)"}, Argument{"format", "String"}
	const report = "Tuple(format String, cardinality UInt64, min UInt64, max UInt64, error String)"

	var functions []Function
	addImports := func(suffix string, element formats.Element) {
		state := "AggregateFunction(groupBitmap, " + element.String() + ")"
		functions = append(functions,
			Function{"bitmapFromRoaring" + suffix, []Argument{blob}, state, fromRoaring, element},
			Function{"bitmapFromRoaringFormat" + suffix, []Argument{blob, format}, state, fromRoaring, element})
	}
	addImports("", formats.UInt64)
	for _, element := range formats.Elements() {
		addImports(element.String(), element)
	}
	return append(functions,
		// States do not cast between element types, but each casts to Dynamic.
		Function{Name: "bitmapToRoaring", Arguments: []Argument{{"bitmap", "Dynamic"}, format}, Returns: "String", job: toRoaring},
		Function{Name: "roaringInspect", Arguments: []Argument{blob}, Returns: report, job: inspect},
		Function{Name: "roaringInspectFormat", Arguments: []Argument{blob, format}, Returns: report, job: inspect},
		Function{
			Name: "roaringDigest", Arguments: []Argument{blob, format, {"type", "String"}},
			Returns: "Tuple(cardinality UInt64, digest UInt64, error String)", job: digest,
		},
		// A cast to String would drop a FixedString's trailing zeros.
		Function{
			Name: "roaringFromSpark", Arguments: []Argument{{"bitmap", "Dynamic"}, {"bucket", "Nullable(Int64)"}},
			Returns: "String", job: fromSpark,
		},
		Function{
			Name: "roaringSplit", Arguments: []Argument{blob, {"bits", "Nullable(Int64)"}},
			Returns: "Array(Tuple(range UInt64, blob String))", job: split,
		},
		// Without an argument, a server has no column from which to count rows.
		Function{Name: "chroaringVersion", Arguments: []Argument{{"ignored", "String"}}, Returns: "String", job: version})
}

// reportsErrors is true if a bad blob gives a row that says so, and the query goes on.
func (j job) reportsErrors() bool { return j == inspect || j == digest }
