// Package querytest builds real graphs from a few lines of text, for the tests of the read path.
package querytest

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/graphdb"
	"github.com/toise/toise/extension/toiseextension/observe"
	"github.com/toise/toise/extension/toiseextension/toisetest"
)

// Estate is a graph with the built-in vocabulary.
type Estate struct {
	*toisetest.Graph
	Vocabulary *observe.Vocabulary
	t          testing.TB
}

// New returns an empty Estate.
func New(t testing.TB, adjust ...func(*graphdb.Options)) *Estate {
	_, thisFile, _, _ := runtime.Caller(0)
	text, err := os.ReadFile(filepath.Join(thisFile, "../../../../../../exporter/toiseexporter/internal/rules/builtin/types.yaml"))
	require.NoError(t, err)
	e := &Estate{Graph: toisetest.New(t, adjust...), t: t}
	require.NoError(t, yaml.Unmarshal(text, &e.Vocabulary))
	require.NoError(t, e.Define(t.Context(), observe.DefaultGraph, e.Vocabulary))
	return e
}

// Report says how claims are made. Its zero value is a third party's word, given now, that holds until it is withdrawn.
type Report struct {
	Source string
	Signal observe.Signal
	// Ago dates the claims in the past.
	Ago time.Duration
	// Rhythm makes them the entities' own steady reports, whose absence is silence.
	Rhythm time.Duration
	// Events makes them entity events, which state all that their source knows.
	Events bool
	// Withdrawn deletes the entities.
	Withdrawn bool
}

// Observe makes one claim for each line. A line is an entity with its attributes, then its relations with theirs:
//
//	k8s.pod:web-1 ready=true; scheduled_on k8s.node:n1; calls db:db.system.name=redis,server.address=cache status=failing
//
// In a value, + stands for a space and %XX for a byte, as in a URL. A number or a boolean has that type.
func (e *Estate) Observe(report Report, text string) {
	e.t.Helper()
	source := observe.Source{Name: cmp.Or(report.Source, "test"), Signal: cmp.Or(report.Signal, observe.Metrics), Rank: observe.RankTelemetry}
	if report.Events {
		source.Rank = observe.RankEntityEvent
	}
	observation := observe.Observation{Time: observe.TimeOf(e.Now()).Add(-report.Ago), Rhythm: report.Rhythm}
	for line := range strings.Lines(strings.TrimSpace(text)) {
		claim := observe.Claim{Source: source, Proof: observe.Exists, Lifetime: observe.Forever}
		if report.Withdrawn {
			claim.Proof = observe.Withdrawn
		} else if report.Rhythm > 0 {
			claim.Proof, claim.Lifetime = observe.Pulses, 0
		}
		for i, clause := range strings.Split(line, ";") {
			if words := strings.Fields(clause); i == 0 {
				claim.Key, claim.Attrs = e.key(words[0]), e.attrs(words[1:], typed)
			} else {
				claim.Links = append(claim.Links, observe.Link{Type: words[0], Peer: e.key(words[1]), Attrs: e.attrs(words[2:], typed)})
			}
		}
		observation.Claims = append(observation.Claims, claim)
	}
	_, err := e.Send(e.t.Context(), observe.DefaultGraph, &observe.Batch{Signal: source.Signal, Observations: []observe.Observation{observation}})
	require.NoError(e.t, err)
}

// key reads type:key=value,key=value, or type:value for the type's first identifier that has only one key.
func (e *Estate) key(text string) observe.Key {
	entityType, rest, _ := strings.Cut(text, ":")
	if !strings.Contains(rest, "=") {
		key := "name"
		identifiers := e.Vocabulary.Entity(entityType).Identity
		if i := slices.IndexFunc(identifiers, func(id observe.Identifier) bool { return len(id.Keys) == 1 }); i >= 0 {
			key = identifiers[i].Keys[0]
		}
		rest = key + "=" + rest
	}
	return observe.Key{Type: entityType, Attrs: e.attrs(strings.Split(rest, ","), observe.String)}
}

func (e *Estate) attrs(pairs []string, valueOf func(string) observe.Value) observe.Attrs {
	var attrs []observe.Attr
	for _, pair := range pairs {
		key, escaped, _ := strings.Cut(pair, "=")
		text, err := url.QueryUnescape(escaped)
		require.NoError(e.t, err)
		attrs = append(attrs, observe.Attr{Key: key, Value: valueOf(text)})
	}
	return observe.NewAttrs(attrs...)
}

func typed(text string) observe.Value {
	switch {
	case text == "" || !json.Valid([]byte(text)) || text[0] == '"' || text[0] == '{':
		return observe.String(text)
	case text == "true" || text == "false":
		return observe.Value{Kind: observe.KindBool, Text: text}
	case text[0] == '[':
		return observe.Value{Kind: observe.KindArray, Text: text}
	case strings.Contains(text, "."):
		return observe.Value{Kind: observe.KindDouble, Text: text}
	default:
		return observe.Value{Kind: observe.KindInt, Text: text}
	}
}

// View returns the default graph at an instant, until the test ends.
func (e *Estate) View(at graph.At) graph.View {
	db, _ := e.Set().Graph(observe.DefaultGraph)
	view, err := db.View(at)
	require.NoError(e.t, err)
	e.t.Cleanup(view.Close)
	return view
}
