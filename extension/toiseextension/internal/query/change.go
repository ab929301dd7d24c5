package query

import (
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Detail is a change with what the versions on either side of it say.
type Detail struct {
	model.Change
	// Subject is the entity that changed, and Source and Target are the ends of the relation that did, as they were then.
	Subject, Source, Target *model.Entity
	// Attrs are the relation's.
	Attrs    observe.Attrs
	Diff     []model.Delta
	Deletion *model.Deletion
}

// Detail reads what a change did.
func (g *Graph) Detail(change model.Change) Detail {
	detail, at := Detail{Change: change}, change.EventTime
	if change.Change.OfRelation() {
		detail.Source, detail.Target = g.knownAt(change.From, at), g.knownAt(change.To, at)
		after := g.relationAt(change.Relation(), at)
		detail.Attrs = after.Attrs
		switch change.Change {
		case model.RelationAttributeChanged:
			detail.Diff = model.Diff(g.relationAt(change.Relation(), at-1).Attrs, after.Attrs)
		case model.RelationRemoved:
			detail.Deletion = after.Deletion
		}
		return detail
	}

	detail.Subject = g.knownAt(change.Entity, at)
	switch change.Change {
	case model.EntityStateChanged, model.EntityAttributeUpdated:
		detail.Diff = model.Diff(g.knownAt(change.Entity, at-1).State(), detail.Subject.State())
	case model.EntityDeleted:
		detail.Deletion = detail.Subject.Deletion
	}
	return detail
}

// relationAt is knownAt for relations.
func (g *Graph) relationAt(key model.RelationKey, at observe.Time) model.Relation {
	relation, present := g.Relation(key)
	if !present || relation.Since > at {
		relation, _ = g.asOf(at).Relation(key)
	}
	relation.RelationKey = key
	return relation
}
