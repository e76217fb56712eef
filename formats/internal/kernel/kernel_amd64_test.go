//go:build !purego

package kernel

import "testing"

func TestWithoutVectorInstructions(t *testing.T) {
	avx2, avx512 := hasAVX2, hasAVX512
	t.Cleanup(func() { hasAVX2, hasAVX512 = avx2, avx512 })
	hasAVX2, hasAVX512 = false, false
	TestKnownAnswers(t)
	TestFewAgainstTheLibrary(t)
	TestSortFindsEveryRepeat(t)
}
