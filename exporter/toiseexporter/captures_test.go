package toiseexporter

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests read the corpus as the owners of its systems would, for what a list of names and counts cannot say.

// attachments are the relations of which an entity of each type must have one, where the telemetry knows of any.
var attachments = map[string][]string{
	"service.instance":  {"part_of"},
	"process":           {"runs_on"},
	"network.interface": {"has_interface"},
	"disk":              {"has_disk"},
	"filesystem":        {"has_filesystem"},
	"network.endpoint":  {"calls"},
	"k8s.replicaset":    {"part_of"},
	"k8s.deployment":    {"part_of"},
}

func TestEveryCapture(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(corpusDir(t), "*.jsonl.gz"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".jsonl.gz")
		t.Run(name, func(t *testing.T) {
			w := replay(t, name)
			require.NotEmpty(t, w.Entities())
			w.assertAttached(t)

			again := w.show(nil, false)
			requests := readCapture(t, name)
			for _, request := range requests {
				require.NoError(t, w.consume(request))
			}
			assert.Equal(t, again, w.show(nil, false), "sent twice")

			shuffled := newWorld(t)
			for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(requests)) {
				require.NoError(t, shuffled.consume(requests[i]))
			}
			assert.Equal(t, again, shuffled.show(nil, false), "shuffled")
		})
	}
}

func (w world) assertAttached(t *testing.T) {
	has, places := map[string][]string{}, map[string]int{}
	for _, r := range w.Relations() {
		has[r.From.ID], has[r.To.ID] = append(has[r.From.ID], r.Type), append(has[r.To.ID], r.Type)
		if r.Type == "runs_on" || r.Type == "scheduled_on" {
			places[r.From.ID]++
		}
	}
	for _, e := range w.Entities() {
		assert.Subset(t, has[e.ID], attachments[e.Type], "%s is an orphan", e)
		assert.LessOrEqual(t, places[e.ID], 1, "%s runs in several places", e)
	}
}

// count returns how many entities of a type have a relation to one of some other types.
func (w world) count(from, relation string, to ...string) (n int) {
	for _, r := range w.Relations() {
		if r.From.Type == from && r.Type == relation && slices.Contains(to, r.To.Type) {
			n++
		}
	}
	return n
}

func TestClusterAddressesFoldAndTokensAreDropped(t *testing.T) {
	files := []string{"stef-hipstershop-traces", "stef-hipstershop-metrics"}
	for range 2 {
		w := replay(t, files...)
		assert.Equal(t, []string{"api.buttercup-payments.com:443"}, w.names("network.endpoint"))
		assert.NotContains(t, w.Dump()+w.History(), "access_token")
		assert.Equal(t, 28, w.count("k8s.pod", "scheduled_on", "k8s.node"))
		assert.Equal(t, 28, w.count("k8s.pod", "part_of", "k8s.replicaset", "k8s.daemonset"))
		slices.Reverse(files)
	}
}

func TestShortIDsNameContainers(t *testing.T) {
	w := replay(t, "stef-astronomy-traces")
	assert.Len(t, w.all("container"), 5)
	assert.Equal(t, 5, w.count("service.instance", "runs_on", "container"))
	assert.Equal(t, []string{"cartservice:7070"}, w.names("network.endpoint"))
}

func TestTwoSourcesDescribeOneHost(t *testing.T) {
	files := []string{"tickets-traces", "tickets-metrics", "tickets-logs"}
	for range 2 {
		w := replay(t, files...)
		assert.Equal(t, []string{"eth0", "ifb0", "ifb1", "lo"}, w.names("network.interface"))
		assert.Contains(t, w.values("network.interface", "oper_state"), "up")
		assert.Subset(t, w.values("service.instance", "service.version"), []string{"1.4.0", "1.5.0"})
		assert.Contains(t, w.History(), "entity.state_changed service:payments (prod) service.versions:")
		slices.Reverse(files)
	}
}

func TestMetadataProbesAreNoEndpoints(t *testing.T) {
	w := replay(t, "elastic-astronomy-metrics", "elastic-astronomy-logs")
	assert.ElementsMatch(t, []string{"emailservice", "frontend-proxy", "otelcol"}, w.values("network.endpoint", "server.address"))
}

func TestKubernetesObjectsAreRelatedWithoutStatedRelationships(t *testing.T) {
	for _, name := range []string{"splunkchart-entityevents-logs", "dynatrace-k8scluster-entityrefs-metrics"} {
		w := replay(t, name)
		assert.Equal(t, 10, w.count("container", "runs_on", "k8s.pod"), name)
		assert.Equal(t, 10, w.count("k8s.pod", "scheduled_on", "k8s.node"), name)
		assert.Equal(t, 6, w.count("k8s.pod", "part_of", "k8s.replicaset", "k8s.daemonset"), "%s: all but the static pods", name)
		assert.Equal(t, slices.Repeat([]string{"Running"}, 10), w.values("k8s.pod", "k8s.pod.phase"), name)
		assert.Empty(t, w.all("k8s.container"), name)
	}
}

func TestHostMetricsWithoutAHostAreABlindSpot(t *testing.T) {
	for _, name := range []string{"stef-hostandcollector-metrics", "dynatrace-hostmetrics-metrics"} {
		w := replay(t, name)
		assert.Empty(t, slices.Concat(w.all("host"), w.all("network.interface"), w.all("process")), name)
		require.Len(t, w.Notices(), 1, name)
		assert.Contains(t, w.Notices()[0].Remedy, "resourcedetection", name)
	}
}

func TestPolledServersAndScrapedTargets(t *testing.T) {
	w := replay(t, "splunkcol-mysql-redis-metrics")
	assert.Equal(t, 2, w.count("db", "runs_on", "container"))

	w = replay(t, "oteldb-prometheus-metrics")
	assert.Equal(t, []string{"false", "true", "", "false", "true"}, w.values("service.instance", "up"))
}
