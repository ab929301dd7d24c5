package engine

import (
	"cmp"
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/store"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// present is an instant that only open spans cover.
const present = observe.EndOfTime - 1

// precedence orders spans so that the one to believe comes first. None of it moves with a heartbeat, so nothing flaps.
func precedence(a, b *store.Span) int {
	return cmp.Or(
		cmp.Compare(b.Source.Rank, a.Source.Rank),
		cmp.Compare(min(a.Rest, store.Quiet), min(b.Rest, store.Quiet)),
		cmp.Compare(b.First, a.First),
		cmp.Compare(a.Source.Name, b.Source.Name),
		cmp.Compare(a.Source.Signal, b.Source.Signal),
		cmp.Compare(a.Key.Attrs, b.Key.Attrs),
	)
}

// merged is what an entity's spans say at one instant.
type merged struct {
	held     bool
	attrs    observe.Attrs
	liveness model.Liveness
}

// merge combines the spans that cover an instant. They must be in order of precedence.
func (e *Engine) merge(key observe.Key, spans []*store.Span, at observe.Time) (m merged) {
	var life signs
	var previous observe.Claim
	for _, span := range spans {
		if !span.Covers(at) || span.Folded {
			continue
		}
		life.add(span)
		if m.held = m.held || span.Holding(); span.Proof == observe.Withdrawn {
			continue
		}
		if span.Key.Attrs != key.Attrs && span.Key.Attrs != previous.Key.Attrs {
			m.attrs = m.attrs.Over(span.Key.Attrs)
		}
		if span.Attrs != previous.Attrs {
			m.attrs = m.attrs.Over(span.Attrs)
		}
		previous.Key, previous.Attrs = span.Key, span.Attrs
	}
	m.attrs = m.attrs.Keep(func(k string) bool { return k != model.LivenessKey && key.Attrs.Text(k) == "" })
	m.liveness = life.liveness(e.vocabulary.Entity(key.Type), m.attrs)
	return m
}

// mergeHolds is merge for an entity as it is now, edits that are not yet settled included.
func (e *Engine) mergeHolds(t *thing) merged {
	var spans []*store.Span
	for h := range t.members() {
		spans = append(spans, e.span(h))
	}
	slices.SortFunc(spans, precedence)
	return e.merge(t.key, spans, present)
}

// signs is what an entity's spans show of its life.
type signs struct {
	working, quiet, ended bool
	// withdrawn is set if a producer has deleted it, and produced if one still reports it.
	withdrawn, produced bool
}

func (s *signs) add(span *store.Span) {
	lives := span.Proof >= observe.Lives
	s.working = s.working || lives && span.Rest == store.Active
	s.quiet = s.quiet || lives && span.Rest == store.Quiet
	s.ended = s.ended || span.Rest == store.Ended
	s.withdrawn = s.withdrawn || span.Proof == observe.Withdrawn
	s.produced = s.produced || span.Holding() && span.Source.Rank != observe.RankTelemetry
}

func (s *signs) liveness(entityType *observe.EntityType, attrs observe.Attrs) model.Liveness {
	deleted := s.withdrawn && !s.produced
	switch {
	case entityType.EndedWhen.Holds(attrs), deleted && entityType.Ephemeral:
		return model.Ended
	case s.working:
		return model.Alive
	case s.ended, deleted:
		return model.Ended
	case s.quiet:
		return model.Silent
	}
	return model.Alive
}
