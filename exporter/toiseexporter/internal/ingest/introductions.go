package ingest

import (
	"maps"
	"slices"
	"sync"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/toise/toise/exporter/toiseexporter/internal/facts"
	"github.com/toise/toise/exporter/toiseexporter/internal/fingerprint"
	"github.com/toise/toise/exporter/toiseexporter/internal/rules"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// What is over these limits waits for its next scrape instead.
const (
	maxWaitingResources = 1 << 10
	maxWaitingPoints    = 1 << 8
)

// introduction is what a resource's introducing metric said.
type introduction struct {
	print fingerprint.Hash
	facts facts.Facts
}

// waiting holds the points that a resource sent before it was introduced.
type waiting struct {
	mu     sync.Mutex
	points map[fingerprint.Hash]earlyPoint
}

type earlyPoint struct {
	plan  *rules.Plan
	attrs pcommon.Map
	time  observe.Time
	value float64
}

// introduce remembers what the resource is, since the rest of its scrape may come in other requests.
// It returns the points that came too early.
func (r *request) introduce(metric pmetric.Metric, plan *rules.Plan) (early []earlyPoint) {
	s := &r.metrics
	points := numberPoints(metric)
	if points == (pmetric.NumberDataPointSlice{}) || points.Len() == 0 {
		return nil
	}
	point := points.At(points.Len() - 1)
	hash := fingerprint.Map(point.Attributes())
	if known, _ := r.feed.introductions.get(s.resource); known.print != hash {
		r.feed.introductions.put(s.resource, introduction{hash, r.feed.Rules.Introduce(plan, point.Attributes())}, r.newest)
		for ; s.awaited < len(r.reports); s.awaited++ { // this very request may have early points
			r.await(&r.reports[s.awaited])
		}
	}
	if w, ok := r.feed.waiting.get(s.resource); ok {
		early, s.admitted = w.list(), append(s.admitted, w)
	}
	t := r.credible(point.Timestamp())
	for _, p := range early {
		t = max(t, p.time)
	}
	retraction := r.add(s.resource.Then(fingerprint.Hash(aboutRetraction)), t)
	retraction.topic, retraction.input = aboutRetraction, s.input
	return early
}

// await keeps a copy of a point that would mean more if its resource had been introduced.
func (r *request) await(rep *report) {
	in := &rep.input
	if rep.topic != aboutItem || !in.Plan.Awaits || in.Introduction != nil {
		return
	}
	w := r.feed.waiting.getOrMake(resourcePrint(in.Resource), r.newest, func() *waiting { return new(waiting) })
	point := earlyPoint{in.Plan, pcommon.NewMap(), rep.Time, in.Value}
	in.Attrs.CopyTo(point.attrs)

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.points == nil {
		w.points = map[fingerprint.Hash]earlyPoint{}
	}
	if len(w.points) < maxWaitingPoints {
		w.points[rep.Print] = point
	}
}

func (w *waiting) list() []earlyPoint {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Values(w.points))
}

func (w *waiting) forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.points = nil
}
