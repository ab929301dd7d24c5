//go:generate go tool mdatagen metadata.yaml

// Package toiseextension keeps a graph of the infrastructure and its whole history, and serves it over MCP.
package toiseextension

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension"

	"github.com/toise/toise/extension/toiseextension/internal/metadata"
)

// NewFactory returns the factory of the toise extension.
func NewFactory() extension.Factory {
	return extension.NewFactory(metadata.Type, createDefaultConfig, create, metadata.ExtensionStability)
}

func create(_ context.Context, settings extension.Settings, config component.Config) (extension.Extension, error) {
	return newExtension(settings, config.(*Config))
}
