package rules

import (
	"slices"

	"github.com/toise/toise/exporter/toiseexporter/internal/facts"
	"github.com/toise/toise/exporter/toiseexporter/internal/notice"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Context returns the claims about an input's resource and all that it runs on. The first is about the most specific.
func (s *Set) Context(in *Input, tally *notice.Tally) []observe.Claim {
	sc := s.stage(in, tally)
	matches := sc.match(s.rules, (*rule).readsResources)
	rest := sc.shareOut(matches)
	refs := sc.entityRefs(in.Resource, rest)
	sc.nameSubject(matches, rest)

	claims := make([]observe.Claim, 0, len(matches)+len(refs))
	for _, m := range matches {
		claims = append(claims, sc.claim(m, matches))
	}
	claims = append(claims, refs...)
	if sc.reporter.isDisappointed(claims) {
		tally.Add(sc.reporter.Otherwise, sc.reporter.Name)
	}
	return claims
}

// isDisappointed reports whether a resource failed to yield what the reporter is there to describe.
func (r *reporter) isDisappointed(claims []observe.Claim) bool {
	return r.Otherwise.Kind != "" && !slices.ContainsFunc(claims, func(c observe.Claim) bool {
		return len(r.Pulses) == 0 || slices.Contains(r.Pulses, c.Key.Type)
	})
}

// Item returns the claims that a datapoint or span makes by itself.
func (s *Set) Item(in *Input, tally *notice.Tally) []observe.Claim {
	sc := s.stage(in, new(notice.Tally)) // the context has counted the resource's faults
	sc.tally = tally
	sc.focus(in)
	matches := sc.match(in.Plan.rules, func(r *rule) bool {
		return len(r.Having) == 0 || sc.facts.First(r.Having...) != ""
	})
	claims := make([]observe.Claim, len(matches))
	for i, m := range matches {
		m.take(sc.facts.With(nil))
		claims[i] = sc.claim(m, nil)
	}
	return claims
}

// Retract withdraws the service that a resource was taken for before it was introduced as something else.
func (s *Set) Retract(in *Input) (claims []observe.Claim) {
	for _, metric := range []string{"up", ""} {
		for _, c := range s.Context(&Input{Plan: s.MetricPlan(metric), Resource: in.Resource}, new(notice.Tally)) {
			if c.Key.Type == "service" || c.Key.Type == "service.instance" {
				claims = append(claims, observe.Claim{Source: c.Source, Key: c.Key, Note: "it is a scrape job, not a service"})
			}
		}
	}
	return claims
}

// HasRule reports whether a rule finds entities of the type in resources.
func (s *Set) HasRule(entityType string) bool { return s.resourceRule(entityType) != nil }

// Imply returns the links and addresses that the facts of an entity would give it as a resource.
func (s *Set) Imply(entityType string, f facts.Facts) ([]observe.Link, []observe.Address) {
	r := s.resourceRule(entityType)
	if r == nil || !r.hold(f) {
		return nil, nil
	}
	m := &match{rule: r, facts: r.let(f)}
	return s.links(m, nil), m.answers()
}

func (s *Set) resourceRule(entityType string) *rule {
	for _, r := range s.rules {
		if r.readsResources() && slices.Contains(r.Entity, entityType) {
			return r
		}
	}
	return nil
}

// Key returns every attribute by which the facts identify an entity of the type, or false if they do not.
func (s *Set) Key(entityType string, f facts.Facts) (observe.Key, bool) {
	var attrs []observe.Attr
	for _, id := range s.Vocabulary.Entity(entityType).Identity {
		if slices.ContainsFunc(id.Keys, func(key string) bool { return !f.Has(key) }) {
			continue
		}
		for _, keys := range [][]string{id.Keys, id.Qualifiers} {
			for _, key := range keys {
				if f.Has(key) {
					attrs = append(attrs, observe.Attr{Key: key, Value: observe.String(f.Text(key))})
				}
			}
		}
	}
	if attrs == nil {
		return observe.Key{}, false
	}
	return observe.Key{Type: entityType, Attrs: observe.NewAttrs(attrs...)}, true
}

// shareOut gives each attribute to the first entity that it describes, and returns those that describe none.
func (sc *scene) shareOut(matches []*match) (rest facts.Facts) {
	rest = sc.facts.With(nil)
	for _, m := range matches {
		for key := range m.key.Attrs.All() {
			delete(rest, key)
		}
	}
	for _, m := range matches {
		m.take(rest)
	}
	return rest
}

// nameSubject marks the most specific entity, and gives it the attributes that no rule wanted.
func (sc *scene) nameSubject(matches []*match, rest facts.Facts) {
	first := slices.IndexFunc(matches, func(m *match) bool { return !m.isAside() })
	if first < 0 {
		return
	}
	matches[first].subject = true
	for key, value := range rest {
		if sc.own && value.Text != "" && !facts.IsDerived(key) && !sc.set.ignore.Match(key) {
			matches[first].attrs[key] = value
		}
	}
}
