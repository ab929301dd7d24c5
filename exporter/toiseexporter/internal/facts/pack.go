package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toise/toise/exporter/toiseexporter/internal/notice"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Pack returns the facts as an entity's attributes. Past the limit it keeps those with the shortest keys,
// since labels and annotations have the longest.
func (f Facts) Pack(tally *notice.Tally) observe.Attrs {
	if len(f) == 0 {
		return ""
	}
	attrs := make([]observe.Attr, 0, len(f))
	for key, value := range f {
		attrs = append(attrs, observe.Attr{Key: key, Value: value})
	}
	if len(attrs) > MaxAttributes {
		slices.SortFunc(attrs, func(a, b observe.Attr) int {
			return cmp.Or(cmp.Compare(len(a.Key), len(b.Key)), strings.Compare(a.Key, b.Key))
		})
		tally.Add(notice.TooManyAttributes, attrs[MaxAttributes].Key)
		attrs = attrs[:MaxAttributes]
	}
	return observe.NewAttrs(attrs...)
}

// Identity returns the facts as the attributes of a key, which are all text and never empty.
func (f Facts) Identity() observe.Attrs {
	attrs := make([]observe.Attr, 0, len(f))
	for key, value := range f {
		if value.Text != "" {
			attrs = append(attrs, observe.Attr{Key: key, Value: observe.String(value.Text)})
		}
	}
	return observe.NewAttrs(attrs...)
}
