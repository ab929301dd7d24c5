// Package otlp builds OTLP export requests and sends them over gRPC.
package otlp

import (
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// Signal is a kind of telemetry, named by the gRPC method that exports it.
type Signal string

// The signals.
const (
	SignalMetrics Signal = "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export"
	SignalTraces  Signal = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"
	SignalLogs    Signal = "/opentelemetry.proto.collector.logs.v1.LogsService/Export"
)

// Request is an export request. It is kept encoded, so that sending it costs a benchmark next to nothing.
type Request struct {
	Signal Signal
	// Items is the number of datapoints, spans or log records.
	Items int
	Body  []byte
}

// Metrics encodes metrics.
func Metrics(metrics pmetric.Metrics) Request {
	body, _ := new(pmetric.ProtoMarshaler).MarshalMetrics(metrics) // never fails
	return Request{SignalMetrics, metrics.DataPointCount(), body}
}

// Traces encodes spans.
func Traces(traces ptrace.Traces) Request {
	body, _ := new(ptrace.ProtoMarshaler).MarshalTraces(traces) // never fails
	return Request{SignalTraces, traces.SpanCount(), body}
}

// Logs encodes log records.
func Logs(logs plog.Logs) Request {
	body, _ := new(plog.ProtoMarshaler).MarshalLogs(logs) // never fails
	return Request{SignalLogs, logs.LogRecordCount(), body}
}

// maxBatchBytes keeps a joined request well under the 4 MiB that a gRPC receiver takes by default.
const maxBatchBytes = 1 << 20

// Batch is a list of requests in which small neighbours have been joined, as a Collector's batch processor does.
type Batch []Request

// Add appends requests. Encoded requests of one signal are joined by concatenation.
func (b *Batch) Add(requests ...Request) {
	for _, request := range requests {
		if request.Items == 0 {
			continue
		}
		if n := len(*b); n > 0 {
			if last := &(*b)[n-1]; last.Signal == request.Signal && len(last.Body)+len(request.Body) <= maxBatchBytes {
				last.Items += request.Items
				last.Body = append(last.Body, request.Body...)
				continue
			}
		}
		request.Body = slices.Clip(request.Body)
		*b = append(*b, request)
	}
}

// Items returns the number of datapoints, spans and log records.
func (b Batch) Items() (n int) {
	for _, request := range b {
		n += request.Items
	}
	return n
}

// Attrs lists string attributes as key, value, key, value.
type Attrs []string

// With returns a copy of a with more attributes.
func (a Attrs) With(more ...string) Attrs { return slices.Concat(a, more) }

// CopyTo puts the attributes in a map.
func (a Attrs) CopyTo(dst pcommon.Map) {
	dst.EnsureCapacity(dst.Len() + len(a)/2)
	for pair := range slices.Chunk(a, 2) {
		dst.PutStr(pair[0], pair[1])
	}
}
