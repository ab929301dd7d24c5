package facts

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Patterns are texts in which * stands for any run of characters. In YAML, one needs no list around it.
type Patterns []string

// Match reports whether any of the patterns matches all of text. A lone * does not match the empty text.
func (p Patterns) Match(text string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool { return match(pattern, text) })
}

func match(pattern, text string) bool {
	prefix, pattern, wild := strings.Cut(pattern, "*")
	if !wild {
		return text == prefix
	}
	rest, ok := strings.CutPrefix(text, prefix)
	for ok {
		var part string
		if part, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return text != "" && strings.HasSuffix(rest, part)
		}
		_, rest, ok = strings.Cut(rest, part)
	}
	return false
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (p *Patterns) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*p = Patterns{node.Value}
		return nil
	}
	return node.Decode((*[]string)(p))
}
