package rules

import (
	"maps"
	"slices"

	"github.com/toise/toise/exporter/toiseexporter/internal/facts"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// match is a rule that applies, on its way to becoming a claim.
type match struct {
	rule *rule
	// facts include what the rule lets.
	facts facts.Facts
	key   observe.Key
	attrs facts.Facts
	dials []string
	// subject marks the most specific entity of a resource.
	subject bool
}

func (sc *scene) match(rules []*rule, eligible func(*rule) bool) (matches []*match) {
	for _, r := range rules {
		if !eligible(r) || !r.hold(sc.facts) {
			continue
		}
		m := &match{rule: r, facts: r.let(sc.facts)}
		m.dials = fillAll(r.Dials, m.facts)
		if sc.set.identify(m) && m.describe() {
			matches = append(matches, m)
		}
	}
	return matches
}

func (r *rule) let(f facts.Facts) facts.Facts {
	if len(r.Let) == 0 {
		return f
	}
	return f.With(r.Let.eval(f))
}

func (s *Set) identify(m *match) (ok bool) {
	if len(m.rule.Entity) == 0 && len(m.dials) > 0 {
		// An aside needs a key, though it never puts one in the graph.
		m.key = observe.Key{Type: "network.endpoint", Attrs: observe.Pairs("dialled", m.dials[0])}
		return true
	}
	for _, name := range m.rule.Entity {
		if m.key, ok = s.Key(name, m.facts); ok {
			return true
		}
	}
	return false
}

// describe works out the rule's own attributes, and reports whether the datapoint shows all of its states.
func (m *match) describe() bool {
	m.attrs = m.rule.Set.eval(m.facts)
	for key, e := range m.rule.State {
		// A state that is named by an attribute has one point for each of its values, and all but the current one are zero.
		named := slices.ContainsFunc(e.From.reads(), func(key string) bool { return key != "$value" && m.facts.Has(key) })
		if m.attrs[key] = e.eval(m.facts); !m.attrs.Has(key) || named && m.facts.Text("$value") == "0" {
			return false
		}
	}
	maps.DeleteFunc(m.attrs, func(_ string, value observe.Value) bool { return value.Text == "" })
	return true
}

// take moves the attributes that the rule wants out of pool.
func (m *match) take(pool facts.Facts) {
	if len(m.rule.Attributes) == 0 {
		return
	}
	for key, value := range pool {
		if value.Text != "" && !facts.IsDerived(key) && m.rule.Attributes.Match(key) {
			m.attrs[key] = value
			delete(pool, key)
		}
	}
}

func (m *match) isAside() bool {
	return len(m.rule.Entity) == 0 || observe.Proof(m.rule.Proof) == observe.Aside
}

func (m *match) answers() (addresses []observe.Address) {
	for basis, templates := range [...][]template{observe.Named: m.rule.Answers, observe.Assigned: m.rule.Assigned, observe.Fronted: m.rule.Fronts} {
		for _, name := range fillAll(templates, m.facts) {
			addresses = append(addresses, observe.Address{Name: name, Basis: observe.Basis(basis)})
		}
	}
	return addresses
}

// links returns the rule's links. Those that a nearer link is sure to beat, since its peer is in company, are left out.
func (s *Set) links(m *match, company []*match) (links []observe.Link) {
	for i := range m.rule.Links {
		l := &m.rule.Links[i]
		if !l.hold(m.facts) {
			continue
		}
		f := m.facts
		if l.With != nil {
			f = l.With.eval(f)
		}
		peer, ok := s.Key(l.peerType(), f)
		beaten := slices.ContainsFunc(links, func(nearer observe.Link) bool {
			return nearer.Type == l.Type && 0 < nearer.Distance && nearer.Distance < l.Distance && isCertain(nearer.Peer, company)
		})
		if ok && !beaten {
			links = append(links, observe.Link{Type: l.Type, Peer: peer, Inbound: l.From != "", Distance: l.Distance})
		}
	}
	return links
}

func isAmong(key observe.Key, company []*match) bool {
	return slices.ContainsFunc(company, func(m *match) bool { return m.key == key && !m.isAside() })
}

// isCertain leaves out a match that dials, which may turn out to be something else.
func isCertain(key observe.Key, company []*match) bool {
	return slices.ContainsFunc(company, func(m *match) bool { return m.key == key && !m.isAside() && len(m.dials) == 0 })
}

func fillAll(templates []template, f facts.Facts) (texts []string) {
	for _, t := range templates {
		for _, text := range t.fillEach(f) {
			if !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	return texts
}
