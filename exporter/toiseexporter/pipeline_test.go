package toiseexporter

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exportertest"

	"github.com/toise/toise/exporter/toiseexporter/internal/metadata"
	"github.com/toise/toise/extension/toiseextension/observe"
)

type testHost map[component.ID]component.Component

func (h testHost) GetExtensions() map[component.ID]component.Component { return h }

func hostWith(sink component.Component) component.Host {
	return testHost{component.NewID(metadata.Type): sink}
}

func newTestHost() component.Host { return hostWith(&recorder{}) }

// pipeline is the three exporters, started.
type pipeline struct {
	t       testing.TB
	now     clock
	metrics exporter.Metrics
	traces  exporter.Traces
	logs    exporter.Logs
}

func startPipeline(t testing.TB, sink component.Component, now clock, options ...func(*Config, *exporter.Settings)) *pipeline {
	factory := newFactory(now)
	cfg, set := factory.CreateDefaultConfig().(*Config), exportertest.NewNopSettings(metadata.Type)
	for _, option := range options {
		option(cfg, &set)
	}
	p := &pipeline{t: t, now: now}
	var errs [3]error
	p.metrics, errs[0] = factory.CreateMetrics(t.Context(), set, cfg)
	p.traces, errs[1] = factory.CreateTraces(t.Context(), set, cfg)
	p.logs, errs[2] = factory.CreateLogs(t.Context(), set, cfg)
	require.NoError(t, errors.Join(errs[:]...))
	for _, c := range []component.Component{p.metrics, p.traces, p.logs} {
		require.NoError(t, c.Start(t.Context(), hostWith(sink)))
		t.Cleanup(func() { require.NoError(t, c.Shutdown(context.Background())) })
	}
	return p
}

// consume sends the requests that are not empty.
func (p *pipeline) consume(data telemetry) (err error) {
	if data.metrics.ResourceMetrics().Len() > 0 {
		err = p.metrics.ConsumeMetrics(p.t.Context(), data.metrics)
	}
	if err == nil && data.traces.ResourceSpans().Len() > 0 {
		err = p.traces.ConsumeTraces(p.t.Context(), data.traces)
	}
	if err == nil && data.logs.ResourceLogs().Len() > 0 {
		err = p.logs.ConsumeLogs(p.t.Context(), data.logs)
	}
	return err
}

func (p *pipeline) send(text string) { p.sendAt(p.now(), text) }

func (p *pipeline) sendAt(at time.Time, text string) {
	require.NoError(p.t, p.consume(parseTelemetry(p.t, text, at)))
}

// recorder is a sink that keeps its batches, with a clock that a test moves.
type recorder struct {
	component.StartFunc
	component.ShutdownFunc

	elapsed time.Duration
	// answer, if set, decides what Send returns.
	answer func(*observe.Batch) (observe.Receipt, error)

	mu      sync.Mutex
	batches []*observe.Batch
}

func (r *recorder) now() time.Time {
	return time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC).Add(r.elapsed)
}

func (*recorder) Define(context.Context, string, *observe.Vocabulary) error { return nil }

func (r *recorder) Send(_ context.Context, _ string, batch *observe.Batch) (receipt observe.Receipt, err error) {
	if r.answer != nil {
		if receipt, err = r.answer(batch); err != nil {
			return receipt, err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.batches = append(r.batches, batch)
	return receipt, nil
}

// take returns all that was stored since the last call, as one batch, and the number of batches.
func (r *recorder) take() (all observe.Batch, sends int) {
	for _, b := range r.batches {
		all.Observations = append(all.Observations, b.Observations...)
		all.Repeats = append(all.Repeats, b.Repeats...)
		all.Notices = append(all.Notices, b.Notices...)
	}
	sends, r.batches = len(r.batches), nil
	return all, sends
}

// takeClaims is take, for the claims about one type.
func (r *recorder) takeClaims(entityType string) (claims []observe.Claim) {
	all, _ := r.take()
	for _, o := range all.Observations {
		claims = append(claims, o.Claims...)
	}
	return slices.DeleteFunc(claims, func(c observe.Claim) bool { return c.Key.Type != entityType })
}

func startRecording(t testing.TB, options ...func(*Config, *exporter.Settings)) (*pipeline, *recorder) {
	sink := &recorder{}
	return startPipeline(t, sink, sink.now, options...), sink
}
