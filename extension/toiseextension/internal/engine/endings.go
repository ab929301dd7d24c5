package engine

import (
	"iter"
	"slices"
	"time"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/store"
	"github.com/toise/toise/extension/toiseextension/observe"
)

const (
	// surge is how long before an old member stops its replacement may have started.
	surge = 2 * time.Minute
	// maxNesting bounds a walk over relations that should form no cycle, but could.
	maxNesting = 6
)

// stop is how an entity's reports came to an end.
type stop struct {
	entity *model.Entity
	holds  []*hold
	last   observe.Time
	// grace is how long it took for them to be missed.
	grace time.Duration
	// steady is set if they had a rhythm, so that their absence means something.
	steady bool
	// listed is set if a third party has gone on reporting the entity since.
	listed bool
	// stranded is set if the machine under it is silent.
	stranded bool
}

// considerEnding marks an entity as ended if its reports have stopped, and there is a sign that this was meant.
func (e *Engine) considerEnding(t *thing, considered map[*thing]bool) {
	if considered[t] {
		return
	}
	considered[t] = true
	s, stopped := e.stopOf(t)
	if !stopped {
		return
	}
	for _, sign := range []sign{e.declaredEnded, e.hostEnded, e.nameTaken, e.membersEnded, e.replaced, e.scaledDown} {
		at, ok := sign(&s, considered)
		if !ok {
			continue
		}
		if at.Sub(s.last) <= s.grace {
			at = s.last // the reason came before anyone could have missed it, so it was never silent
		}
		for _, h := range s.holds {
			e.rest(h, store.Ended, at)
		}
		return
	}
}

// sign looks for one kind of reason for a stop, and returns its time.
type sign func(s *stop, considered map[*thing]bool) (observe.Time, bool)

// declaredEnded: it has been deleted, or its state says that it is done.
func (e *Engine) declaredEnded(s *stop, _ map[*thing]bool) (observe.Time, bool) {
	return s.entity.Since, s.entity.Liveness == model.Ended
}

func (e *Engine) stopOf(t *thing) (s stop, stopped bool) {
	if s.entity = e.live.Entity(t.serial); s.entity == nil {
		return s, false
	}
	var witnesses []*hold
	for h := range t.members() {
		if h.showsLife() {
			s.holds = append(s.holds, h)
		} else if h.holding() {
			witnesses = append(witnesses, h)
		}
	}
	if len(s.holds) == 0 { // it is known only by hearsay, and the talk has stopped
		s.holds = slices.DeleteFunc(slices.Clone(witnesses), func(h *hold) bool { return !h.steady() })
	}
	for _, h := range s.holds {
		if h.Rest == store.Active && e.unheard(h) < e.overdueAfter(h) {
			return s, false
		}
		s.last, s.steady, s.grace = max(s.last, h.Last), s.steady || h.steady(), max(s.grace, e.overdueAfter(h))
	}
	s.listed = slices.ContainsFunc(witnesses, func(h *hold) bool {
		return h.Last > s.last.Add(s.grace/2) && (!h.steady() || e.unheard(h) < e.overdueAfter(h))
	})
	return s, len(s.holds) > 0
}

// hostEnded: what it ran on has ended. On the way, it finds whether that has fallen silent instead.
func (e *Engine) hostEnded(s *stop, considered map[*thing]bool) (observe.Time, bool) {
	for host := range e.reach(s.entity, observe.ImpactHosted, graph.Outgoing, maxNesting) {
		if at, ended := e.endedAt(host, considered); ended {
			return at, true
		}
		if !e.vocabulary.Entity(host.Type).Ephemeral && e.current(host.Serial).liveness == model.Silent {
			s.stranded = true
		}
	}
	return 0, false
}

// endedAt returns when an entity ended, if it has by the end of this command.
func (e *Engine) endedAt(entity *model.Entity, considered map[*thing]bool) (at observe.Time, ended bool) {
	if entity.Liveness == model.Ended {
		return entity.Since, true
	}
	t := e.things.bySerial[entity.Serial]
	e.considerEnding(t, considered)
	for h := range t.members() {
		if h.Rest == store.Ended {
			at = max(at, h.Since)
		}
	}
	return at, at != 0 && e.current(t.serial).liveness == model.Ended
}

// nameTaken: a newer incarnation has its name.
func (e *Engine) nameTaken(s *stop, _ map[*thing]bool) (observe.Time, bool) {
	t, entityType := e.things.bySerial[s.entity.Serial], e.vocabulary.Entity(s.entity.Type)
	for _, id := range entityType.Identity {
		if !id.Reused || !entityType.Ephemeral {
			continue
		}
		for _, other := range e.things.beside(t, shelvesOf(t, entityType, id)) {
			born := other.firstReport()
			newer := other.strength == t.strength && born != observe.EndOfTime && born > t.firstReport() && born >= s.last.Add(-surge)
			if newer && !s.listed && incarnationAt([]*thing{t, other}, id, born) == other {
				return born, true
			}
		}
	}
	return 0, false
}

// membersEnded: it is a whole, and all of its members have ended.
func (e *Engine) membersEnded(s *stop, considered map[*thing]bool) (last observe.Time, all bool) {
	for member := range e.reach(s.entity, observe.ImpactMember, graph.Incoming, 1) {
		at, ended := e.endedAt(member, considered)
		if !ended {
			return 0, false
		}
		last, all = max(last, at), true
	}
	return last, all
}

// replaced: its whole has gained a member for it, and for each of the others that stopped at about the same time.
func (e *Engine) replaced(s *stop, _ map[*thing]bool) (observe.Time, bool) {
	if !e.vocabulary.Entity(s.entity.Type).Ephemeral || s.listed {
		return 0, false
	}
	earliest := max(s.last.Add(-surge), min(s.last, s.entity.FirstSeen.Add(e.settings.MinSilence)))
	if s.stranded || !s.steady {
		earliest = s.last
	}
	var arrivals []observe.Time
	taken := 0
	for sibling := range e.siblings(s.entity) {
		t := e.things.bySerial[sibling.Serial]
		if sibling.FirstSeen > earliest && (s.steady || e.sameMachine(s.entity, sibling)) {
			arrivals = append(arrivals, sibling.FirstSeen)
		}
		if t.lastReport() > earliest.Add(-surge) && e.current(t.serial).liveness == model.Ended {
			taken++
		}
	}
	if len(arrivals) <= taken {
		return 0, false
	}
	slices.Sort(arrivals)
	return arrivals[taken], true
}

// scaledDown: its workload has been heard from since, and has all the replicas that it wants.
func (e *Engine) scaledDown(s *stop, _ map[*thing]bool) (observe.Time, bool) {
	if !e.vocabulary.Entity(s.entity.Type).Ephemeral || !s.steady || s.listed {
		return 0, false
	}
	for whole := range e.reach(s.entity, observe.ImpactMember, graph.Outgoing, maxNesting) {
		// It takes a workload a while to notice that a machine has died, and then its count changes.
		if whole.Pulse.Last() > s.last && (!s.stranded || whole.Since > s.last) && e.vocabulary.Entity(whole.Type).Replicas.Met(whole.Attrs) {
			return whole.Since, true
		}
	}
	return 0, false
}

// siblings yields the other entities of a type that are members of the same wholes.
func (e *Engine) siblings(entity *model.Entity) iter.Seq[*model.Entity] {
	return func(yield func(*model.Entity) bool) {
		seen := map[model.Serial]bool{entity.Serial: true}
		for whole := range e.reach(entity, observe.ImpactMember, graph.Outgoing, maxNesting) {
			for member := range e.reach(whole, observe.ImpactMember, graph.Incoming, maxNesting) {
				if member.Type == entity.Type && !seen[member.Serial] {
					if seen[member.Serial] = true; !yield(member) {
						return
					}
				}
			}
		}
	}
}

func (e *Engine) sameMachine(a, b *model.Entity) bool {
	hosts := slices.Collect(e.reach(a, observe.ImpactHosted, graph.Outgoing, maxNesting))
	for host := range e.reach(b, observe.ImpactHosted, graph.Outgoing, maxNesting) {
		if slices.Contains(hosts, host) {
			return true
		}
	}
	return false
}

// reach yields the entities within some steps over relations of one impact, nearest first, and stops short of groupings.
func (e *Engine) reach(from *model.Entity, impact observe.Impact, direction graph.Direction, steps int) iter.Seq[*model.Entity] {
	return func(yield func(*model.Entity) bool) {
		seen := map[model.Serial]bool{from.Serial: true}
		for level, left := []model.Serial{from.Serial}, steps; len(level) > 0 && left > 0; left-- {
			var next []model.Serial
			for _, serial := range level {
				for r := range e.live.Relations(serial, direction) {
					if other := r.Other(serial); e.vocabulary.Relation(r.Type).Impact == impact && !seen[other] {
						seen[other] = true
						next = append(next, other)
					}
				}
			}
			level = slices.DeleteFunc(next, func(serial model.Serial) bool { return e.vocabulary.Entity(e.live.Entity(serial).Type).Grouping })
			if slices.ContainsFunc(level, func(serial model.Serial) bool { return !yield(e.live.Entity(serial)) }) {
				return
			}
		}
	}
}
