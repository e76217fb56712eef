package writers

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
	"github.com/chroaring/chroaring/tests/harness"
)

// openCRoaring returns roaring_bitmap_serialize, from Debian's libroaring0.
func openCRoaring(t *testing.T) func(members []uint64, runs bool) []byte {
	library, err := purego.Dlopen("libroaring.so.0", purego.RTLD_NOW)
	if err != nil {
		harness.Need(t, fmt.Errorf("install libroaring0: %w: %w", exec.ErrNotFound, err))
	}
	var (
		create    func(capacity uint32) uintptr
		add       func(bitmap uintptr, member uint32)
		optimize  func(bitmap uintptr) bool
		size      func(bitmap uintptr) uint64
		serialize func(bitmap uintptr, out []byte) uint64
		free      func(bitmap uintptr)
	)
	for name, function := range map[string]any{
		"create_with_capacity": &create, "add": &add, "run_optimize": &optimize, "size_in_bytes": &size, "serialize": &serialize, "free": &free,
	} {
		purego.RegisterLibFunc(function, library, "roaring_bitmap_"+name)
	}
	return func(members []uint64, runs bool) []byte {
		bitmap := create(0)
		defer free(bitmap)
		for _, member := range members {
			add(bitmap, uint32(member))
		}
		if runs {
			optimize(bitmap)
		}
		blob := make([]byte, size(bitmap))
		return blob[:serialize(bitmap, blob)]
	}
}

func TestBlobsFromCRoaring(t *testing.T) {
	serialize := openCRoaring(t)
	random := rand.New(rand.NewPCG(2027, 3))
	// The last is a list although one of its containers is a bitset.
	sets := [][]uint64{{}, {0}, corpus.Set("0-4294967295/65537"), corpus.Set("0-9000/2 65536-400000000/65536")}
	for range 300 {
		sets = append(sets, corpus.RandomSet(random, 32))
	}
	forms := map[byte]int{}
	for i, set := range sets {
		blob := serialize(set, i%2 == 0)
		forms[blob[0]]++
		require.True(t, slices.Equal(set, membersOf(t, blob, formats.CRoaring)), "set %d", i)
		require.True(t, slices.Equal(set, membersOf(t, corpus.Pad(blob), formats.CRoaring)), "set %d, padded", i)
	}
	require.Greater(t, min(forms[1], forms[2]), 20)
}
