package observe

import (
	"encoding/json"
	"slices"
	"strings"
)

// Template is text with attributes in braces: "{db.system.name}@{server.address}".
// "{a|b}" is the first of a and b that has a value. "{a:short}" cuts a long hexadecimal id or UUID to its start.
type Template string

const shortID = 8

// Fill returns the text for an entity, or "" if the entity lacks one of the attributes.
func (t Template) Fill(identity, attrs Attrs) string {
	var filled string
	for rest := string(t); rest != ""; {
		literal, field, found := strings.Cut(rest, "{")
		if !found {
			return filled + literal
		}
		field, rest, _ = strings.Cut(field, "}")
		field, short := strings.CutSuffix(field, ":short")
		text := firstText(field, identity, attrs)
		if text == "" {
			return ""
		}
		if short && len(text) >= 4*shortID && strings.Trim(text, "0123456789abcdefABCDEF-") == "" {
			text = text[:shortID]
		}
		filled += literal + text
	}
	return filled
}

// FillEach is like Fill, but gives a text for each item where the template is one attribute and that is a list of strings.
func (t Template) FillEach(identity, attrs Attrs) []string {
	if value, _ := attrs.Get(strings.Trim(string(t), "{}")); value.Kind == KindArray {
		var items []string
		_ = json.Unmarshal([]byte(value.Text), &items) // an item that is no string stays empty
		return slices.DeleteFunc(items, func(item string) bool { return item == "" })
	}
	if text := t.Fill(identity, attrs); text != "" {
		return []string{text}
	}
	return nil
}

func firstText(keys string, identity, attrs Attrs) string {
	for key := range strings.SplitSeq(keys, "|") {
		if text := identity.Text(key); text != "" {
			return text
		}
		if text := attrs.Text(key); text != "" {
			return text
		}
	}
	return ""
}

// Label returns an entity's label, and the name that it starts with.
func (t *EntityType) Label(typeName string, identity, attrs Attrs) (label, name string) {
	name = t.name(typeName, identity, attrs)
	var context []string
	for _, template := range t.Context {
		if text := template.Fill(identity, attrs); text != "" && !slices.Contains(context, text) {
			context = append(context, text)
		}
	}
	if len(context) == 0 {
		return name, name
	}
	label = name + " (" + strings.Join(context, ", ") + ")"
	return label, label[:len(name)]
}

func (t *EntityType) name(typeName string, identity, attrs Attrs) string {
	for _, template := range t.Name {
		if name := template.Fill(identity, attrs); name != "" {
			return name
		}
	}
	if name := firstText(typeName+".name|name", identity, attrs); name != "" {
		return name
	}
	var values []string
	for _, value := range identity.All() {
		values = append(values, value.Text)
	}
	return strings.Join(values, "/")
}
