package query

import (
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// This file tells what changed in a young entity from what is only now being learned about it.

// settled reports whether an entity was there well before an instant, so that all about it has had time to arrive.
func settled(entity *model.Entity, at observe.Time) bool { return entity.FirstSeen.Add(slack) <= at }

func paused(first, then observe.Time) bool { return first.Add(pause) <= then }

// isStarting reports whether a replica's failed state is only that of one that has yet to come up.
func (r *reader) isStarting(n *need, delta model.Delta, at observe.Time) bool {
	worked := delta.Old != nil && !r.g.typeOf(n.entity).MeansFailed(delta.Key, delta.Old.Text)
	if worked || settled(n.entity, at) || r.isRetry(n, at) {
		return false
	}
	// Every replica starts with flags such as ready unset, but not with a named fault.
	faulted := delta.New.Text != "false" && paused(n.entity.FirstSeen, at)
	return !r.g.broken(n.entity) || !faulted && !settled(n.entity, r.span.To)
}

// isRetry reports whether a replica is new in a place that is not, as each attempt of a crashing container is in its pod.
func (r *reader) isRetry(n *need, at observe.Time) bool {
	return !settled(n.entity, at) && r.runsIn(n, func(place *model.Entity) bool { return settled(place, at) })
}

// runsIn reports whether a replica is hosted by another, such as a pod, that passes a test.
func (r *reader) runsIn(n *need, test func(place *model.Entity) bool) bool {
	return slices.ContainsFunc(n.links, func(l link) bool {
		place := r.needs[l.to]
		return l.role == host && place != nil && r.g.typeOf(place.entity).Ephemeral && test(place.entity)
	})
}

// isNewRevision reports whether the first replica of a revision came after those of another, first seen at a given time.
func (r *reader) isNewRevision(n *need, others observe.Time) bool {
	at := n.entity.FirstSeen
	if others.Add(slack) <= at {
		return true
	}
	// A past revision that runs nothing, or a sidecar in a known pod, was there all along and reported late.
	return paused(others, at) && n.entity.Attrs.Text(r.g.typeOf(n.entity).Replicas.Desired) != "0" &&
		!r.runsIn(n, func(place *model.Entity) bool { return !paused(others, place.FirstSeen) })
}

// isNewRelation reports whether an entity was known to be without a relation before it was added. An entity event lists
// all of them, so an earlier one is proof. Telemetry shows them bit by bit, so there it must be the only one to turn up.
func (r *reader) isNewRelation(from *need, added model.Change) bool {
	at := added.EventTime
	if settled(from.entity, at) {
		return true
	}
	if !paused(from.entity.FirstSeen, at) {
		return false
	}
	latecomers := r.latecomers(from.entity, at)
	if latecomers > crowd {
		return false
	}
	claims := r.g.RelationEvidence(added.Relation())
	knewBefore := slices.ContainsFunc(r.g.Evidence(added.From), func(earlier model.Evidence) bool {
		return paused(earlier.FirstSeen, at) && slices.ContainsFunc(claims, func(claim model.Evidence) bool {
			if claim.Source.Rank == observe.RankEntityEvent {
				return claim.Source == earlier.Source
			}
			return claim.Source.Signal == earlier.Source.Signal && latecomers <= 1
		})
	})
	// A claim that was made earlier only waited for its other end to be reported.
	return knewBefore && len(r.g.asOf(at.Add(-pause)).RelationEvidence(added.Relation())) == 0
}

// latecomers counts the dependencies that the whole graph gained while an entity settled.
func (r *reader) latecomers(entity *model.Entity, at observe.Time) uint64 {
	if r.gained > 1 && r.settling.From <= at && at <= r.settling.To {
		return r.gained // an estate settles all at once, so one count serves for all of it
	}
	r.settling, r.gained = Span{From: entity.FirstSeen.Add(pause), To: min(entity.FirstSeen.Add(slack), r.span.To)}, 0
	for class, count := range r.g.Tally(r.settling.window(0)) {
		if class.Change == model.RelationAdded && r.g.Vocabulary().Relation(class.Type).Impact == observe.ImpactDependent {
			r.gained += count
		}
	}
	return r.gained
}
