package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/toise/toise/exporter/toiseexporter/internal/facts"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// template is text with facts in braces. "{a|b}" is the first of a and b that has a value.
type template []segment

// segment is literal text, or a choice of facts.
type segment struct {
	literal string
	keys    []string
}

func parseTemplate(text string) (template, error) {
	var t template
	for rest := text; rest != ""; {
		literal, field, open := strings.Cut(rest, "{")
		if literal != "" {
			t = append(t, segment{literal: literal})
		}
		if !open {
			break
		}
		field, after, closed := strings.Cut(field, "}")
		keys := strings.Split(field, "|")
		if !closed || slices.Contains(keys, "") {
			return nil, fmt.Errorf("%q is not a template such as \"{a|b}:{c}\"", text)
		}
		t, rest = append(t, segment{keys: keys}), after
	}
	return t, nil
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (t *template) UnmarshalYAML(node *yaml.Node) (err error) {
	if node.Kind != yaml.ScalarNode {
		return faultAt(node, "a template is text, so put quotes around one that starts with a brace")
	}
	if *t, err = parseTemplate(node.Value); err != nil {
		return faultAt(node, "%v", err)
	}
	return nil
}

// fill returns the template's value, which is empty if a fact is missing. A lone fact keeps its type.
func (t template) fill(f facts.Facts) observe.Value {
	if len(t) == 1 {
		return t[0].fill(f)
	}
	var text strings.Builder
	for _, s := range t {
		value := s.fill(f)
		if value.Text == "" {
			return observe.Value{}
		}
		text.WriteString(value.Text)
	}
	return observe.String(text.String())
}

// fillEach is fill, but once for each item if the template ends in a list of texts.
func (t template) fillEach(f facts.Facts) []string {
	if last := len(t) - 1; last >= 0 && t[last].fill(f).Kind == observe.KindArray {
		var items []string
		if json.Unmarshal([]byte(t[last].fill(f).Text), &items) != nil {
			return nil
		}
		for i, item := range items {
			items[i] = append(t[:last:last], segment{literal: item}).fill(f).Text
		}
		return slices.DeleteFunc(items, func(item string) bool { return item == "" })
	}
	if text := t.fill(f).Text; text != "" {
		return []string{text}
	}
	return nil
}

func (t template) reads() (keys []string) {
	for _, s := range t {
		keys = append(keys, s.keys...)
	}
	return keys
}

func readBy(templates []template) []string { return slices.Concat(templates...).reads() }

func (s segment) fill(f facts.Facts) observe.Value {
	for _, key := range s.keys {
		if f.Has(key) {
			return f[key]
		}
	}
	return observe.String(s.literal)
}
