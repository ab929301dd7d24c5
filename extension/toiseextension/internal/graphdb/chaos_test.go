package graphdb_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// TestAnyClaimsKeepTheGraphConsistent mixes everything that the reference does not model, with no regard for sense:
// partial and reused keys, addresses, rival links, silence, endings and a changing vocabulary.
func TestAnyClaimsKeepTheGraphConsistent(t *testing.T) {
	for seed := range uint64(5 * *histories) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			g, random := newGraph(t), rand.New(rand.NewPCG(seed, 1))
			began := observe.TimeOf(g.Now())
			for range 60 {
				switch random.IntN(20) {
				case 0:
					before := g.Dump()
					g.Restart()
					require.Equal(t, before, g.Dump())
				case 1:
					changed := vocabulary(t)
					changed.Entities["pod"].Identity = changed.Entities["pod"].Identity[random.IntN(2):]
					changed.Relations["calls"].Symmetric = random.IntN(2) == 0
					require.NoError(t, g.Define(t.Context(), observe.DefaultGraph, changed))
				case 2, 3, 4, 5, 6:
					g.Advance(time.Duration(random.IntN(400)) * time.Second)
				default:
					var batch []observe.Observation
					for range 1 + random.IntN(6) {
						late := time.Duration(random.IntN(3)/2*random.IntN(1200)) * time.Second
						rhythm := time.Duration(random.IntN(2)) * 20 * time.Second
						batch = append(batch, observe.Observation{Time: observe.TimeOf(g.Now().Add(-late)), Rhythm: rhythm, Claims: parseClaims(t, anyClaim(random))})
					}
					send(t, g, batch...)
				}
			}
			g.Advance(time.Second)
			now := observe.TimeOf(g.Now())
			require.Equal(t, g.Dump(), g.DumpAt(graph.At{AsOf: now}))
			require.NotEmpty(t, g.History())
			for range 10 {
				instant := func() observe.Time { return began + observe.Time(random.Int64N(int64(now-began))) }
				g.Read(graph.At{AsOf: instant(), AsKnownAt: instant() * observe.Time(random.IntN(2))}, func(view graph.View) { requireConsistent(t, view) })
			}
			g.Read(graph.At{}, func(view graph.View) { requireConsistent(t, view) })
		})
	}
}

func anyClaim(random *rand.Rand) string {
	pick := func(choices ...string) string {
		return strings.ReplaceAll(choices[random.IntN(len(choices))], "#", strconv.Itoa(random.IntN(2)))
	}
	key := func() string {
		return pick("pod{uid=#,name=p}", "pod{uid=#}", "pod{p}", "pod{name=p,cluster=#}", "node{n}", "node{name=n,uid=#}", "node{uid=#}",
			"node{name=n,cluster=#}", "service{s#}", "service{name=s#,env=#}", "instance{i#}", "deployment{d}", "endpoint{#}")
	}
	claim := fmt.Sprintln(pick("a", "b", "!k"), pick("withdraws", "aside", "exists", "lives", "pulses", "pulses"), key())
	for range random.IntN(4) {
		claim += pick("version=# ", "ready=# desired=1 ", "phase=Succeeded ", "for:3m ", "dials:# ", "named:# ", "paired:# ", "assigned:# ", "fronted:# ",
			">runs_on/1 "+key()+" ", ">runs_on/2 "+key()+" ", ">part_of "+key()+" ", "<calls "+key()+" ", ">connected_to "+key()+" ")
	}
	return strings.ReplaceAll(claim, "\n", " ")
}

// requireConsistent checks that the counts, which come from the log, agree with what the indexes and versions give.
func requireConsistent(t *testing.T, view graph.View) {
	counts := graph.Counts{Entities: map[string]int{}, Relations: map[model.Shape]int{}}
	for e := range view.Select(graph.Filter{}, 0) {
		counts.Entities[e.Type]++
		for r := range view.Relations(e.Serial, graph.Both) {
			require.NotNil(t, view.Entity(r.Other(e.Serial)), "%v has a missing end", r.RelationKey)
		}
		for r := range view.Relations(e.Serial, graph.Outgoing) {
			counts.Relations[model.Shape{Type: r.Type, FromType: e.Type, ToType: view.Entity(r.To).Type}]++
		}
	}
	require.Equal(t, counts, view.Counts())
}
