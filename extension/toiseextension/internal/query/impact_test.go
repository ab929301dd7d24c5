package query_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/query"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// reference applies the rules of impact to every relation, again and again, until nothing changes.
type reference struct {
	*sketch
	roots, down, outright, risk map[int]bool
}

func (r *reference) impactOf(e edge) observe.Impact {
	return r.vocabulary.Relation(e.relationType).Impact
}

func (r *reference) kind(n int) *observe.EntityType {
	return r.vocabulary.Entity(r.nodes[n].entityType)
}

func (r *reference) passes(n int) bool { return r.roots[n] || !r.kind(n).Grouping }

func (r *reference) crippled(n int) bool {
	return r.nodes[n].failed || slices.ContainsFunc(r.edges, func(e edge) bool {
		return e.from == n && r.impactOf(e) == observe.ImpactHosted && r.crippled(e.to)
	})
}

// members adds the members at the bottom of n, and reports whether n has any below it at all.
func (r *reference) members(n, top int, into map[int]bool) (isWhole bool) {
	for _, e := range r.edges {
		part := -1
		if e.to == n && r.impactOf(e) == observe.ImpactMember {
			part = e.from
		} else if e.from == n && n == top && r.impactOf(e) == observe.ImpactBalanced {
			part = e.to
		}
		if part < 0 {
			continue
		}
		isWhole = true
		if part == top || r.nodes[part].ended {
			continue
		}
		barred := r.kind(part).Grouping && !r.roots[part]
		if !barred && !r.members(part, top, into) && r.kind(part).Replicas.Desired == "" {
			into[part] = true
		}
	}
	return isWhole
}

func (r *reference) count(n int) (lost, of int, hit bool) {
	members := map[int]bool{}
	r.members(n, n, members)
	for member := range members {
		if hit = hit || r.down[member]; r.down[member] || r.crippled(member) {
			lost++
		}
	}
	return lost, len(members), hit
}

func (r *reference) settle(rules func(mark func(set map[int]bool, n int, when bool))) {
	for changed := true; changed; {
		changed = false
		rules(func(set map[int]bool, n int, when bool) {
			if when && !set[n] && !r.nodes[n].ended {
				set[n], changed = true, true
			}
		})
	}
}

func (r *reference) effects() map[string]string {
	r.down, r.outright, r.risk = maps.Clone(r.roots), maps.Clone(r.roots), map[int]bool{}
	failed := func(n int) bool { return r.down[n] && r.passes(n) }
	r.settle(func(mark func(map[int]bool, int, bool)) {
		for _, e := range r.edges {
			mark(r.outright, e.from, r.impactOf(e) == observe.ImpactHosted && failed(e.to))
			mark(r.outright, e.to, r.impactOf(e) == observe.ImpactOwning && failed(e.from))
			mark(r.outright, e.from, r.impactOf(e) == observe.ImpactMember && failed(e.to) && r.outright[e.to])
		}
		for n := range r.nodes {
			lost, of, hit := r.count(n)
			mark(r.down, n, r.outright[n] || hit && lost == of)
		}
	})
	r.settle(func(mark func(map[int]bool, int, bool)) {
		for _, e := range r.edges {
			var forward, backward bool
			switch r.impactOf(e) {
			case observe.ImpactDependent:
				backward = failed(e.to) || r.risk[e.to]
			case observe.ImpactMutual:
				forward, backward = failed(e.from), failed(e.to)
			case observe.ImpactHosted, observe.ImpactBalanced:
				backward = r.risk[e.to]
			case observe.ImpactOwning, observe.ImpactMember:
				forward = r.risk[e.from]
			}
			mark(r.risk, e.to, forward && !r.down[e.to] && r.passes(e.to))
			mark(r.risk, e.from, backward && !r.down[e.from] && r.passes(e.from))
		}
	})

	effects := map[string]string{}
	for n := range r.nodes {
		name := fmt.Sprint("n", n)
		switch lost, of, hit := r.count(n); {
		case r.roots[n] || r.nodes[n].ended:
		case r.down[n]:
			effects[name] = "down"
		case hit && r.passes(n):
			effects[name] = fmt.Sprintf("degraded %d/%d", lost, of)
		case r.risk[n]:
			effects[name] = "at_risk"
		}
	}
	return effects
}

func TestImpactAgreesWithBruteForce(t *testing.T) {
	seen := map[query.Effect]int{}
	forRandomGraphs(t, func(t *testing.T, s *sketch, g *query.Graph, rng *rand.Rand) {
		for root := range s.nodes {
			roots, failing := map[int]bool{root: true}, []model.Serial{s.serials[root]}
			for range rng.IntN(3) {
				also := rng.IntN(len(s.nodes))
				roots[also], failing = true, append(failing, s.serials[also])
			}
			got, impacted := map[string]string{}, g.Impact(failing)
			for _, hit := range impacted {
				seen[hit.Effect]++
				if got[hit.Entity.Name] = hit.Effect.String(); hit.Effect == query.Degraded {
					got[hit.Entity.Name] += fmt.Sprintf(" %d/%d", hit.Lost, hit.Of)
				}
				listed := slices.ContainsFunc(impacted, func(other *query.Impacted) bool { return other.To == hit.From() })
				assert.True(t, listed || slices.Contains(failing, hit.From()), "%s is hit through something that is not hit", hit.Entity.Name)
			}
			require.Equal(t, (&reference{sketch: s, roots: roots}).effects(), got, "when %v fail", roots)
		}
	})
	assert.Len(t, seen, 3, "the graphs show every effect")
}
