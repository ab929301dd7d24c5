package graph

import (
	"unique"

	"github.com/tidwall/btree"

	"github.com/toise/toise/extension/toiseextension/internal/model"
)

// adjacency maps pairs of entities to the relations between them, in order of the first and then the second.
type adjacency struct {
	pairs *btree.Map[uint64, *chain]
}

// chain is an immutable list of the relations from one entity to another, in order of type. It nearly always has one.
type chain struct {
	model.Relation
	shape unique.Handle[model.Shape]
	next  *chain
}

func newAdjacency() adjacency { return adjacency{new(btree.Map[uint64, *chain])} }

func pairOf(end, other model.Serial) uint64 { return uint64(end)<<32 | uint64(other) }

func (a adjacency) between(end, other model.Serial) *chain {
	c, _ := a.pairs.Get(pairOf(end, other))
	return c
}

func (a adjacency) set(end, other model.Serial, c *chain) {
	if c == nil {
		a.pairs.Delete(pairOf(end, other))
		return
	}
	a.pairs.Set(pairOf(end, other), c)
}

// each yields an entity's relations, and reports whether the caller wants more.
func (a adjacency) each(end model.Serial, yield func(model.Relation) bool) bool {
	more := true
	a.pairs.Ascend(pairOf(end, 0), func(pair uint64, c *chain) bool {
		if model.Serial(pair>>32) != end {
			return false
		}
		for ; c != nil && more; c = c.next {
			more = yield(c.Relation)
		}
		return more
	})
	return more
}

func (c *chain) with(r model.Relation, shape model.Shape) *chain {
	if c == nil || r.Type < c.Type {
		return &chain{r, unique.Make(shape), c}
	}
	return &chain{c.Relation, c.shape, c.next.with(r, shape)}
}

func (c *chain) without(relationType string) (rest *chain, found bool) {
	switch {
	case c == nil:
		return nil, false
	case c.Type == relationType:
		return c.next, true
	}
	rest, found = c.next.without(relationType)
	return &chain{c.Relation, c.shape, rest}, found
}
