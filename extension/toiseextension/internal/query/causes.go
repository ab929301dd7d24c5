package query

import (
	"cmp"
	"slices"
)

// demoteEffects puts each suspect below those that it depends on and that can explain it. They come likeliest first.
func (d *Dependencies) demoteEffects(suspects []*suspect) {
	const compared = 100 // bounds the work; what is weaker than so many others explains nothing
	suspects = suspects[:min(len(suspects), compared)]
	dependents := make(map[*suspect]map[*need]bool)
	for _, s := range suspects {
		dependents[s] = s.subject.dependents()
	}
	explains := func(cause, effect *suspect) bool {
		return cause != effect && dependents[cause][effect.subject] && cause.canExplain(effect)
	}
	// Deeper suspects have more dependents, so each cause is settled before its effects.
	deepestFirst := slices.Clone(suspects)
	slices.SortStableFunc(deepestFirst, func(a, b *suspect) int {
		return cmp.Or(len(dependents[b])-len(dependents[a]), cmp.Compare(a.At, b.At))
	})
	for i, effect := range deepestFirst {
		var cause *suspect
		for _, other := range deepestFirst[:i] {
			if explains(other, effect) && (cause == nil || other.Score > cause.Score) {
				cause = other
			}
		}
		if cause != nil {
			effect.Score = asEffect * min(effect.Score, cause.Score)
			effect.Reasons = append(effect.Reasons, "probably an effect of "+cause.Entity.Label+", on which it depends")
		}
	}
}

// canExplain reports whether one suspect's signs account for another's, given that the other depends on it.
// Nothing explains a deliberate change.
func (s *suspect) canExplain(effect *suspect) bool {
	for _, deliberate := range []sign{rollout, newDependency} {
		if effect.weight[deliberate] > 0 && follows(effect.At, effect.since[deliberate]) {
			return false
		}
	}
	for sign := range signs {
		if s.shows(sign) && s.explainsBy(sign, effect) {
			return true
		}
	}
	return false
}

func (s *suspect) explainsBy(cause sign, effect *suspect) bool {
	lead, inAftermath := effect.At.Sub(s.since[cause]), follows(effect.At, s.since[cause])
	if cause.isOutage() {
		// An outage explains anything in its aftermath. A complete one explains symptoms for as long as it lasts.
		return inAftermath || lead > 0 && s.holding[cause] && s.weight[cause] == weights[cause] && effect.showsOnlySymptoms()
	}
	if effect.weight[failingCalls] > 0 && !effect.shows(failure) && !effect.shows(emptied) && !effect.shows(stateChange) {
		return inAftermath
	}
	// Most changes are harmless, so one explains a dependent's state only if that followed promptly.
	alike := cause == stateChange && effect.shows(stateChange) && !effect.shows(failure) && !effect.shows(emptied)
	return lead >= 0 && lead <= promptly && (alike || effect.showsOnlySymptoms())
}

func (s *suspect) shows(sign sign) bool { return s.weight[sign] >= telling }

func (s *suspect) showsOnlySymptoms() (some bool) {
	for _, sign := range []sign{failure, emptied, failingCalls, stateChange} {
		if s.shows(sign) && !s.symptom[sign] {
			return false
		}
		some = some || s.weight[sign] > 0 && s.symptom[sign]
	}
	return some
}

// dependents returns what depends on a need at any distance, and the need itself.
func (n *need) dependents() map[*need]bool {
	found := map[*need]bool{n: true}
	for queue := []*need{n}; len(queue) > 0; queue = queue[1:] {
		for _, next := range queue[0].neededBy {
			if !found[next] {
				found[next] = true
				queue = append(queue, next)
			}
		}
	}
	return found
}
