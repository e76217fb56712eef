package roaring

import "github.com/chroaring/chroaring/formats/internal/fault"

// Reader validates the parts of a blob and makes a view of them. Its methods
// return the offset at which a part ends, or fault.Failed.
type Reader struct {
	View     View
	Gathered Builder // for formats whose containers are not in bucket records
	fault.Fault

	sorted []uint64
}
