package query

import (
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// role is what the entity at the far end of a relation is to the one at the near end, as far as failure goes.
type role uint8

const (
	unrelated role = iota
	// A carrier hosts or owns its load, which cannot work without it.
	carrier
	load
	// A whole is made of members.
	whole
	member
	// A balancer spreads work over its backends.
	balancer
	backend
	// A dependent needs its dependency.
	dependent
	dependency
	// Peers need each other.
	peer
)

// roleOf reads the vocabulary's table of impacts from one end of a relation.
func (g *Graph) roleOf(relation model.RelationKey, near model.Serial) role {
	var source, target role
	switch g.meaningOf(relation).Impact {
	case observe.ImpactHosted:
		source, target = load, carrier
	case observe.ImpactOwning:
		source, target = carrier, load
	case observe.ImpactMember:
		source, target = member, whole
	case observe.ImpactBalanced:
		source, target = balancer, backend
	case observe.ImpactDependent:
		source, target = dependent, dependency
	case observe.ImpactMutual:
		source, target = peer, peer
	}
	switch near {
	case relation.Other(near):
		return unrelated
	case relation.From:
		return target
	default:
		return source
	}
}

// broken reports whether an entity, by its own state, is not doing its job though it should be.
func (g *Graph) broken(entity *model.Entity) bool {
	return entity.Liveness == model.Silent ||
		entity.Liveness == model.Alive && g.typeOf(entity).FailedWhen.Holds(entity.Attrs)
}

// isWorkload reports whether an entity is nothing but the replicas that it runs.
func (g *Graph) isWorkload(entity *model.Entity) bool {
	return g.typeOf(entity).Replicas != observe.Replicas{}
}
