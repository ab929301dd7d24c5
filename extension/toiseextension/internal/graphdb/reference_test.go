package graphdb_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// reference is the graph's meaning, with no regard for cost: it keeps a list of what it was told, and replays it for each question.
type reference struct {
	vocabulary *observe.Vocabulary
	entries    []entry
	identities map[observe.Key]identity
	// histories saves replaying the whole list for each of many questions.
	histories map[observe.Time][]step
}

// entry is a claim as it was told, or a track's lapse.
type entry struct {
	observe.Claim
	at, recorded observe.Time
	lapse        bool
}

// track is one source's word on one identity.
type track struct {
	source observe.Source
	id     string
}

type edge struct{ from, relationType, to string }

// world is the graph at one instant, by id.
type world struct {
	keys      map[string]observe.Key
	attrs     map[string]observe.Attrs
	relations map[edge]observe.Attrs
}

type identity struct {
	id  string
	key observe.Key
}

func (r *reference) identify(key observe.Key) (string, observe.Key) {
	known, ok := r.identities[key]
	if !ok {
		attrs, _ := r.vocabulary.Entity(key.Type).Identify(key.Attrs)
		known = identity{(&model.Entity{Type: key.Type, Hash: model.HashOf(key.Type, attrs)}).ID(), observe.Key{Type: key.Type, Attrs: attrs}}
		r.identities[key] = known
	}
	return known.id, known.key
}

func (r *reference) trackOf(c observe.Claim) track {
	id, _ := r.identify(c.Key)
	return track{c.Source, id}
}

// claims returns the claims in force at asOf, as known at knownAt, weakest source first.
func (r *reference) claims(asOf, knownAt observe.Time) (claims []observe.Claim) {
	current, final, lapsed := map[track]entry{}, map[track]observe.Time{}, map[track]bool{}
	for _, e := range r.entries {
		switch t := r.trackOf(e.Claim); {
		case e.recorded > knownAt:
		case e.lapse:
			lapsed[t] = true
		default:
			if e.at > final[t] {
				final[t], lapsed[t] = e.at, false
			}
			if e.at <= asOf && e.at > current[t].at {
				current[t] = e
			}
		}
	}
	for t, e := range current {
		held := e.at == final[t] && !lapsed[t]
		if e.Proof != observe.Withdrawn && (held || asOf < e.at.Add(e.Lifetime)) {
			claims = append(claims, e.Claim)
		}
	}
	slices.SortFunc(claims, func(a, b observe.Claim) int { return cmp.Compare(a.Source.Rank, b.Source.Rank) })
	return claims
}

func (r *reference) world(asOf, knownAt observe.Time) world {
	claims := r.claims(asOf, knownAt)
	// A key means the one claimed key that has all of it and more, if there is just one.
	meaning := func(key observe.Key) (string, observe.Key) {
		fuller := map[string]observe.Key{}
		for _, c := range claims {
			if id, identity := r.identify(c.Key); c.Key.Type == key.Type && c.Key != key && key.Attrs.Over(c.Key.Attrs) == c.Key.Attrs {
				fuller[id] = identity
			}
		}
		for id, identity := range fuller {
			if len(fuller) == 1 {
				return id, identity
			}
		}
		return r.identify(key)
	}
	w := world{map[string]observe.Key{}, map[string]observe.Attrs{}, map[edge]observe.Attrs{}}
	for _, c := range claims {
		id, identity := meaning(c.Key)
		w.keys[id] = identity
		w.attrs[id] = c.Attrs.Over(c.Key.Attrs).Over(w.attrs[id]).Keep(func(k string) bool { return identity.Attrs.Text(k) == "" })
		for _, link := range c.Links {
			peer, _ := meaning(link.Peer)
			e := edge{id, link.Type, peer}
			if link.Inbound {
				e.from, e.to = e.to, e.from
			}
			w.relations[e] = link.Attrs.Over(w.relations[e])
		}
	}
	maps.DeleteFunc(w.relations, func(e edge, _ observe.Attrs) bool { return w.keys[e.from].Type == "" || w.keys[e.to].Type == "" })
	return w
}

// step is a change, and the entities whose histories have it.
type step struct {
	at         observe.Time
	change     model.ChangeType
	subject    edge
	before, to observe.Attrs
}

func (s step) String() string {
	return fmt.Sprintf("%s %s %v %q>%q", s.at, s.change, s.subject, s.before, s.to)
}

func lines(steps []step) (lines []string) {
	for _, s := range steps {
		lines = append(lines, s.String())
	}
	slices.Sort(lines)
	return lines
}

// history compares the world at each instant at which it could differ from the one before.
func (r *reference) history(knownAt observe.Time) (steps []step) {
	if steps, ok := r.histories[knownAt]; ok {
		return slices.Clone(steps)
	}
	var instants []observe.Time
	for _, e := range r.entries {
		if !e.lapse && e.recorded <= knownAt {
			instants = append(instants, e.at, e.at.Add(e.Lifetime))
		}
	}
	slices.Sort(instants)
	var before world
	for _, at := range slices.Compact(instants) {
		if at > knownAt {
			break
		}
		now := r.world(at, knownAt)
		steps = append(steps, stepsBetween(before, now, at)...)
		before = now
	}
	r.histories = map[observe.Time][]step{knownAt: slices.Clone(steps)}
	return steps
}

func stepsBetween(before, now world, at observe.Time) (steps []step) {
	for id, attrs := range now.attrs {
		switch old, was := before.attrs[id]; {
		case !was:
			steps = append(steps, step{at, model.EntityCreated, edge{from: id}, "", attrs})
		case old.Text("status") != attrs.Text("status"):
			steps = append(steps, step{at, model.EntityStateChanged, edge{from: id}, old, attrs})
		case old != attrs:
			steps = append(steps, step{at, model.EntityAttributeUpdated, edge{from: id}, old, attrs})
		}
	}
	for id, old := range before.attrs {
		if _, is := now.attrs[id]; !is {
			steps = append(steps, step{at, model.EntityDeleted, edge{from: id}, old, old})
		}
	}
	for e, attrs := range now.relations {
		if old, was := before.relations[e]; !was {
			steps = append(steps, step{at, model.RelationAdded, e, "", attrs})
		} else if old != attrs {
			steps = append(steps, step{at, model.RelationAttributeChanged, e, old, attrs})
		}
	}
	for e, old := range before.relations {
		if _, is := now.relations[e]; !is {
			steps = append(steps, step{at, model.RelationRemoved, e, old, old})
		}
	}
	return steps
}

// sweep lapses each track whose newest report, or the last start if that is later, arrived a lifetime ago.
func (r *reference) sweep(now, started observe.Time) {
	final := map[track]entry{}
	for _, e := range r.entries {
		if t := r.trackOf(e.Claim); !e.lapse && e.at > final[t].at {
			final[t] = e
		}
	}
	for _, e := range final {
		if now.Sub(max(e.recorded, started)) >= e.Lifetime-time.Millisecond {
			r.entries = append(r.entries, entry{Claim: e.Claim, recorded: now, lapse: true})
		}
	}
}
