package e2e

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploghttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/log"
	"go.opentelemetry.io/otel/metric"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/toise/toise/distribution/internal/harness"
)

func instance(service, version, host string) *resource.Resource {
	return resource.NewSchemaless(
		attribute.String("service.name", service), attribute.String("service.version", version),
		attribute.String("service.instance.id", service+"-on-"+host),
		attribute.String("host.id", "id-of-"+host), attribute.String("host.name", host))
}

// runApplication sends, through the OpenTelemetry SDK and over both transports, the telemetry of this system:
//
//	storefront (web-1) calls orders (app-1), which uses a database
//	mailer (app-1) only logs, and one of its records is an entity event about a switch
//	app-1 has the interface eth0
func runApplication(t *testing.T, server *harness.Server) {
	t.Helper()
	sendTraces(t, server)
	sendMetrics(t, server)
	sendLogs(t, server)
}

func sendTraces(t *testing.T, server *harness.Server) {
	overGRPC, err := otlptracegrpc.New(t.Context(), otlptracegrpc.WithEndpoint(server.GRPC), otlptracegrpc.WithInsecure())
	require.NoError(t, err)
	overHTTP, err := otlptracehttp.New(t.Context(), otlptracehttp.WithEndpoint(server.OTLPHTTP), otlptracehttp.WithInsecure())
	require.NoError(t, err)
	storefront := sdktrace.NewTracerProvider(sdktrace.WithBatcher(overGRPC), sdktrace.WithResource(instance("storefront", "3.1.0", "web-1")))
	orders := sdktrace.NewTracerProvider(sdktrace.WithBatcher(overHTTP), sdktrace.WithResource(instance("orders", "1.0.0", "app-1")))

	span := func(parent context.Context, in trace.TracerProvider, kind trace.SpanKind, attrs ...attribute.KeyValue) context.Context {
		ctx, span := in.Tracer("e2e").Start(parent, kind.String(), trace.WithSpanKind(kind), trace.WithAttributes(attrs...))
		span.End()
		return ctx
	}
	ctx := span(t.Context(), storefront, trace.SpanKindServer)
	ctx = span(ctx, storefront, trace.SpanKindClient, attribute.String("server.address", "10.0.0.7"), attribute.Int("server.port", 8443))
	ctx = span(ctx, orders, trace.SpanKindServer)
	span(ctx, orders, trace.SpanKindClient, attribute.String("db.system.name", "postgresql"), attribute.String("server.address", "pg-main"))

	// The child arrives before its parent.
	for _, provider := range []*sdktrace.TracerProvider{orders, storefront} {
		require.NoError(t, provider.ForceFlush(t.Context()))
		require.NoError(t, provider.Shutdown(t.Context()))
	}
}

func sendMetrics(t *testing.T, server *harness.Server) {
	exporter, err := otlpmetricgrpc.New(t.Context(), otlpmetricgrpc.WithEndpoint(server.GRPC), otlpmetricgrpc.WithInsecure())
	require.NoError(t, err)
	provider := sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewPeriodicReader(exporter)),
		sdkmetric.WithResource(resource.NewSchemaless(attribute.String("host.id", "id-of-app-1"), attribute.String("host.name", "app-1"))))
	traffic, err := provider.Meter("e2e").Int64Counter("system.network.io")
	require.NoError(t, err)
	traffic.Add(t.Context(), 1500, metric.WithAttributes(attribute.String("network.interface.name", "eth0")))
	require.NoError(t, provider.Shutdown(t.Context()))
}

func sendLogs(t *testing.T, server *harness.Server) {
	exporter, err := otlploghttp.New(t.Context(), otlploghttp.WithEndpoint(server.OTLPHTTP), otlploghttp.WithInsecure())
	require.NoError(t, err)
	provider := sdklog.NewLoggerProvider(sdklog.WithProcessor(sdklog.NewBatchProcessor(exporter)), sdklog.WithResource(instance("mailer", "0.9.0", "app-1")))

	var line, event log.Record
	line.SetBody(attribute.StringValue("started"))
	event.SetEventName("entity.state")
	event.AddAttributes(
		attribute.String("entity.type", "network.device"),
		attribute.Map("entity.id", attribute.String("network.device.id", "core-switch")),
		attribute.Map("entity.description", attribute.String("status", "up")))
	provider.Logger("e2e").Emit(t.Context(), line)
	provider.Logger("e2e").Emit(t.Context(), event)
	require.NoError(t, provider.ForceFlush(t.Context()))
	require.NoError(t, provider.Shutdown(t.Context()))
}
