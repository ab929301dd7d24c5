package toiseexporter

import (
	"go.opentelemetry.io/collector/component"
)

// Config is the exporter's configuration.
type Config struct {
	Extension component.ID `mapstructure:"extension"`
	Graph     string       `mapstructure:"graph"`
	RuleFiles []string     `mapstructure:"rule_files"`
}
