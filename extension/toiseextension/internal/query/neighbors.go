package query

import (
	"cmp"
	"math"
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
)

// Neighbor is an entity near another, and the last hop of a shortest way to it.
type Neighbor struct {
	Hop
	Depth int
	// Parallel lists the other relations between the ends of Hop.
	Parallel []Hop
}

// Neighbors returns each entity within reach once, in order of depth and then of serial.
func (g *Graph) Neighbors(root model.Serial, reach Reach) []Neighbor {
	var neighbors []Neighbor
	index := map[model.Serial]int{root: -1}
	w := g.walkFrom(root, reach)
	for depth := 1; depth <= reach.MaxDepth; depth++ {
		ahead, _ := w.lookAhead(math.MaxInt)
		for _, arrival := range ahead {
			hop := arrival.by
			if i, seen := index[hop.To]; !seen {
				index[hop.To] = len(neighbors)
				neighbors = append(neighbors, Neighbor{Hop: hop, Depth: depth})
			} else if i >= 0 && neighbors[i].Depth == depth && neighbors[i].From() == hop.From() {
				neighbors[i].Parallel = append(neighbors[i].Parallel, hop)
			}
		}
		if depth < reach.MaxDepth {
			w.advance(ahead)
		}
	}
	slices.SortFunc(neighbors, func(a, b Neighbor) int { return cmp.Or(a.Depth-b.Depth, cmp.Compare(a.To, b.To)) })
	return neighbors
}
