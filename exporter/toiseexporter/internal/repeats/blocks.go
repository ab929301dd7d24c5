package repeats

import "reflect"

// blocks cuts small slices from large ones, whose pointers the garbage collector follows far more cheaply.
type blocks[T any] struct {
	rest []T
	size int
}

// Blocks start small, so that a small cache stays small, and grow to a little more than the runtime calls large.
const leastItems, mostBytes = 16, 48 << 10

func (b *blocks[T]) cut(n int) []T {
	if len(b.rest) < n {
		b.size = min(max(leastItems, 2*b.size), mostBytes/int(reflect.TypeFor[T]().Size()))
		b.rest = make([]T, max(n, b.size))
	}
	part := b.rest[:n:n]
	b.rest = b.rest[n:]
	return part
}
