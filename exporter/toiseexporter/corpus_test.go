package toiseexporter

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/toise/toise/extension/toiseextension/toisetest"
)

func corpusDir(t testing.TB) string {
	dir := os.Getenv("TOISE_TESTDATA")
	if dir == "" {
		t.Skip("set TOISE_TESTDATA to a directory with a corpus of OTLP captures in it")
	}
	return filepath.Join(dir, "corpus")
}

// readCapture reads a file with one OTLP/JSON request to a line, of the signal that its name ends in.
func readCapture(t testing.TB, name string) (requests []telemetry) {
	packed, err := os.ReadFile(filepath.Join(corpusDir(t), name+".jsonl.gz"))
	require.NoError(t, err)
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	text, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	for line := range bytes.Lines(text) {
		data := emptyTelemetry()
		switch name[strings.LastIndex(name, "-"):] {
		case "-metrics":
			data.metrics, err = new(pmetric.JSONUnmarshaler).UnmarshalMetrics(line)
		case "-traces":
			data.traces, err = new(ptrace.JSONUnmarshaler).UnmarshalTraces(line)
		default:
			data.logs, err = new(plog.JSONUnmarshaler).UnmarshalLogs(line)
		}
		require.NoError(t, err)
		requests = append(requests, data)
	}
	return requests
}

func replay(t testing.TB, files ...string) world {
	w := newWorld(t)
	for _, name := range files {
		for _, request := range readCapture(t, name) {
			require.NoError(t, w.consume(request))
		}
	}
	return w
}

// expectation is what some captures must yield in an empty graph. Relations are pairs of names.
type expectation struct {
	Files        []string
	Services     []string
	Calls        [][2]string
	Inferred     [][2]string `json:"calls_by_inference"`
	Counts       map[string]int
	DependsOn    [][2]string `json:"depends_on"`
	PublishesTo  [][2]string `json:"publishes_to"`
	ConsumesFrom [][2]string `json:"consumes_from"`
	Endpoints    []string
	DownIfFails  map[string][]string `json:"down_if_fails"`
}

func TestCorpus(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(corpusDir(t), "expected.json"))
	require.NoError(t, err)
	var cases []expectation
	require.NoError(t, json.Unmarshal(text, &cases))
	for _, want := range cases {
		t.Run(want.Files[0], func(t *testing.T) {
			w := replay(t, want.Files...)
			want.check(t, w)
			if len(want.Files) > 1 {
				slices.Reverse(want.Files)
				reversed := replay(t, want.Files...)
				want.check(t, reversed)
				assert.Equal(t, w.show(nil, false), reversed.show(nil, false))
			}
		})
	}
}

func (want expectation) check(t *testing.T, w world) {
	if want.Services != nil {
		assert.ElementsMatch(t, want.Services, w.names("service"))
	}
	if want.Calls != nil {
		assert.ElementsMatch(t, slices.Concat(want.Calls, want.Inferred), w.pairs("calls", "service"))
	}
	for entityType, count := range want.Counts {
		assert.Len(t, w.names(entityType), count, entityType)
	}
	assert.Subset(t, w.pairs("depends_on", "db"), want.DependsOn)
	assert.Subset(t, w.pairs("publishes_to", "messaging.destination"), want.PublishesTo)
	assert.Subset(t, w.pairs("consumes_from", "messaging.destination"), want.ConsumesFrom)
	assert.Subset(t, w.values("network.endpoint", "server.address"), want.Endpoints)
	for host, services := range want.DownIfFails {
		assert.ElementsMatch(t, services, w.servicesOnlyOn(strings.TrimPrefix(host, "host:")))
	}
}

func (w world) all(entityType string) []toisetest.Entity {
	return slices.DeleteFunc(w.Entities(), func(e toisetest.Entity) bool { return e.Type != entityType })
}

func (w world) names(entityType string) (names []string) {
	for _, e := range w.all(entityType) {
		names = append(names, e.Name)
	}
	return names
}

func (w world) values(entityType, key string) (values []string) {
	for _, e := range w.all(entityType) {
		values = append(values, e.Identity.Over(e.Attrs).Text(key))
	}
	return values
}

func (w world) pairs(relationType, toType string) (pairs [][2]string) {
	for _, r := range w.Relations() {
		if r.Type == relationType && r.To.Type == toType {
			pairs = append(pairs, [2]string{r.From.Name, r.To.Name})
		}
	}
	return pairs
}

// servicesOnlyOn returns the services whose instances are all hosted, at any distance, by the host.
func (w world) servicesOnlyOn(host string) (services []string) {
	relations, hostOf := w.Relations(), map[string]toisetest.Entity{}
	for _, r := range relations {
		if r.Type == "runs_on" || r.Type == "scheduled_on" {
			hostOf[r.From.ID] = r.To
		}
	}
	elsewhere := map[string]bool{}
	for _, r := range relations {
		if r.Type == "part_of" && r.To.Type == "service" {
			place := r.From
			for place.ID != "" && place.Type != "host" {
				place = hostOf[place.ID]
			}
			elsewhere[r.To.Name] = elsewhere[r.To.Name] || place.Name != host
		}
	}
	for service, survives := range elsewhere {
		if !survives {
			services = append(services, service)
		}
	}
	return services
}
