package roaring

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

func TestRoomNeverCrossesAPageBorder(t *testing.T) {
	const page = 4096
	views := make([]View, 1000)
	for i := range views {
		start := uintptr(unsafe.Pointer(views[i].room()))
		require.Equal(t, start/page, (start+unsafe.Sizeof(room{})-1)/page)
		require.Zero(t, start%64, "a vector would cross a cache line")
	}
}
