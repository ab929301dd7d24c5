package ingest

import (
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/toise/toise/exporter/toiseexporter/internal/fingerprint"
	"github.com/toise/toise/exporter/toiseexporter/internal/spans"
)

// judged is a report of calls to a dependency.
type judged struct {
	report *report
	health *spans.Health
}

func (rep *report) countError(span ptrace.Span) {
	if span.Status().Code() == ptrace.StatusCodeError {
		rep.errors++
		rep.trace = span.TraceID() // the more telling sample
	}
}

// judge adds a report for each dependency that is failing or has been. The cache sees to it that only a change is news.
// All of a slice of time is counted before any of it is judged, so that one bad instance does not speak for its service.
func (r *request) judge() {
	var verdicts []report
	slice := r.traces.judging[:0]
	conclude := func() {
		for _, j := range slice {
			if verdict, at := j.health.Judge(); verdict != spans.NeverFailed {
				v := *j.report
				v.Print, v.Time, v.verdict = v.dependency.Then(fingerprint.Hash(verdict)), at, verdict
				verdicts = append(verdicts, v)
			}
		}
		slice = slice[:0]
	}
	for _, rep := range r.inOrder() {
		if rep.dependency == 0 {
			continue
		}
		if len(slice) > 0 && slice[0].report.Time>>eventSlice != rep.Time>>eventSlice {
			conclude()
		}
		health := r.feed.healths.getOrMake(rep.dependency, r.newest, func() *spans.Health { return new(spans.Health) })
		health.Add(rep.Time, rep.Count, rep.errors)
		slice = append(slice, judged{rep, health})
	}
	conclude()
	r.traces.judging = slice
	for _, v := range verdicts {
		if rep, isNew := r.count(v.Print, v.Time, eventSlice); isNew {
			v.order = rep.order
			*rep = v
		}
	}
}
