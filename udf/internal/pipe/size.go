// Package pipe makes a worker's pipes fast while it is busy, and cheap while it is idle.
package pipe

const (
	idlePipeBytes = 64 << 10 // Linux's default
	busyPipeBytes = 1 << 20  // the most that Linux allows by default
)
