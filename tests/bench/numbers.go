package main

import (
	"fmt"
	"math"
	"time"
)

// measured is false if either job did not run.
func measured(ratio float64) bool { return ratio > 0 && !math.IsInf(ratio, 0) }

func multiple(ratio float64) string {
	switch {
	case !measured(ratio):
		return "-"
	case ratio < 9.95:
		return fmt.Sprintf("%.2f", ratio)
	case ratio < 99.5:
		return fmt.Sprintf("%.1f", ratio)
	default:
		return fmt.Sprintf("%.0f", ratio)
	}
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }
