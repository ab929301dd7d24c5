package query

import (
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/model"
)

// Path returns a shortest way between two entities, over relations in either direction, and whether there is one.
//
// It searches from both ends. A side that has more relations ahead of it than the budget waits for the other,
// so a hub is met rather than expanded.
func (g *Graph) Path(from, to model.Serial, relationType string, maxHops int) ([]Hop, bool) {
	if from == to {
		return nil, true
	}
	reach := Reach{RelationType: relationType, Direction: graph.Both}
	near, far := g.walkFrom(from, reach), g.walkFrom(to, reach)
	side, other := near, far
	for hops, budget := 0, 16; hops < maxHops && len(near.frontier) > 0 && len(far.frontier) > 0; side, other = other, side {
		ahead, withinBudget := side.lookAhead(budget)
		if !withinBudget {
			budget *= 2
			continue
		}
		side.advance(slices.DeleteFunc(ahead, func(a arrival) bool { return g.doubtful(a.by.Relation) }))
		hops++
		for _, ours := range side.frontier {
			theirs, met := other.meet(ours)
			if !met {
				continue
			}
			if side == far {
				ours, theirs = theirs, ours
			}
			return join(near.wayBack(ours), far.wayBack(theirs)), true
		}
	}
	return nil, false
}

// meet returns a stop of this walk through which the other, come to theirs, can go on to this one's start.
func (w *walk) meet(theirs stop) (stop, bool) {
	if theirs.serial == w.start.serial {
		return w.start, true
	}
	// What one walk leaves by or crosses in one direction, the other does in the opposite one.
	for _, crossed := range [...]graph.Direction{0, graph.Outgoing, graph.Incoming} {
		for _, exits := range [...]graph.Direction{graph.Both, crossed} {
			if theirs.exits == 0 || exits == 0 || exits|theirs.exits != graph.Both || crossed&theirs.crossed != 0 {
				continue
			}
			if _, seen := w.reached[stop{theirs.serial, exits, crossed}]; seen {
				return stop{theirs.serial, exits, crossed}, true
			}
		}
	}
	return stop{}, false
}

// join makes one path of the ways back from a meeting place to its two ends.
func join(toStart, toEnd []Hop) []Hop {
	slices.Reverse(toStart)
	for _, hop := range toEnd {
		toStart = append(toStart, Hop{hop.From(), hop.Relation})
	}
	return toStart
}
