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
// Nothing explains a deliberate change. A visible failure explains the rest, and any telling sign explains failing calls.
func (s *suspect) canExplain(effect *suspect) bool {
	for _, deliberate := range []sign{rollout, newDependency} {
		if effect.weight[deliberate] > 0 && follows(effect.At, effect.since[deliberate]) {
			return false
		}
	}
	symptomOnly := max(effect.weight[failure], effect.weight[emptied], effect.weight[stateChange]) < telling
	for sign := range signs {
		visible := sign == failure || sign == emptied || sign == failingCalls
		if s.weight[sign] >= telling && (visible || symptomOnly && effect.weight[failingCalls] > 0) && follows(effect.At, s.since[sign]) {
			return true
		}
	}
	return false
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
