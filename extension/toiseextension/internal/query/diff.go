package query

import (
	"github.com/toise/toise/extension/toiseextension/internal/model"
)

// Outcome is the net effect of a span on one entity or relation.
type Outcome uint8

// The outcomes.
const (
	Appeared Outcome = iota
	Vanished
	Altered
	// Transient things changed, and ended as they began.
	Transient
	outcomes
)

// Difference is how the graph at one instant differs from the graph at an earlier one.
type Difference struct {
	Entities, Relations [outcomes]Net
}

// Net is the things with one outcome: how many there are, and the most recently changed of them.
type Net struct {
	Total int
	// Latest describes each thing as of its last change. Diff is over the whole span.
	Latest []Detail
}

// Diff compares the graph as of the two ends of a span, and lists up to limit things for each outcome.
// Only what was there at both ends is read: for the rest, the first and the last change tell the outcome.
func (g *Graph) Diff(span Span, limit int) Difference {
	type thing struct {
		entity   model.Serial
		relation model.RelationKey
	}
	type story struct {
		last  model.Change
		first model.ChangeType
	}
	var stories []story
	index := make(map[thing]int)
	if span.From < span.To {
		for change := range g.Changes(Span{span.From + 1, span.To}.window(0), "") {
			key := thing{change.Entity, change.Relation()}
			i, seen := index[key]
			if !seen {
				i, index[key] = len(stories), len(stories)
				stories = append(stories, story{last: change})
			}
			stories[i].first = change.Change
		}
	}

	var difference Difference
	for _, story := range stories {
		if g.cancelled() != nil {
			break
		}
		before := story.first != model.EntityCreated && story.first != model.RelationAdded
		after := story.last.Change != model.EntityDeleted && story.last.Change != model.RelationRemoved
		outcome := Transient
		var diff []model.Delta
		switch {
		case before && after:
			if diff = g.netDiff(story.last, span); len(diff) > 0 {
				outcome = Altered
			}
		case before:
			outcome = Vanished
		case after:
			outcome = Appeared
		}

		net := &difference.Entities[outcome]
		if story.last.Change.OfRelation() {
			net = &difference.Relations[outcome]
		}
		if net.Total++; net.Total <= limit {
			detail := g.Detail(story.last)
			detail.Diff = diff
			net.Latest = append(net.Latest, detail)
		}
	}
	return difference
}

func (g *Graph) netDiff(change model.Change, span Span) []model.Delta {
	if key := change.Relation(); change.Change.OfRelation() {
		return model.Diff(g.relationAt(key, span.From).Attrs, g.relationAt(key, span.To).Attrs)
	}
	return model.Diff(g.knownAt(change.Entity, span.From).State(), g.knownAt(change.Entity, span.To).State())
}
