package toiseexporter

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

const podResource = `resource service.name: svc%[1]d, service.instance.id: i%[1]d, service.version: 1.2.3
	, telemetry.sdk.language: go, telemetry.sdk.name: opentelemetry, deployment.environment.name: prod
	, k8s.cluster.name: main, k8s.namespace.name: shop, k8s.deployment.name: svc%[1]d, k8s.pod.name: svc%[1]d-6d5cd7c8cb-ldf45
	, k8s.pod.uid: uid%[1]d, k8s.node.name: node1, host.name: node1, k8s.container.name: app, cloud.availability_zone: a
	`

// workloads give a few items of each signal, which steadyRequest repeats.
var workloads = map[string]string{
	"metrics": `metric http.server.request.count 9 http.route: /cart, http.request.method: GET, http.response.status_code: 200
		metric go.memory.used 4096 go.memory.type: stack
		metric http.client.request.duration 3 server.address: cart, server.port: 80, http.request.method: GET
		metric queue.depth 2 queue: a`,
	"logs": "log code.function.name: serve, http.route: /cart, retries: 2",
	"traces": `server s%[1]d<c%[2]d http.route: /cart, http.request.method: GET, server.address: svc%[1]d, client.address: 10.0.0.1
		internal i%[1]d<s%[1]d code.function.name: serve
		client c%[1]d<i%[1]d url.full: "http://next/cart?id=1", server.address: next, http.request.method: GET
		client d%[1]d<i%[1]d db.system.name: redis, server.address: cache, db.query.text: GET`,
}

// steadyRequest returns a request of so many resources, each with about so many items.
func steadyRequest(t testing.TB, sink *recorder, workload string, resources, items int) (data telemetry, count int) {
	data = emptyTelemetry()
	for i := range resources {
		lines := strings.Repeat(workload+"\n", items/(strings.Count(workload, "\n")+1))
		one := parseTelemetry(t, fmt.Sprintf(podResource+lines, i, i-1), sink.now())
		one.mergeBlocks()
		one.moveTo(data)
	}
	return data, data.metrics.DataPointCount() + data.traces.SpanCount() + data.logs.LogRecordCount()
}

// mergeBlocks puts all items in the first resource block.
func (data telemetry) mergeBlocks() {
	metrics, traces, logs := data.metrics.ResourceMetrics(), data.traces.ResourceSpans(), data.logs.ResourceLogs()
	for i := 1; i < metrics.Len(); i++ {
		metrics.At(i).ScopeMetrics().At(0).Metrics().MoveAndAppendTo(metrics.At(0).ScopeMetrics().At(0).Metrics())
	}
	for i := 1; i < traces.Len(); i++ {
		traces.At(i).ScopeSpans().At(0).Spans().MoveAndAppendTo(traces.At(0).ScopeSpans().At(0).Spans())
	}
	for i := 1; i < logs.Len(); i++ {
		logs.At(i).ScopeLogs().At(0).LogRecords().MoveAndAppendTo(logs.At(0).ScopeLogs().At(0).LogRecords())
	}
	metrics.RemoveIf(func(b pmetric.ResourceMetrics) bool { return b.ScopeMetrics().At(0).Metrics().Len() == 0 })
	traces.RemoveIf(func(b ptrace.ResourceSpans) bool { return b.ScopeSpans().At(0).Spans().Len() == 0 })
	logs.RemoveIf(func(b plog.ResourceLogs) bool { return b.ScopeLogs().At(0).LogRecords().Len() == 0 })
}

func (data telemetry) moveTo(all telemetry) {
	data.metrics.ResourceMetrics().MoveAndAppendTo(all.metrics.ResourceMetrics())
	data.traces.ResourceSpans().MoveAndAppendTo(all.traces.ResourceSpans())
	data.logs.ResourceLogs().MoveAndAppendTo(all.logs.ResourceLogs())
}

func TestSteadyInputAllocatesNothingPerItem(t *testing.T) {
	for name, workload := range workloads {
		t.Run(name, func(t *testing.T) {
			p, sink := startRecording(t)
			data, _ := steadyRequest(t, sink, workload, 50, 20)
			require.NoError(t, p.consume(data))
			// The least of several runs, since the pool of scratch space may be emptied at any time.
			least := float64(1 << 30)
			for range 20 {
				least = min(least, testing.AllocsPerRun(1, func() { assert.NoError(t, p.consume(data)) }))
			}
			assert.Less(t, least, 25.0, "allocations for 50 resources and 1,000 items")
		})
	}
}

func BenchmarkSteady(b *testing.B) {
	for name, workload := range workloads {
		b.Run(name, func(b *testing.B) {
			p, sink := startRecording(b)
			data, items := steadyRequest(b, sink, workload, 50, 100)
			require.NoError(b, p.consume(data))
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, p.consume(data))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*items), "ns/item")
		})
	}
}

func BenchmarkNewEntityEvents(b *testing.B) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, `event entity.state entity.type: network.interface, entity.id: {host.id: h%d, interface.name: eth0}
			, entity.description: {oper_state: up, mtu: 1500, mac: "02:00:00:00:00:01"}, entity.report.interval: 60
			, entity.relationships: [{relationship.type: connected_to, entity.type: host, entity.id: {host.id: h%[1]d}}]
			`, i)
	}
	data := parseTelemetry(b, text.String(), new(recorder).now())
	data.mergeBlocks()
	p, sink := startRecording(b)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		data.logs.ResourceLogs().At(0).Resource().Attributes().PutInt("service.instance.id", int64(i))
		require.NoError(b, p.consume(data))
		sink.batches = nil
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*1000), "ns/event")
}
