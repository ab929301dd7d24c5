package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/toise/toise/extension/toiseextension/observe"
)

// claim finishes a match. Company is the other matches of the same resource, and is nil for an item.
func (sc *scene) claim(m *match, company []*match) observe.Claim {
	c := observe.Claim{
		Key:      m.key,
		Proof:    sc.proof(m, company != nil),
		Attrs:    m.attrs.Pack(sc.tally),
		Links:    sc.set.links(m, company),
		Dials:    m.dials,
		Answers:  m.answers(),
		Lifetime: time.Duration(m.rule.Lifetime),
		Shared:   m.rule.Shared || company != nil && (!m.subject || sc.reporter.Shared || sc.hearsay),
	}
	c.Source = sc.source(m.rule.Name, sc.distinctions(m, &c, company))
	return c
}

func (sc *scene) proof(m *match, ofResource bool) observe.Proof {
	stated := observe.Proof(m.rule.Proof)
	switch {
	case m.isAside():
		return observe.Aside
	case stated == observe.Pulses && sc.reporter.Signal != observe.Metrics:
		return observe.Lives
	case m.rule.Proof != 0:
		return stated
	case sc.hearsay:
		return observe.Exists
	case ofResource && slices.Contains(sc.reporter.Pulses, m.key.Type):
		return observe.Pulses
	}
	return cmp.Or(observe.Proof(sc.reporter.Proof), observe.Lives)
}

func (sc *scene) source(rule string, distinctions []string) observe.Source {
	name := rule + " via " + sc.reporter.Name
	if sc.hearsay {
		name += " of another"
	}
	if len(distinctions) > 0 {
		name += " (" + strings.Join(distinctions, "; ") + ")"
	}
	return observe.Source{Name: name, Signal: sc.reporter.Signal, Rank: observe.RankTelemetry}
}

// distinctions tell a claim's source from others that speak of the same entity, whose claims it must not replace.
// There are as few as that allows, since every source is a hold that the graph must keep.
func (sc *scene) distinctions(m *match, c *observe.Claim, company []*match) (parts []string) {
	add := func(part string) {
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if company != nil && (!c.Shared || sc.reporter.Labels != nil && len(c.Links) > 0) {
		parts = fillAll(sc.reporter.Per, sc.facts)
	}
	if company != nil && c.Shared && c.Attrs != "" {
		add("for " + cmp.Or(sc.facts.Text("service.name"), company[0].key.Type))
	}
	for _, part := range fillAll(m.rule.Per, m.facts) {
		add(part)
	}
	for _, l := range c.Links {
		switch {
		case m.rule.isOneOfMany(l, c.Key):
			add(sc.set.Describe(l.Peer))
		case c.Shared && isAmong(l.Peer, company):
			add("with " + l.Peer.Type)
		}
	}
	return parts
}

// isOneOfMany reports whether other peers may have the same link to the entity. An owner, whose identity
// is part of the entity's, is the only one.
func (r *rule) isOneOfMany(made observe.Link, entity observe.Key) bool {
	if made.Inbound {
		owner := made.Peer.Type != entity.Type && made.Peer.Attrs.Over(entity.Attrs) == entity.Attrs
		return made.Distance == 0 && !owner
	}
	return slices.ContainsFunc(r.Links, func(l link) bool { return l.Many && l.Type == made.Type && l.To == made.Peer.Type })
}

// Describe returns an entity's type and label, as far as its key tells.
func (s *Set) Describe(key observe.Key) string {
	label, _ := s.Vocabulary.Entity(key.Type).Label(key.Type, key.Attrs, "")
	return key.Type + " " + label
}
