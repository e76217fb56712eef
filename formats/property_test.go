package formats_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/chroaring/chroaring/formats"
	"github.com/chroaring/chroaring/tests/corpus"
)

// rewiden reads bit patterns by the element's sign and returns them at another
// width, if they all fit both it and the element.
func rewiden(members []uint64, from, to int, element formats.Element) ([]uint64, bool) {
	limit := min(to, element.Bits())
	out := make([]uint64, len(members))
	for i, member := range members {
		if number := int64(member<<(64-from)) >> (64 - from); element.Signed() {
			if rest := number >> (limit - 1); rest != 0 && rest != -1 {
				return nil, false
			}
			member = uint64(number)
		} else if limit < 64 && member>>limit != 0 {
			return nil, false
		}
		out[i] = member << (64 - to) >> (64 - to)
	}
	slices.Sort(out)
	return out, true
}

func storedBits(format formats.Format, element formats.Element, cardinality int) int {
	switch {
	case format == formats.Roaring32:
		return 32
	case format != formats.ClickHouse:
		return 64
	case cardinality <= 32:
		return element.Bits()
	default:
		return max(32, element.Bits())
	}
}

// foreignBlob writes members as Java might: with empty buckets, in either order.
func foreignBlob(random *rand.Rand, members []uint64) []byte {
	buckets := corpus.Buckets(members, random.IntN(2) == 0)
	if empty := corpus.Buckets([]uint64{77 << 32}, false)[0]; random.IntN(2) == 0 && !slices.ContainsFunc(buckets, func(b corpus.Bucket) bool { return b.Key == 77 }) {
		empty.Lows.Clear()
		buckets = append(buckets, empty)
	}
	flip := random.Uint32N(2) << 31
	slices.SortFunc(buckets, func(a, b corpus.Bucket) int { return int(a.Key^flip) - int(b.Key^flip) })
	switch random.IntN(3) {
	case 0:
		return corpus.Portable64(buckets)
	case 1:
		return append([]byte{byte(flip >> 31)}, corpus.Legacy64(buckets)[1:]...)
	default:
		return corpus.Art64(members)
	}
}

func wrap(random *rand.Rand, blob []byte, format formats.Format) []byte {
	if random.IntN(3) == 0 {
		blob = corpus.JavaStream(blob, "")
	}
	if random.IntN(3) == 0 && format != formats.ClickHouse {
		blob = corpus.Pad(blob)
	}
	if random.IntN(2) == 0 {
		blob = corpus.Spellings[random.IntN(len(corpus.Spellings))].Spell(blob)
	}
	return blob
}

func TestEveryWriterWrapperReaderAndElement(t *testing.T) {
	random := rand.New(rand.NewPCG(2027, 1))
	var source, written formats.Bitmap
	for round := range 240 {
		made := formats.Elements()[round%8]
		members, _ := rewiden(corpus.RandomSet(random, made.Bits()), made.Bits(), 64, made)
		require.NoError(t, source.Decode(wrap(random, foreignBlob(random, members), formats.Auto), formats.Auto))
		requireMembers(t, members, &source)

		for _, format := range writable {
			for _, element := range formats.Elements() {
				bits := storedBits(format, element, len(members))
				want, blob := requireConverts(t, &source, members, 64, format, element)
				if blob == nil {
					continue
				}
				named := format
				if format < formats.Doris && random.IntN(2) == 0 && (format != formats.ClickHouse || !looksSwapped(want)) {
					named = formats.Auto
				}
				require.NoError(t, written.Decode(wrap(random, blob, format), named))
				requireMembers(t, want, &written)
				// A second hop starts from narrower members, and may change their sign.
				requireConverts(t, &written, want, bits, writable[random.IntN(len(writable))], formats.Elements()[random.IntN(8)])
			}
		}
	}
}

// Sets of up to 32 members have paths of their own, which differ by how the
// members are spread and ordered.
func TestFewMembersInEverySpread(t *testing.T) {
	random := rand.New(rand.NewPCG(2027, 3))
	var bitmap formats.Bitmap
	for count := range 35 {
		for _, varying := range []uint64{0x7f, 0x3001f, 0xffff0001, 0xffffffff, 0x1_0001_000f, 1<<63 | 0x1f, 1<<64 - 1} {
			base, set := random.Uint64()<<32*random.Uint64N(2), map[uint64]bool{}
			for len(set) < count {
				set[base^random.Uint64()&varying] = true
			}
			members := slices.Sorted(maps.Keys(set))
			buckets := corpus.Buckets(members, false)
			state, err := decode(t, corpus.Portable64(buckets), formats.Auto).Append(nil, formats.ClickHouse, formats.UInt64)
			require.NoError(t, err)
			state = corpus.Shuffled([][]byte{state}, uint64(count))[0]
			for i, blob := range [][]byte{corpus.Portable64(buckets), corpus.Legacy64(buckets), corpus.Art64(members), state, state} {
				if i == 3 && looksSwapped(members) {
					require.Contains(t, refusal(t, blob, formats.Auto), "look byte-swapped")
					continue
				}
				require.NoError(t, bitmap.Decode(blob, []formats.Format{4: formats.ClickHouse}[i]))
				for _, format := range writable {
					requireMembers(t, members, &bitmap)
					requireConverts(t, &bitmap, members, 64, format, formats.UInt64)
					requireConverts(t, &bitmap, members, 64, format, formats.Elements()[random.IntN(8)])
				}
			}
		}
	}
}

// requireConverts returns a nil blob if a member rightly does not fit.
func requireConverts(t *testing.T, bitmap *formats.Bitmap, members []uint64, bits int, format formats.Format, element formats.Element) ([]uint64, []byte) {
	want, fits := rewiden(members, bits, storedBits(format, element, len(members)), element)
	blob, err := bitmap.Append(nil, format, element)
	if !fits {
		require.ErrorIs(t, err, formats.ErrRange)
		return nil, nil
	}
	require.NoError(t, err)
	requireSame(t, want, oracleMembers(t, blob, format, element), "%v as %v", format, element)

	var stream bytes.Buffer
	writer := formats.NewWriter(&stream)
	writer.LengthPrefix = true
	require.NoError(t, bitmap.Encode(writer, format, element))
	require.NoError(t, writer.Flush())
	require.True(t, bytes.Equal(append(binary.AppendUvarint(nil, uint64(len(blob))), blob...), stream.Bytes()))
	return want, blob
}

func TestDigestDependsOnMembersAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(2027, 2))
	digest := func(blob []byte, format formats.Format, element formats.Element) uint64 {
		sum, err := decode(t, blob, format).Digest(element)
		require.NoError(t, err)
		return sum
	}
	for round := range 400 {
		element := formats.Elements()[round%8]
		members, _ := rewiden(corpus.RandomSet(random, element.Bits()), element.Bits(), 64, element)
		plain := corpus.Portable64(corpus.Buckets(members, false))
		state, err := decode(t, plain, formats.Auto).Append(nil, formats.ClickHouse, element)
		require.NoError(t, err)
		want := digest(plain, formats.Auto, element)
		require.Equal(t, want, digest(corpus.Legacy64(corpus.Buckets(members, true)), formats.Auto, element))
		require.Equal(t, want, digest(state, formats.ClickHouse, element))

		if len(members) > 0 {
			members[random.IntN(len(members))] ^= 1 << random.IntN(64)
			slices.Sort(members)
			require.NotEqual(t, want, digest(corpus.Portable64(corpus.Buckets(members, true)), formats.Auto, formats.UInt64))
		}
	}
}

// Users' tables hold digests, so no release may change them.
func TestDigestsAreStable(t *testing.T) {
	sum := sha256.New()
	for _, vector := range corpus.Vectors() {
		for _, element := range formats.Elements() {
			digest, _ := decode(t, vector.Blob, formats.Auto).Digest(element) // 0 if a member does not fit
			sum.Write(binary.LittleEndian.AppendUint64(nil, digest))
		}
	}
	require.Equal(t, "562d7769f070c2531971b6e3c24613e5faa80deaa76238b7bfbfaf64cf7645cc", hex.EncodeToString(sum.Sum(nil)))
}
