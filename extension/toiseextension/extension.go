package toiseextension

import (
	"go.opentelemetry.io/collector/component"
)

type toiseExtension struct {
	component.StartFunc
	component.ShutdownFunc
}

func newExtension(component.TelemetrySettings, *Config) (*toiseExtension, error) {
	return &toiseExtension{}, nil
}
