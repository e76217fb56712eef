// Package list has the two operations on slices that the standard library lacks.
package list

import "slices"

// Map returns the result of change for each item.
func Map[T, U any](items []T, change func(T) U) []U {
	changed := make([]U, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

// Filter returns the wanted items, in a new slice.
func Filter[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
