package repeats

// blocks cuts small slices from large ones, whose pointers the garbage collector follows far more cheaply.
type blocks[T any] struct {
	rest []T
	size int
}

// Blocks start small, so that a small cache stays small.
const leastBlock, mostBlock = 16, 8192

func (b *blocks[T]) cut(n int) []T {
	if len(b.rest) < n {
		b.size = min(max(leastBlock, 2*b.size), mostBlock)
		b.rest = make([]T, max(n, b.size))
	}
	part := b.rest[:n:n]
	b.rest = b.rest[n:]
	return part
}
