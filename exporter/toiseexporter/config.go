package toiseexporter

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"go.opentelemetry.io/collector/component"

	"github.com/toise/toise/exporter/toiseexporter/internal/metadata"
	"github.com/toise/toise/exporter/toiseexporter/internal/rules"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Config is the exporter's configuration.
type Config struct {
	// Extension is the toise extension that stores the graph.
	Extension component.ID `mapstructure:"extension"`
	// Graph is the graph that the telemetry goes to.
	Graph string `mapstructure:"graph"`
	// RuleFiles add to the built-in rules, or override them, in order.
	RuleFiles []string `mapstructure:"rule_files"`
	// CacheSize is how many distinct reports of each signal are remembered, so that their repeats cost nothing.
	CacheSize int `mapstructure:"cache_size"`
	// Pairing bounds the memory in which spans wait for their parents and children.
	Pairing PairingConfig `mapstructure:"pairing"`

	_ struct{} // fields must be named, so that more can be added
}

// PairingConfig bounds the pairing of spans.
type PairingConfig struct {
	// Spans is how many are kept.
	Spans int `mapstructure:"spans"`
	// Window is how long each is kept at most.
	Window time.Duration `mapstructure:"window"`

	_ struct{}
}

const (
	minCacheSize = 1 << 10
	maxSpans     = 1 << 28
)

func defaultConfig() component.Config {
	return &Config{
		Extension: component.NewID(metadata.Type),
		Graph:     observe.DefaultGraph,
		CacheSize: 1_000_000,
		Pairing:   PairingConfig{Spans: 500_000, Window: 2 * time.Minute},
	}
}

var graphID = regexp.MustCompile(`^[A-Za-z0-9._-]{1,64}$`)

// Validate reports all that is wrong with the configuration, its rule files included.
func (c *Config) Validate() error {
	var faults []error
	if !graphID.MatchString(c.Graph) || c.Graph == "." || c.Graph == ".." {
		faults = append(faults, fmt.Errorf("graph %q must be 1 to 64 letters, digits, dots, dashes and underscores", c.Graph))
	}
	if c.CacheSize < minCacheSize {
		faults = append(faults, fmt.Errorf("cache_size must be at least %d", minCacheSize))
	}
	if c.Pairing.Spans < 1 || c.Pairing.Spans > maxSpans {
		faults = append(faults, fmt.Errorf("pairing::spans must be between 1 and %d", maxSpans))
	}
	if c.Pairing.Window < time.Second || c.Pairing.Window > time.Hour {
		faults = append(faults, errors.New("pairing::window must be between 1s and 1h"))
	}
	_, err := rules.Load(c.RuleFiles...)
	return errors.Join(append(faults, err)...)
}
