package rules

import (
	"maps"
	"math"
	"slices"
	"sync"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/toise/toise/exporter/toiseexporter/internal/facts"
	"github.com/toise/toise/exporter/toiseexporter/internal/fingerprint"
	"github.com/toise/toise/exporter/toiseexporter/internal/recent"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Plan is all that may apply to one metric, one kind of span, or log records, and what of an item that reads.
// Derivation sees nothing else of the item, so items with equal fingerprints yield equal claims.
type Plan struct {
	// Generic says that no reporter is recognised by the metric's name.
	Generic bool
	// Introduces says that the metric tells what the other metrics of its resource are about.
	Introduces bool
	// Awaits says that the metric may mean more once its resource has been introduced.
	Awaits bool
	// ContextRises and ItemRises say that the metric proves nothing of that sort unless it rises.
	ContextRises, ItemRises bool

	signal    observe.Signal
	metric    string
	kind      string
	reporters []*reporter
	rules     []*rule
	selector  selector

	contextID, itemID fingerprint.Hash
	gated             bool
	readsValue        bool
	readsZero         bool
}

// Print is the fingerprint of an item, short of its resource.
type Print struct {
	// Context stands for what the item adds to its resource, and Item for what its own rules read.
	// Item is zero if no rule can apply.
	Context, Item fingerprint.Hash
	// Flattened says that the item names its own subject.
	Flattened bool
}

// Bare returns the context of an item with no attributes.
func (p *Plan) Bare() fingerprint.Hash { return p.contextID }

// Print fingerprints a datapoint, span or record. It does not allocate.
func (p *Plan) Print(attrs pcommon.Map, value float64) Print {
	sum := p.selector.sum(attrs)
	result := Print{Context: p.contextID + sum.label, Flattened: sum.seen&useSubject != 0}
	if result.Flattened {
		result.Context += sum.subject + sum.detail
	}
	if len(p.rules) == 0 || p.gated && sum.seen&useGate == 0 {
		return result
	}
	result.Item = p.itemID + sum.rule
	switch {
	case p.readsValue:
		result.Item = result.Item.Then(fingerprint.Hash(math.Float64bits(value)))
	case p.readsZero && value == 0:
		result.Item++
	}
	return result
}

const maxPlans = 1 << 12

// planner lets the metrics that are treated alike share a plan.
type planner struct {
	mu    sync.Mutex
	plans recent.Map[fingerprint.Hash, *Plan]
}

// MetricPlan returns the plan for a metric. It is too slow to call for every one that arrives.
func (s *Set) MetricPlan(name string) *Plan {
	p := &Plan{signal: observe.Metrics, metric: name}
	return s.complete(p, func(r *rule) bool { return r.Metrics.Match(name) })
}

// SpanPlan returns the plan for a kind of span.
func (s *Set) SpanPlan(kind ptrace.SpanKind) *Plan {
	p := &Plan{signal: observe.Traces, kind: spanKinds[max(kind, ptrace.SpanKindInternal)-ptrace.SpanKindInternal]}
	return s.complete(p, func(r *rule) bool { return slices.Contains(r.Spans, p.kind) })
}

// LogPlan returns the plan for log records.
func (s *Set) LogPlan() *Plan {
	return s.complete(&Plan{signal: observe.Logs}, func(*rule) bool { return false })
}

func (s *Set) complete(p *Plan, applies func(*rule) bool) *Plan {
	p.Awaits = p.metric == "up" // the one metric that every scrape has
	s.planReporters(p)
	p.itemID, p.gated = fingerprint.Text(p.kind), true
	for _, r := range s.rules {
		if applies(r) {
			s.planRule(p, r)
		}
	}

	s.planner.mu.Lock()
	defer s.planner.mu.Unlock()
	id := p.contextID.Then(p.itemID)
	if twin, ok := s.planner.plans.Get(id); ok {
		return twin
	}
	s.planner.plans.PutWithin(maxPlans, id, p)
	return p
}

func (s *Set) planReporters(p *Plan) {
	p.Generic = true
	for i, r := range s.reporters {
		recognised := r.Metrics.Match(p.metric)
		if r.Signal != p.signal || len(r.Metrics) > 0 && !recognised {
			continue
		}
		p.reporters = append(p.reporters, r)
		p.contextID = p.contextID.Then(fingerprint.Hash(i))
		p.Awaits = p.Awaits || recognised && r.IntroducedBy != ""
		if recognised && p.Generic {
			p.Generic, p.ContextRises = false, r.Rising
		}
		switch {
		case r.IntroducedBy == "" && r.Labels != nil:
			if s.selectInputs(p, slices.Concat(r.Labels.reads(), readBy(r.Per)), useLabel) {
				p.contextID = p.contextID.Then(fingerprint.Text(p.metric))
			}
		case r.IntroducedBy != "" && r.IntroducedBy == p.metric:
			p.Introduces = true
			p.contextID = p.contextID.Then(fingerprint.Text(p.metric))
		}
	}
	if p.signal != observe.Traces {
		s.selectInputs(p, slices.Concat(s.flattened.Subjects, s.flattened.Tenants), useSubject)
		s.selectInputs(p, slices.Concat(s.flattened.Details, s.flattened.Scope), useDetail)
	}
}

func (s *Set) planRule(p *Plan, r *rule) {
	p.rules = append(p.rules, r)
	p.itemID = p.itemID.Then(fingerprint.Text(r.Name))
	reads := s.reads(r)
	if s.selectInputs(p, reads, useRule) {
		p.itemID = p.itemID.Then(fingerprint.Text(p.metric))
	}
	s.selectInputs(p, r.Having, useGate|useRule)
	p.gated = p.gated && len(r.Having) > 0
	p.ItemRises = p.ItemRises || r.Rising
	p.readsValue = p.readsValue || slices.Contains(reads, "$value")
	p.readsZero = p.readsZero || len(r.State) > 0
}

// selectInputs selects the attributes that facts come from, in all their spellings,
// and reports whether any of the facts depends on the metric's name.
func (s *Set) selectInputs(p *Plan, keys []string, u use) (readsMetric bool) {
	for _, key := range keys {
		switch {
		case key == "$metric":
			readsMetric = true
		case key == "$url":
			s.selectInputs(p, s.dialect.Spellings[key], useOrigin)
		case facts.IsDerived(key):
			readsMetric = s.selectInputs(p, slices.Concat(facts.Inputs(key), s.dialect.Spellings[key]), u) || readsMetric
		default:
			p.selector.add(key, u)
			for _, other := range s.dialect.Spellings[key] {
				p.selector.add(other, u)
			}
		}
	}
	return readsMetric
}

// reads returns the facts that a rule reads from an item. What identifies a resource comes from the item's context.
func (s *Set) reads(r *rule) []string {
	return s.readsBut(r, slices.Concat(s.flattened.Subjects, s.flattened.Tenants, s.flattened.Details, s.flattened.Scope))
}

func (s *Set) readsBut(r *rule, given []string) []string {
	keys := slices.Concat(r.tested(), r.Let.reads(), r.Having)
	later := slices.Concat(r.Set.reads(), r.State.reads(), r.Attributes, s.identifying(r.Entity...),
		readBy(slices.Concat(r.Per, r.Dials, r.Answers, r.Assigned, r.Fronts)))
	for _, l := range r.Links {
		later = slices.Concat(later, l.tested(), l.With.reads())
		if l.With == nil {
			later = append(later, s.identifying(l.peerType())...)
		}
	}
	given = slices.AppendSeq(given, maps.Keys(r.Let))
	return append(keys, slices.DeleteFunc(later, func(key string) bool { return slices.Contains(given, key) })...)
}

func (s *Set) identifying(types ...string) (keys []string) {
	for _, name := range types {
		for _, id := range s.Vocabulary.Entity(name).Identity {
			keys = slices.Concat(keys, id.Keys, id.Qualifiers)
		}
	}
	return keys
}
