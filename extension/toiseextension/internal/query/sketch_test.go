package query_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/query"
	"github.com/toise/toise/extension/toiseextension/internal/query/querytest"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// sketch is a small graph as plain lists, for references that share no code with the queries.
type sketch struct {
	nodes      []node
	edges      []edge
	vocabulary *observe.Vocabulary
	serials    []model.Serial
}

type node struct {
	entityType    string
	failed, ended bool
}

type edge struct {
	from, to     int
	relationType string
}

var (
	entityTypes   = []string{"service", "service", "host", "k8s.pod", "k8s.pod", "k8s.pod", "k8s.replicaset", "cloud.zone", "network.endpoint", "team"}
	relationTypes = []string{"runs_on", "part_of", "part_of", "routes_to", "calls", "calls", "has_disk", "connected_to", "monitors", "likes"}
)

// randomSketch joins any two types by any relation, which is harder than any real estate. Calls and links have cycles;
// hosting and membership do not.
func randomSketch(rng *rand.Rand) *sketch {
	s := &sketch{nodes: make([]node, 4+rng.IntN(20))}
	for i := range s.nodes {
		n := node{entityType: entityTypes[rng.IntN(len(entityTypes))]}
		if n.entityType == "k8s.pod" {
			n.ended = rng.IntN(6) == 0
			n.failed = !n.ended && rng.IntN(4) == 0
		}
		s.nodes[i] = n
	}
	for range rng.IntN(2 * len(s.nodes)) {
		e := edge{rng.IntN(len(s.nodes)), rng.IntN(len(s.nodes)), relationTypes[rng.IntN(len(relationTypes))]}
		if e.relationType == "runs_on" || e.relationType == "part_of" {
			e.from, e.to = min(e.from, e.to), max(e.from, e.to)
		}
		if e.from != e.to {
			s.edges = append(s.edges, e)
		}
	}
	return s
}

func (s *sketch) String() string {
	var text strings.Builder
	for i, n := range s.nodes {
		fmt.Fprintf(&text, "%s:n%d", n.entityType, i)
		if n.failed {
			text.WriteString(" k8s.pod.phase=Failed")
		} else if n.ended {
			text.WriteString(" k8s.pod.phase=Succeeded")
		}
		for _, e := range s.edges {
			if e.from == i {
				fmt.Fprintf(&text, "; %s %s:n%d", e.relationType, s.nodes[e.to].entityType, e.to)
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}

// forRandomGraphs puts seeded sketches through the real engine.
func forRandomGraphs(t *testing.T, check func(*testing.T, *sketch, *query.Graph, *rand.Rand)) {
	for seed := range uint64(120) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			s, estate := randomSketch(rng), querytest.New(t)
			t.Log("\n", s)
			estate.Observe(querytest.Report{}, s.String())
			g := query.New(t.Context(), estate.View(graph.At{}), 0.9)
			s.vocabulary = estate.Vocabulary
			for i, n := range s.nodes {
				found, err := g.Resolve(fmt.Sprint("n", i))
				require.NoError(t, err)
				s.serials = append(s.serials, found.Entity.Serial)
				s.nodes[i].ended = found.Entity.Liveness == model.Ended // the engine ends more than it is told to
				s.nodes[i].failed = n.failed && !s.nodes[i].ended
			}
			// The engine keeps one way round of a symmetric relation.
			for i, e := range s.edges {
				if _, kept := g.Relation(model.RelationKey{From: s.serials[e.from], To: s.serials[e.to], Type: e.relationType}); !kept {
					require.True(t, s.vocabulary.Relation(e.relationType).Symmetric, "%+v", e)
					s.edges[i].from, s.edges[i].to = e.to, e.from
				}
			}
			check(t, s, g, rng)
		})
	}
}
