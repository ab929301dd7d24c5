package engine

// pool hands out values from large blocks, and takes them back. The garbage collector follows a pointer into a large
// block far more cheaply than one to a small object, and it would otherwise spend longer on a big graph than ingest does.
type pool[T any] struct {
	block []T
	free  []*T
	made  int
}

// Blocks start small, so that a small graph stays small.
const leastBlock, mostBlock = 16, 4096

func (p *pool[T]) get(value T) (item *T) {
	if last := len(p.free) - 1; last >= 0 {
		item, p.free = p.free[last], p.free[:last]
	} else {
		if len(p.block) == 0 {
			p.block = make([]T, min(max(leastBlock, p.made), mostBlock))
			p.made += len(p.block)
		}
		item, p.block = &p.block[0], p.block[1:]
	}
	*item = value
	return item
}

func (p *pool[T]) put(item *T) {
	*item = *new(T)
	p.free = append(p.free, item)
}
