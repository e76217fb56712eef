package kernel

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

const high = 0xfedcba98 << 32

// eachFewSet yields a set for each count of members and of containers, with the
// lowest and highest keys and values overrepresented.
func eachFewSet(yield func(roaring32, values []byte) bool) {
	random := rand.New(rand.NewPCG(5, 6))
	half := func() uint32 {
		return uint32([]int{0, 1, 0x7fff, 0x8000, 0xffff, random.IntN(1 << 16)}[random.IntN(6)])
	}
	for count := uint64(1); count <= MaxFew; count++ {
		for containers := uint64(1); containers <= count; containers++ {
			keys, set := roaring.New(), roaring.New()
			for keys.GetCardinality() < containers {
				if key := half(); keys.CheckedAdd(key) {
					set.Add(key<<16 | half())
				}
			}
			for set.GetCardinality() < count {
				set.Add(keys.ToArray()[random.Uint64N(containers)]<<16 | half())
			}
			var values []byte
			for _, member := range set.ToArray() {
				values = le.AppendUint64(values, high|uint64(member))
			}
			if roaring32, _ := set.ToBytes(); !yield(roaring32, values) {
				return
			}
		}
	}
}

// fence returns a function that copies data to where the next byte cannot be touched.
func fence(t *testing.T) func(data []byte) []byte {
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 2*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(memory)) })
	require.NoError(t, unix.Mprotect(memory[page:], unix.PROT_NONE))
	return func(data []byte) []byte { return append(memory[page-len(data):page-len(data):page], data...) }
}

func TestFewAgainstTheLibrary(t *testing.T) {
	in, out := fence(t), fence(t)
	random := rand.New(rand.NewPCG(7, 8))
	for roaring32, values := range eachFewSet {
		got := (*[8 * MaxFew]byte)(out(make([]byte, 8*MaxFew)))
		require.Equal(t, values, got[:8*Unpack(in(roaring32), high, got)])

		parts := slices.Collect(slices.Chunk(values, 8))
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		clear(got[:])
		require.True(t, Sort(got, in(slices.Concat(parts...))))
		require.Equal(t, values, got[:len(values)])

		// The vectors are used only for the last, which is far from the page's end.
		for _, room := range []int{len(roaring32), MaxPacked(values), 512} {
			packed := out(make([]byte, room))
			require.Equal(t, len(roaring32), Pack(packed, in(values)))
			require.Equal(t, append(roaring32, make([]byte, room-len(roaring32))...), packed)
		}
	}
}

func TestSortFindsEveryRepeat(t *testing.T) {
	var sorted [8 * MaxFew]byte
	for count := 1; count <= MaxFew; count++ {
		// From 0 to the highest value, both of which the vectors use as fillers.
		var values []byte
		for i := range count {
			values = le.AppendUint64(values, uint64(i)<<59|-uint64(i/max(count-1, 1)))
		}
		require.True(t, Sort(&sorted, values))
		require.Equal(t, values, sorted[:len(values)])
		for from := 0; from < len(values); from += 8 {
			for to := 0; to < len(values); to += 8 {
				repeating := slices.Clone(values)
				copy(repeating[to:to+8], values[from:])
				require.Equal(t, from == to, Sort(&sorted, repeating))
			}
		}
	}
}

func fewTwinsAgree(data []byte) bool {
	var got, want [8 * MaxFew]byte
	values := data[:min(len(data)&^7, 8*MaxFew)]
	distinct := sortGo(&want, values)
	if Sort(&got, values) != distinct || distinct && !bytes.Equal(got[:len(values)], want[:len(values)]) {
		return false
	}
	count := unpackGo(data, high, &want)
	if Unpack(data, high, &got) != count || !bytes.Equal(got[:8*count], want[:8*count]) {
		return false
	}
	// A set has one form in arrays, so whatever was accepted must come back.
	var packed, packedInGo [8 + 10*MaxFew]byte
	return count == 0 || bytes.Equal(data, packed[:Pack(packed[:], got[:8*count])]) &&
		bytes.Equal(data, packedInGo[:packGo(packedInGo[:], got[:8*count])])
}

func TestFewAtEveryLengthAndFaultPosition(t *testing.T) {
	in := fence(t)
	for roaring32 := range eachFewSet {
		check := func(data []byte) {
			if !fewTwinsAgree(in(data)) {
				t.Fatalf("the twins differ on %x", data)
			}
		}
		for i := range roaring32 {
			check(roaring32[:i])
			for _, change := range []byte{1, 2, 0x80, 0xfe, 0xff} {
				roaring32[i] += change
				check(roaring32)
				roaring32[i] -= change
			}
		}
	}
}

func FuzzFewTwins(f *testing.F) {
	for roaring32, values := range eachFewSet {
		if len(values)%(5*8) == 0 {
			f.Add(roaring32)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) { require.True(t, fewTwinsAgree(data)) })
}
