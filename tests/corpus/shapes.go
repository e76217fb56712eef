package corpus

import (
	"archive/zip"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
)

// Shape is a kind of set that warehouses hold.
type Shape struct {
	Name string
	row  func(random *rand.Rand, row int) []Bucket
}

// Shapes returns the generated shapes, then the real sets of
// RoaringBitmap/real-roaring-datasets if the outside corpus has them.
func Shapes() []Shape {
	uniform := func(count int, below uint64) func(*rand.Rand, int) []Bucket {
		return func(random *rand.Rand, _ int) []Bucket {
			members := make([]uint64, count)
			for i := range members {
				members[i] = random.Uint64N(below)
			}
			slices.Sort(members)
			return Buckets(members, false)
		}
	}
	shapes := []Shape{
		{"tiny", uniform(5, 1<<18)},
		{"sparse", uniform(100, 16<<16)},
		{"arrays", uniform(500_000, 1e9)},
		{"bitsets", halfFull},
		{"runs", ranges},
		{"hashed", uniform(20_000, 1<<64-1)},
	}
	if Outside() != "" {
		for _, path := range must(filepath.Glob(Outside("datasets", "*.zip"))) {
			shapes = append(shapes, realShape(path))
		}
	}
	return shapes
}

func halfFull(random *rand.Rand, _ int) []Bucket {
	words := make([]uint64, 128*1024)
	for i := range words {
		words[i] = random.Uint64()
	}
	return []Bucket{{0, roaring.FromDense(words, false)}}
}

func ranges(random *rand.Rand, _ int) []Bucket {
	lows := roaring.New()
	for start := uint64(0); start < 256<<16; {
		end := start + 10 + random.Uint64N(300)
		lows.AddRange(start, end)
		start = end + 10 + random.Uint64N(300)
	}
	lows.RunOptimize()
	return []Bucket{{0, lows}}
}

// realShape repeats an archive's sets, each a file of comma-separated members.
func realShape(path string) Shape {
	var sets [][]Bucket
	return Shape{strings.TrimSuffix(filepath.Base(path), ".zip"), func(_ *rand.Rand, row int) []Bucket {
		if sets == nil {
			archive := must(zip.OpenReader(path))
			defer func() { _ = archive.Close() }()
			for _, file := range archive.File {
				sets = append(sets, Buckets(Set(strings.ReplaceAll(string(must(fs.ReadFile(archive, file.Name))), ",", " ")), true))
			}
		}
		return sets[row%len(sets)]
	}}
}

// Rows returns about size bytes of blobs, the same sets in both 64-bit formats.
func (s Shape) Rows(seed uint64, size int) (portable, legacy [][]byte) {
	random := rand.New(rand.NewPCG(seed, 0))
	for total := 0; total < size; {
		buckets := s.row(random, len(portable))
		portable, legacy = append(portable, Portable64(buckets)), append(legacy, Legacy64(buckets))
		total += len(portable[len(portable)-1])
	}
	return Pack(portable), Pack(legacy)
}

// Pack moves blobs next to each other, as they lie in a column.
func Pack(blobs [][]byte) [][]byte {
	column := slices.Concat(blobs...)
	for i, blob := range blobs {
		blobs[i], column = column[:len(blob):len(blob)], column[len(blob):]
	}
	return blobs
}

// Map returns the packed results of change for each blob.
func Map(blobs [][]byte, change func([]byte) []byte) [][]byte {
	changed := make([][]byte, len(blobs))
	for i, blob := range blobs {
		changed[i] = change(blob)
	}
	return Pack(changed)
}

// Shuffled returns UInt64 states with each small one's members in random order,
// as ClickHouse leaves them when it builds a state from rows.
func Shuffled(states [][]byte, seed uint64) [][]byte {
	random := rand.New(rand.NewPCG(seed, 1))
	return Map(states, func(state []byte) []byte {
		if state[0] != 0 {
			return state
		}
		members := slices.Collect(slices.Chunk(state[2:], 8))
		random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		return slices.Concat(state[:2], slices.Concat(members...))
	})
}
