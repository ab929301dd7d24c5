package toiseexporter

import (
	"context"
	"fmt"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exporterhelper"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/toise/toise/exporter/toiseexporter/internal/ingest"
	"github.com/toise/toise/exporter/toiseexporter/internal/metadata"
	"github.com/toise/toise/exporter/toiseexporter/internal/rules"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// signalExporter exports one signal. Signals share nothing but the sink.
type signalExporter struct {
	extension component.ID
	feed      *ingest.Feed
	telemetry *metadata.TelemetryBuilder
}

func newExporter(set exporter.Settings, cfg *Config, signal observe.Signal, now clock) (*signalExporter, error) {
	ruleSet, err := rules.Load(cfg.RuleFiles...)
	if err != nil {
		return nil, err
	}
	telemetry, err := metadata.NewTelemetryBuilder(set.TelemetrySettings)
	if err != nil {
		return nil, err
	}
	e := &signalExporter{extension: cfg.Extension, telemetry: telemetry}
	e.feed = ingest.NewFeed(ingest.Settings{
		Graph:         cfg.Graph,
		Signal:        signal,
		Rules:         ruleSet,
		Now:           now,
		Stored:        e.count,
		CacheSize:     cfg.CacheSize,
		PairingSpans:  cfg.Pairing.Spans,
		PairingWindow: cfg.Pairing.Window,
	})
	return e, nil
}

// options have no queue, which would acknowledge before storing, and no retry or timeout, which are the sender's.
func (e *signalExporter) options() []exporterhelper.Option {
	return []exporterhelper.Option{
		exporterhelper.WithCapabilities(consumer.Capabilities{MutatesData: false}),
		exporterhelper.WithTimeout(exporterhelper.TimeoutConfig{}),
		exporterhelper.WithStart(e.start),
		exporterhelper.WithShutdown(e.shutdown),
	}
}

func (e *signalExporter) start(ctx context.Context, host component.Host) error {
	extension, found := host.GetExtensions()[e.extension]
	if !found {
		return fmt.Errorf("extension %q is not running: configure it under extensions, and list it in service::extensions", e.extension)
	}
	sink, ok := extension.(observe.Sink)
	if !ok {
		return fmt.Errorf("extension %q cannot store a graph: name a toise extension", e.extension)
	}
	e.feed.Sink = sink
	return sink.Define(ctx, e.feed.Graph, e.feed.Rules.Vocabulary)
}

func (e *signalExporter) shutdown(context.Context) error {
	e.telemetry.Shutdown()
	return nil
}

func (e *signalExporter) count(ctx context.Context, batch *observe.Batch) {
	e.telemetry.ToiseExporterObservations.Add(ctx, int64(len(batch.Observations)))
	e.telemetry.ToiseExporterRepeats.Add(ctx, int64(len(batch.Repeats)))
	for _, n := range batch.Notices {
		e.telemetry.ToiseExporterRefused.Add(ctx, int64(n.Count), metric.WithAttributes(attribute.String("reason", n.Kind)))
	}
}
