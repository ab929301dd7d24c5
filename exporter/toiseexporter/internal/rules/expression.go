package rules

import (
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/toise/toise/exporter/toiseexporter/internal/facts"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// expression is a template, perhaps with a table that translates its value.
type expression struct {
	From   template            `yaml:"from"`
	Values map[string]constant `yaml:"values"`
	Else   constant            `yaml:"else"`
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (e *expression) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return node.Decode(&e.From)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if key := pair[0].Value; key != "from" && key != "values" && key != "else" {
			return faultAt(node, "%q is not from, values or else; put quotes around a template that starts with a brace", key)
		}
	}
	type plain expression
	return node.Decode((*plain)(e))
}

func (e expression) eval(f facts.Facts) observe.Value {
	value := e.From.fill(f)
	if e.Values == nil && value.Text != "" {
		return value
	}
	if translated, ok := e.Values[value.Text]; ok {
		return observe.Value(translated)
	}
	return observe.Value(e.Else)
}

// constant is a YAML scalar with its type.
type constant observe.Value

// UnmarshalYAML implements yaml.Unmarshaler.
func (c *constant) UnmarshalYAML(node *yaml.Node) error {
	var (
		truth  bool
		number float64
	)
	switch {
	case node.Kind != yaml.ScalarNode:
		return faultAt(node, "a value is text, a number, true or false")
	case node.Tag == "!!bool" && node.Decode(&truth) == nil:
		*c = constant{Kind: observe.KindBool, Text: strconv.FormatBool(truth)}
	case node.Tag != "!!str" && node.Decode(&number) == nil:
		*c = constant(facts.Number(number))
	default:
		*c = constant(observe.String(node.Value))
	}
	return nil
}

// assignments give values to facts or attributes.
type assignments map[string]expression

// eval returns the value of every key. Those that cannot be worked out are empty.
func (a assignments) eval(f facts.Facts) facts.Facts {
	values := make(facts.Facts, len(a))
	for key, e := range a {
		values[key] = e.eval(f)
	}
	return values
}

func (a assignments) reads() (keys []string) {
	for _, e := range a {
		keys = append(keys, e.From.reads()...)
	}
	return keys
}

// conditions say which facts something applies to.
type conditions struct {
	// When must all match.
	When map[string]facts.Patterns `yaml:"when"`
	// Unless must all fail to match.
	Unless map[string]facts.Patterns `yaml:"unless"`
}

func (c *conditions) hold(f facts.Facts) bool {
	for key, patterns := range c.When {
		if !patterns.Match(f.Text(key)) {
			return false
		}
	}
	for key, patterns := range c.Unless {
		if patterns.Match(f.Text(key)) {
			return false
		}
	}
	return true
}

func (c *conditions) tested() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(c.When)), maps.Keys(c.Unless))
}
