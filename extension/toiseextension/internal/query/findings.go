package query

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// finding is a change that is more than routine.
type finding struct {
	sign sign
	// in is the dependency that it speaks against.
	in *need
	at observe.Time
	// what completes a sentence that starts with the entity.
	what string
	// key is the attribute that showed it, and over is the relation, where one did.
	key  string
	over model.RelationKey
}

// findings reads the changes among the dependencies, and returns those that may cause trouble, oldest first.
func (d *Dependencies) findings() []finding {
	r := &reader{Dependencies: d}
	for _, n := range d.order {
		for _, change := range n.changes {
			switch {
			case change.Entity != 0:
				r.readEntityChange(n, change)
			case change.From == n.entity.Serial && d.covers(change):
				r.readRelationChange(n, d.needs[change.To], change)
			}
		}
		r.readEmptying(n)
	}
	r.readNewRevisions()
	r.dropReplaced()
	slices.SortStableFunc(r.found, func(a, b finding) int { return cmp.Compare(a.at, b.at) })
	return r.found
}

type reader struct {
	*Dependencies
	found []finding
	// born lists the replicas that appeared.
	born []*need
	// settling and gained remember the latest count of latecomers.
	settling Span
	gained   uint64
}

func (r *reader) add(sign sign, in *need, at observe.Time, format string, args ...any) *finding {
	r.found = append(r.found, finding{sign: sign, in: in, at: at, what: fmt.Sprintf(format, args...)})
	return &r.found[len(r.found)-1]
}

// isReplica reports whether another may take an entity's place. None can where it is depended on, or asked about, by name.
func (d *Dependencies) isReplica(n *need) bool {
	return d.g.typeOf(n.entity).Ephemeral && n.parent != nil && n.role != dependency
}

func (r *reader) readEntityChange(n *need, change model.Change) {
	at := change.EventTime
	switch change.Change {
	case model.EntityCreated:
		if r.g.typeOf(n.entity).Ephemeral {
			r.born = append(r.born, n)
			r.readUpdate(n, &model.Entity{}, r.g.knownAt(change.Entity, at), at)
		} else if !n.role.is(part|peer) && r.g.broken(n.entity) { // a spare port is down from the start
			r.readFirstState(n, at)
		}
	case model.EntityDeleted:
		if !r.isReplica(n) {
			r.readDeletion(n, at)
		}
	default:
		r.readUpdate(n, r.g.knownAt(change.Entity, at-1), r.g.knownAt(change.Entity, at), at)
	}
}

// readFirstState finds a lasting thing that had failed before anyone reported it.
func (r *reader) readFirstState(n *need, at observe.Time) {
	for key, value := range r.g.knownAt(n.entity.Serial, at).Attrs.All() {
		if r.g.typeOf(n.entity).MeansFailed(key, value.Text) {
			r.add(failure, n, at, "had failed when first seen (%s is %s)", key, brief(value.Text)).key = key
		}
	}
}

func (r *reader) readDeletion(n *need, at observe.Time) {
	gone := r.g.knownAt(n.entity.Serial, at)
	if gone.Liveness != model.Alive || gone.Deletion == nil {
		return
	}
	switch gone.Deletion.Source {
	case model.ByProducer:
		r.add(failure, n, at, "was deleted")
	case model.ByExpiry:
		// What expires long after its last report, like a database that nobody dials, was not in use.
		if last := gone.Pulse.Last(); last == 0 || at.Sub(last) <= aftermath {
			r.add(failure, n, at, "stopped reporting and expired")
		}
	}
}

// dropReplaced forgets the departure of a troubled replica that a rollout replaced, since the rollout is the news.
func (r *reader) dropReplaced() {
	for i, f := range slices.Backward(r.found) {
		departed := f.sign == failure && f.key == "" && f.in.parent == nil && f.in.entity.Deletion != nil
		if departed && r.g.typeOf(f.in.entity).Ephemeral && slices.ContainsFunc(r.found, func(other finding) bool {
			return other.sign == rollout && follows(f.at, other.at) && r.subjectOf(other.in) == r.subjectOf(f.in)
		}) {
			r.found = slices.Delete(r.found, i, i+1)
		}
	}
}

func (r *reader) readUpdate(n *need, before, after *model.Entity, at observe.Time) {
	kind := r.g.typeOf(after)
	// A replica that is being replaced is silent or not ready on its way out, which is no failure.
	retired := kind.Ephemeral && n.entity.Liveness == model.Ended
	if before.Liveness == model.Alive && after.Liveness == model.Silent && !retired {
		r.add(failure, n, at, "went silent")
	}
	if n.role == dependency && before.Serial != 0 && before.Liveness == model.Alive && after.Liveness == model.Ended {
		r.add(failure, n, at, "ended")
	}
	if after.Liveness != model.Alive {
		return
	}
	for _, delta := range model.Diff(before.Attrs, after.Attrs) {
		switch {
		case delta.New == nil:
		case kind.MeansFailed(delta.Key, delta.New.Text):
			if !kind.Ephemeral || !retired && !r.isStarting(n, delta, at) {
				r.add(failure, n, at, "failed (%s)", describe(delta)).key = delta.Key
			}
		case delta.Key == kind.Replicas.Ready:
		case delta.Old == nil:
			if kind.IsState(delta.Key) && isCount(*delta.New) && r.isRetry(n, at) {
				r.add(stateChange, n, at, "was started again (%s)", describe(delta))
			}
		case delta.Key == kind.Replicas.Desired:
			if !kind.Ephemeral && delta.New.Text == "0" {
				r.add(emptied, n, at, "was scaled to zero (%s)", describe(delta)).key = delta.Key
			} else if !kind.Ephemeral {
				r.add(reconfigured, n, at, "was scaled (%s)", describe(delta))
			}
		case namesVersion(delta.Key):
			if gained(*delta.Old, *delta.New) {
				r.add(rollout, n, at, "changed version (%s)", describe(delta))
			}
		case !kind.IsState(delta.Key):
			if !kind.Ephemeral {
				r.add(reconfigured, n, at, "changed (%s)", describe(delta))
			}
		case r.g.broken(before) && !r.g.broken(after), kind.MeansWorking(delta.Key, delta.New.Text): // a recovery
		case !kind.Ephemeral || isCount(*delta.New): // of a replica's states, only a count such as restarts is news
			r.add(stateChange, n, at, "changed state (%s)", describe(delta)).key = delta.Key
		}
	}
}

func isCount(value observe.Value) bool { return value.Kind == observe.KindInt && value.Text != "0" }

func (r *reader) readRelationChange(from, to *need, change model.Change) {
	if change.Change == model.RelationRemoved {
		return
	}
	key, at := change.Relation(), change.EventTime
	added := change.Change == model.RelationAdded && !r.g.typeOf(from.entity).Ephemeral
	switch r.g.roleOf(key, key.From) {
	case dependency:
		failing := func(at observe.Time) bool { return r.g.relationAt(key, at).Attrs.Text(statusKey) == failingStatus }
		if failing(at) && (change.Change == model.RelationAdded || !failing(at-1)) {
			r.add(failingCalls, to, at, "began to fail most requests from %s", from.entity.Label).over = key
		}
		if added && r.isNewRelation(from, change) && !slices.ContainsFunc(r.dropped(from, change), superseded) {
			r.add(newDependency, to, at, "became a dependency of %s", from.entity.Label)
		}
	case host:
		if !added || !paused(from.entity.FirstSeen, at) {
			return
		}
		if dropped := r.dropped(from, change); len(dropped) > 0 && !slices.ContainsFunc(dropped, superseded) {
			r.add(stateChange, from, at, "moved to %s", to.entity.Label)
		}
	}
}

// dropped returns the targets that an entity let go of as it gained a relation of the same type.
func (r *reader) dropped(from *need, added model.Change) []*model.Entity {
	var targets []*model.Entity
	for _, change := range from.changes {
		if change.Change == model.RelationRemoved && change.From == added.From && change.Type == added.Type &&
			change.To != added.To && abs(change.EventTime.Sub(added.EventTime)) <= slack {
			targets = append(targets, r.g.Known(change.To))
		}
	}
	return targets
}

// superseded reports whether an entity gave way to a better name for the same thing, which changes nothing real.
func superseded(entity *model.Entity) bool {
	return entity.Deletion != nil && entity.Deletion.Source == model.BySupersession
}

// readEmptying finds a service whose last replica stopped, with none to take its place.
func (r *reader) readEmptying(n *need) {
	if kind := r.g.typeOf(n.entity); kind.Ephemeral || n.scope < contents {
		return
	}
	var last observe.Time
	for _, link := range n.links {
		if !link.role.is(member | backend) {
			continue
		}
		replica := r.g.Known(link.to)
		if replica.Liveness != model.Ended && (replica.Deletion == nil || replica.Deletion.Source != model.ByProducer) {
			return
		}
		last = max(last, replica.Since)
	}
	if last >= r.span.From && last != 0 {
		r.add(emptied, n, last, "has no replica left")
	}
}

func describe(delta model.Delta) string {
	if delta.Old == nil {
		return delta.Key + " is " + brief(delta.New.Text)
	}
	return delta.Key + " " + brief(delta.Old.Text) + " → " + brief(delta.New.Text)
}

func brief(text string) string { return Clip(text, 80) }
