// Package list has the few operations on slices that the standard library lacks.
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

// Set returns a map that is true for each item.
func Set[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// GroupBy puts items with the same key together. Groups and items keep their order.
func GroupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	positions := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, known := positions[k]; !known {
			positions[k], groups = len(groups), append(groups, nil)
		}
		groups[positions[k]] = append(groups[positions[k]], item)
	}
	return groups
}
