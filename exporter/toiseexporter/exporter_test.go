package toiseexporter

import (
	"context"

	"go.opentelemetry.io/collector/component"

	"github.com/toise/toise/extension/toiseextension/observe"
)

type testHost map[component.ID]component.Component

func (h testHost) GetExtensions() map[component.ID]component.Component { return h }

func newTestHost() component.Host { return testHost{component.MustNewID("toise"): &nopSink{}} }

type nopSink struct {
	component.StartFunc
	component.ShutdownFunc
}

func (*nopSink) Define(context.Context, string, *observe.Vocabulary) error { return nil }

func (*nopSink) Send(context.Context, string, *observe.Batch) (observe.Receipt, error) {
	return observe.Receipt{}, nil
}
