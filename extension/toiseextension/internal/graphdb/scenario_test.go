package graphdb_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/graphdb"
	"github.com/toise/toise/extension/toiseextension/observe"
	"github.com/toise/toise/extension/toiseextension/toisetest"
)

// TestScenarios runs the files in testdata/scenarios. Times are offsets from the start. The commands are:
//
//	new [entities=N] [endpoints=N] [retention=D]   start an empty graph
//	observe [at=T] [rhythm=D]                      send the claims below, one to a line (see parseClaim)
//	steady for=D every=D [at=T]                    send them again and again: as time passes, or as a backfill from T
//	advance D, outage D, restart, prune            let time pass with and without other input, and so on
//	graph [as-of=T] [as-known-at=T], history, notices, heartbeats, gaps
func TestScenarios(t *testing.T) {
	datadriven.Walk(t, "testdata/scenarios", func(t *testing.T, path string) {
		var s scenario
		datadriven.RunTest(t, path, s.run)
	})
}

func vocabulary(t testing.TB) (v *observe.Vocabulary) {
	text, err := os.ReadFile("testdata/vocabulary.yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &v))
	return v
}

func newGraph(t testing.TB, adjust ...func(*graphdb.Options)) *toisetest.Graph {
	g := toisetest.New(t, adjust...)
	require.NoError(t, g.Define(t.Context(), observe.DefaultGraph, vocabulary(t)))
	return g
}

func send(t testing.TB, g *toisetest.Graph, observations ...observe.Observation) {
	_, err := g.Send(t.Context(), observe.DefaultGraph, &observe.Batch{Observations: observations})
	require.NoError(t, err)
}

type scenario struct{ *toisetest.Graph }

func (s *scenario) run(t *testing.T, d *datadriven.TestData) string {
	duration := func(key string) time.Duration {
		text := "0s"
		d.MaybeScanArgs(t, key, &text)
		return mustDuration(t, text)
	}
	instant := func(key string) observe.Time {
		if !d.HasArg(key) {
			return 0
		}
		return observe.TimeOf(toisetest.Start.Add(duration(key)))
	}
	switch d.Cmd {
	case "new":
		s.Graph = newGraph(t, func(o *graphdb.Options) {
			d.MaybeScanArgs(t, "entities", &o.Settings.MaxEntities)
			d.MaybeScanArgs(t, "endpoints", &o.Settings.MaxEndpointsPerCaller)
			o.Retention = duration("retention")
		})
	case "observe":
		send(t, s.Graph, observe.Observation{Time: instant("at"), Rhythm: duration("rhythm"), Claims: parseClaims(t, d.Input)})
	case "steady":
		s.steady(t, parseClaims(t, d.Input), instant("at"), duration("for"), duration("every"))
	case "advance":
		s.Advance(mustDuration(t, d.CmdArgs[0].Key))
	case "outage":
		s.Outage(mustDuration(t, d.CmdArgs[0].Key))
	case "restart":
		before := s.Dump()
		s.Restart()
		require.Equal(t, before, s.Dump())
	case "prune":
		require.NoError(t, s.Set().Prune(t.Context()))
	case "graph":
		at := graph.At{AsOf: instant("as-of"), AsKnownAt: instant("as-known-at")}
		db, _ := s.Set().Graph(observe.DefaultGraph)
		view, err := db.View(at)
		if err != nil {
			return err.Error()
		}
		view.Close()
		return s.DumpAt(at)
	case "history":
		return s.History()
	default:
		return s.report(d.Cmd)
	}
	return ""
}

func (s *scenario) steady(t *testing.T, claims []observe.Claim, backfillFrom observe.Time, length, every time.Duration) {
	for passed := time.Duration(0); passed < length; passed += every {
		o := observe.Observation{Time: observe.TimeOf(s.Now()), Rhythm: every, Claims: claims}
		if backfillFrom != 0 {
			o.Time = backfillFrom.Add(passed)
		}
		if send(t, s.Graph, o); backfillFrom == 0 {
			s.Advance(every)
		}
	}
}

func (s *scenario) report(what string) string {
	var out strings.Builder
	since := func(t observe.Time) time.Duration { return t.Std().Sub(toisetest.Start).Round(time.Millisecond) }
	s.Read(graph.At{}, func(view graph.View) {
		switch what {
		case "notices":
			for _, n := range view.Intake().Notices {
				fmt.Fprintf(&out, "%s x%d: %s\n", n.Kind, n.Count, n.Example)
			}
		case "heartbeats":
			for c := range view.Changes(graph.Window{Heartbeats: true}, "") {
				fmt.Fprintf(&out, "%s %s x%d\n", since(c.EventTime), c.Change, c.Count)
			}
		case "gaps":
			for _, gap := range view.Gaps(0, observe.EndOfTime) {
				fmt.Fprintf(&out, "%s to %s\n", since(gap.From), since(gap.To))
			}
		default:
			fmt.Fprintf(&out, "unknown command %s", what)
		}
	})
	return out.String()
}

func mustDuration(t testing.TB, text string) time.Duration {
	d, err := observe.ParseDuration(text)
	require.NoError(t, err)
	return d
}

func parseClaims(t testing.TB, text string) (claims []observe.Claim) {
	for line := range strings.Lines(text) {
		claims = append(claims, parseClaim(t, strings.Fields(line)))
	}
	return claims
}

// parseClaim reads "source proof type{k=v,k=v}", then any of: k=v, >relation[/distance] type{..}, <relation type{..},
// dials:name, named:name, paired:name, assigned:name, fronted:name and for:lifetime. A source that starts with ! sends entity events.
func parseClaim(t testing.TB, words []string) observe.Claim {
	proofs := map[string]observe.Proof{
		"withdraws": observe.Withdrawn, "aside": observe.Aside, "exists": observe.Exists, "lives": observe.Lives, "pulses": observe.Pulses,
	}
	bases := map[string]observe.Basis{"named": observe.Named, "paired": observe.Paired, "assigned": observe.Assigned, "fronted": observe.Fronted}
	require.Contains(t, proofs, words[1])
	c := observe.Claim{Source: observe.Source{Name: words[0], Rank: observe.RankTelemetry}, Proof: proofs[words[1]], Key: parseKey(words[2])}
	if words[0][0] == '!' {
		c.Source.Rank, c.Lifetime = observe.RankEntityEvent, observe.Forever
	}
	for rest := words[3:]; len(rest) > 0; rest = rest[1:] {
		option, argument, _ := strings.Cut(rest[0], ":")
		switch basis, answers := bases[option]; {
		case option[0] == '>' || option[0] == '<':
			name, distance, _ := strings.Cut(option[1:], "/")
			far, _ := strconv.Atoi(distance)
			rest = rest[1:]
			c.Links = append(c.Links, observe.Link{Type: name, Inbound: option[0] == '<', Distance: uint8(far), Peer: parseKey(rest[0])})
		case answers:
			c.Answers = append(c.Answers, observe.Address{Name: argument, Basis: basis})
		case option == "dials":
			c.Dials = append(c.Dials, argument)
		case option == "for":
			c.Lifetime = mustDuration(t, argument)
		default:
			c.Attrs = observe.Pairs(strings.SplitN(rest[0], "=", 2)...).Over(c.Attrs)
		}
	}
	return c
}

// parseKey reads type{k=v,k=v}, or type{v} for a name alone.
func parseKey(text string) observe.Key {
	entityType, fields, _ := strings.Cut(strings.TrimSuffix(text, "}"), "{")
	if !strings.Contains(fields, "=") {
		fields = "name=" + fields
	}
	fields = strings.ReplaceAll(fields, "env=", "deployment.environment.name=")
	return observe.Key{Type: entityType, Attrs: observe.Pairs(strings.FieldsFunc(fields, func(r rune) bool { return r == ',' || r == '=' })...)}
}
