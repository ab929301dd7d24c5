package toiseexporter

import (
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/exporter"

	"github.com/toise/toise/extension/toiseextension/observe"
)

// NewFactory returns the factory of the toise exporter.
func NewFactory() exporter.Factory {
	return exporter.NewFactory(component.MustNewType("toise"), func() component.Config {
		return &Config{Extension: component.MustNewID("toise"), Graph: observe.DefaultGraph}
	})
}
