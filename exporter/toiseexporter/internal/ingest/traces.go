package ingest

import (
	"context"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/toise/toise/exporter/toiseexporter/internal/fingerprint"
	"github.com/toise/toise/exporter/toiseexporter/internal/notice"
	"github.com/toise/toise/exporter/toiseexporter/internal/rules"
	"github.com/toise/toise/exporter/toiseexporter/internal/spans"
	"github.com/toise/toise/extension/toiseextension/observe"
)

const kinds = ptrace.SpanKindConsumer + 1

// traceScan is where the scan of a request of traces has got to.
type traceScan struct {
	plans [kinds]*rules.Plan
	table *spans.Table
	now   spans.Second
	calls []spans.Call

	resource pcommon.Resource
	print    fingerprint.Hash
	// plain holds the resource's side for each kind of span that no rule reads.
	plain [kinds]*spans.Side
	// children are the resource's spans that have parents.
	children []child

	judging []judged
}

type child struct {
	span ptrace.Span
	side *spans.Side
}

// Traces stores what a request of spans says.
func (f *Feed) Traces(ctx context.Context, traces ptrace.Traces) error {
	r := f.begin()
	s := &r.traces
	if s.table == nil {
		s.table = f.pairs()
		for kind := range kinds {
			s.plans[kind] = f.Rules.SpanPlan(kind)
		}
	}
	s.now = spans.SecondOf(r.now)
	for _, resource := range traces.ResourceSpans().All() {
		r.scanSpans(resource)
	}
	if n := s.table.Unpaired(s.now); n > 0 {
		r.notices.AddMany(notice.UnpairedSpans, "", n)
	}
	r.judge()
	return f.deliver(ctx, r)
}

// scanSpans offers every span as a parent before it seeks any span's parent. Children end first, and so
// come first: the other way round, most would wait in the table for a parent a few places behind them.
func (r *request) scanSpans(resource ptrace.ResourceSpans) {
	s := &r.traces
	s.resource, s.print, s.plain = resource.Resource(), resourcePrint(resource.Resource()), [kinds]*spans.Side{}
	var newest observe.Time
	for _, scope := range resource.ScopeSpans().All() {
		for _, span := range scope.Spans().All() {
			t := r.spanTime(span)
			newest = max(newest, t)
			side := r.scanSpan(span, t)
			if side == nil || span.TraceID().IsEmpty() {
				continue
			}
			r.noteCalls(span, s.table.Offer(s.calls[:0], spans.NewID(span.TraceID(), span.SpanID()), side, s.now))
			if !span.ParentSpanID().IsEmpty() {
				s.children = append(s.children, child{span, side})
			}
		}
	}
	for _, c := range s.children {
		r.noteCalls(c.span, s.table.Seek(s.calls[:0], spans.NewID(c.span.TraceID(), c.span.ParentSpanID()), c.side, s.now))
	}
	if newest != 0 {
		plan := s.plans[ptrace.SpanKindInternal]
		if rep, isNew := r.count(s.print.Then(plan.Bare()), newest, eventSlice); isNew {
			rep.input = rules.Input{Plan: plan, Resource: s.resource}
		}
	}
	clear(s.children)
	s.children, s.resource = s.children[:0], pcommon.Resource{}
}

func (r *request) spanTime(span ptrace.Span) observe.Time {
	return r.credible(max(span.EndTimestamp(), span.StartTimestamp()))
}

// scanSpan notes what the span says by itself, and returns its side.
func (r *request) scanSpan(span ptrace.Span, t observe.Time) *spans.Side {
	s, kind := &r.traces, span.Kind()
	// Some SDKs trace a name lookup as a client of the name that is looked up.
	if kind < 0 || kind >= kinds || kind == ptrace.SpanKindClient && strings.HasPrefix(span.Name(), "dns.") {
		kind = ptrace.SpanKindInternal
	}
	input := rules.Input{Plan: s.plans[kind], Resource: s.resource}
	item := input.Plan.Print(span.Attributes(), 0).Item
	if item == 0 {
		if s.plain[kind] == nil {
			s.plain[kind] = r.side(s.print+fingerprint.Hash(kind), &input, kind)
		}
		return s.plain[kind]
	}
	rep, isNew := r.count(s.print.Then(item), t, eventSlice)
	if isNew {
		input.Attrs = span.Attributes()
		rep.topic, rep.input, rep.trace, rep.side = aboutItem, input, span.TraceID(), r.side(rep.Print, &input, kind)
		if rep.side != nil {
			rep.dependency = rep.side.Dependency
		}
	}
	rep.countError(span)
	return rep.side
}

func (r *request) side(hash fingerprint.Hash, input *rules.Input, kind ptrace.SpanKind) *spans.Side {
	set := r.feed.Rules
	return r.feed.sides.getOrMake(hash, r.now, func() *spans.Side { return spans.NewSide(set, set.Facts(input), kind) })
}

func (r *request) noteCalls(span ptrace.Span, calls []spans.Call) {
	r.traces.calls = calls
	for _, call := range calls {
		if !call.IsReal() {
			continue
		}
		rep, isNew := r.count(call.Print(), r.spanTime(span), eventSlice)
		if isNew {
			rep.topic, rep.call, rep.trace, rep.side, rep.dependency = aboutCall, call, span.TraceID(), call.Parent, call.Dependency()
		}
		rep.countError(span)
	}
}
