package toiseexporter

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/pdata/xpdata/entity"
	"go.yaml.in/yaml/v3"
)

// telemetry is one request of each signal. Tests write it as text, one thing to a line:
//
//	resource ATTRS              starts a resource
//	scope NAME                  starts a scope
//	ref TYPE ID,KEYS MORE,KEYS  gives the resource an entity ref
//	metric NAME VALUE ATTRS     a point of a cumulative sum; also delta, and stale for one with no value
//	KIND ID[<PARENT] ATTRS      a span: internal, server, client, producer or consumer
//	name NAME                   names the last span
//	errors N OF                 makes the last span one of OF that are alike, N of them errors
//	log ATTRS                   a log record
//	event NAME ATTRS            a log record with an event name
//
// ATTRS is a YAML map without its braces, and may go on in lines that start with a comma.
type telemetry struct {
	metrics pmetric.Metrics
	traces  ptrace.Traces
	logs    plog.Logs
}

func emptyTelemetry() telemetry {
	return telemetry{pmetric.NewMetrics(), ptrace.NewTraces(), plog.NewLogs()}
}

var spanKinds = map[string]ptrace.SpanKind{
	"internal": ptrace.SpanKindInternal,
	"server":   ptrace.SpanKindServer,
	"client":   ptrace.SpanKindClient,
	"producer": ptrace.SpanKindProducer,
	"consumer": ptrace.SpanKindConsumer,
}

type script struct {
	telemetry
	t        testing.TB
	at       pcommon.Timestamp
	resource pcommon.Resource
	scope    string
	span     ptrace.Span
}

func parseTelemetry(t testing.TB, text string, at time.Time) telemetry {
	s := script{
		telemetry: emptyTelemetry(),
		t:         t,
		at:        pcommon.NewTimestampFromTime(at),
		resource:  pcommon.NewResource(),
	}
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, ",") {
			lines[len(lines)-1] += line
		} else if line != "" {
			lines = append(lines, line)
		}
	}
	for _, line := range lines {
		s.parseLine(line)
	}
	return s.telemetry
}

// parseLine puts each item in a resource block of its own, which is the hardest batching to get right.
func (s *script) parseLine(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	word := func() (first string) {
		first, rest, _ = strings.Cut(rest, " ")
		return first
	}
	switch verb {
	case "resource":
		s.resource, s.scope = pcommon.NewResource(), ""
		s.fill(s.resource.Attributes(), rest)
	case "scope":
		s.scope = rest
	case "ref":
		ref := entity.ResourceEntityRefs(s.resource).AppendEmpty()
		ref.SetType(word())
		ref.IdKeys().FromRaw(strings.Split(word(), ","))
		ref.DescriptionKeys().FromRaw(strings.Split(word(), ","))
	case "metric", "delta", "stale":
		name, value := word(), word()
		s.fill(s.addPoint(verb, name, value).Attributes(), rest)
	case "name":
		s.span.SetName(rest)
	case "errors":
		s.multiply(word(), word())
	case "log":
		s.fill(s.addRecord("").Attributes(), rest)
	case "event":
		name := word()
		s.fill(s.addRecord(name).Attributes(), rest)
	default:
		require.Contains(s.t, spanKinds, verb, line)
		id, parent, _ := strings.Cut(word(), "<")
		s.fill(s.addSpan(spanKinds[verb], id, parent).Attributes(), rest)
	}
}

func (s *script) fill(attrs pcommon.Map, text string) {
	var raw map[string]any
	require.NoError(s.t, yaml.Unmarshal([]byte("{"+text+"}"), &raw), text)
	require.NoError(s.t, attrs.FromRaw(raw))
}

func (s *script) addPoint(verb, name, value string) pmetric.NumberDataPoint {
	block := s.metrics.ResourceMetrics().AppendEmpty()
	s.resource.CopyTo(block.Resource())
	metric := block.ScopeMetrics().AppendEmpty().Metrics().AppendEmpty()
	metric.SetName(name)
	metric.SetEmptySum().SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
	if verb == "delta" {
		metric.Sum().SetAggregationTemporality(pmetric.AggregationTemporalityDelta)
	}
	number, err := strconv.ParseFloat(value, 64)
	require.NoError(s.t, err)
	point := metric.Sum().DataPoints().AppendEmpty()
	point.SetTimestamp(s.at)
	point.SetDoubleValue(number)
	point.SetFlags(pmetric.DefaultDataPointFlags.WithNoRecordedValue(verb == "stale"))
	return point
}

func (s *script) addSpan(kind ptrace.SpanKind, id, parent string) ptrace.Span {
	block := s.traces.ResourceSpans().AppendEmpty()
	s.resource.CopyTo(block.Resource())
	s.span = block.ScopeSpans().AppendEmpty().Spans().AppendEmpty()
	s.span.SetKind(kind)
	s.span.SetEndTimestamp(s.at)
	s.span.SetTraceID(pcommon.TraceID{15: 1})
	s.span.SetSpanID(spanID(id))
	if parent != "" {
		s.span.SetParentSpanID(spanID(parent))
	}
	return s.span
}

func (s *script) multiply(errors, of string) {
	var failed, total int
	_, err := fmt.Sscan(errors+" "+of, &failed, &total)
	require.NoError(s.t, err)
	blocks := s.traces.ResourceSpans()
	spans := blocks.At(blocks.Len() - 1).ScopeSpans().At(0).Spans()
	for spans.Len() < total {
		s.span.CopyTo(spans.AppendEmpty())
	}
	for i := range failed {
		spans.At(i).Status().SetCode(ptrace.StatusCodeError)
	}
}

func spanID(name string) pcommon.SpanID {
	return pcommon.SpanID(fmt.Appendf(nil, "%08x", uint32(xxh3.HashString(name))))
}

func (s *script) addRecord(event string) plog.LogRecord {
	block := s.logs.ResourceLogs().AppendEmpty()
	s.resource.CopyTo(block.Resource())
	scope := block.ScopeLogs().AppendEmpty()
	scope.Scope().SetName(s.scope)
	record := scope.LogRecords().AppendEmpty()
	record.SetEventName(event)
	record.SetTimestamp(s.at)
	return record
}
