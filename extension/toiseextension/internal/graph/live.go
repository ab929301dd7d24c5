package graph

import (
	"iter"

	"github.com/toise/toise/extension/toiseextension/internal/model"
)

// live is the graph as it is now. What is in it comes from memory.
type live struct{ moment }

func (v *live) Counts() Counts { return v.state.Live.counts }

func (v *live) Entity(serial model.Serial) *model.Entity { return v.state.Live.Entity(serial) }

func (v *live) LastKnown(serial model.Serial) *model.Entity {
	if e := v.Entity(serial); e != nil {
		return e
	}
	return v.storedEntity(serial)
}

func (v *live) Select(filter Filter, after model.Serial) iter.Seq[*model.Entity] {
	return v.state.Live.find(filter, after)
}

func (v *live) Count(filter Filter) int {
	if terms := filter.terms(); len(terms) > 0 {
		return v.state.Live.index.count(terms)
	}
	return v.state.Live.entities.Len()
}

func (v *live) Relations(serial model.Serial, direction Direction) iter.Seq[model.Relation] {
	return v.state.Live.Relations(serial, direction)
}

func (v *live) Relation(key model.RelationKey) (model.Relation, bool) {
	if r, _, ok := v.state.Live.Relation(key); ok {
		return r, true
	}
	return v.storedRelation(key)
}

func (p *Projection) find(filter Filter, after model.Serial) iter.Seq[*model.Entity] {
	return func(yield func(*model.Entity) bool) {
		terms := filter.terms()
		if len(terms) == 0 {
			p.entities.Ascend(after, func(serial model.Serial, e *model.Entity) bool { return serial == after || yield(e) })
			return
		}
		for serial := range p.index.find(terms, after) {
			if !yield(p.Entity(serial)) {
				return
			}
		}
	}
}
