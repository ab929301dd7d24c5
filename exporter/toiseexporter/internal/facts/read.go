package facts

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/toise/toise/exporter/toiseexporter/internal/notice"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// The limits on what is read.
const (
	MaxKeyBytes   = 256
	MaxValueBytes = 4096
	MaxDepth      = 8
	// maxRead is far above MaxAttributes, so that a flood of labels does not crowd out an identity.
	maxRead = 4096
	// MaxAttributes is how many attributes one source may give one entity.
	MaxAttributes = 256
)

// Read returns the attributes as they are spelled, without secrets and within the limits.
func (r *Reader) Read(attrs pcommon.Map, tally *notice.Tally) Facts {
	f := make(Facts, min(attrs.Len(), maxRead))
	for key, value := range attrs.All() {
		if len(f) == maxRead {
			tally.Add(notice.TooManyAttributes, key)
			break
		}
		r.ReadInto(f, key, value, tally)
	}
	return f
}

// ReadInto reads one attribute.
func (r *Reader) ReadInto(f Facts, key string, value pcommon.Value, tally *notice.Tally) {
	switch {
	case key == "" || IsDerived(key) || value.Type() == pcommon.ValueTypeEmpty || r.isSecret(key, value):
	case len(key) > MaxKeyBytes:
		tally.Add(notice.ValueTooLong, key)
	case value.Type() == pcommon.ValueTypeMap || value.Type() == pcommon.ValueTypeSlice:
		r.readNested(f, valid(key), value, tally)
	default:
		f[valid(key)] = cut(key, scalar(value), tally)
	}
}

func (r *Reader) readNested(f Facts, key string, value pcommon.Value, tally *notice.Tally) {
	tree, ok := r.tree(value, MaxDepth)
	if !ok {
		tally.Add(notice.ValueTooDeep, key)
		return
	}
	text, err := json.Marshal(tree)
	if err != nil || len(text) > MaxValueBytes {
		tally.Add(notice.ValueTooLong, key)
		return
	}
	kind := observe.KindArray
	if value.Type() == pcommon.ValueTypeMap {
		kind = observe.KindMap
	}
	f[key] = observe.Value{Kind: kind, Text: string(text)}
}

type (
	object map[string]json.Marshaler
	list   []json.Marshaler
)

func (o object) MarshalJSON() ([]byte, error) { return json.Marshal(map[string]json.Marshaler(o)) }
func (l list) MarshalJSON() ([]byte, error)   { return json.Marshal([]json.Marshaler(l)) }

// tree returns a value without its secrets, or false if it is nested beyond depth.
func (r *Reader) tree(value pcommon.Value, depth int) (json.Marshaler, bool) {
	ok := depth > 0
	switch value.Type() {
	case pcommon.ValueTypeEmpty:
		return nil, true
	case pcommon.ValueTypeMap:
		fields := object{}
		for key, field := range value.Map().All() {
			if ok && !r.isSecret(key, field) {
				fields[key], ok = r.tree(field, depth-1)
			}
		}
		return fields, ok
	case pcommon.ValueTypeSlice:
		items := make(list, 0, value.Slice().Len())
		for _, item := range value.Slice().All() {
			if ok && (item.Type() != pcommon.ValueTypeMap || !r.namesSecret(item.Map())) {
				items = append(items, nil)
				items[len(items)-1], ok = r.tree(item, depth-1)
			}
		}
		return items, ok
	default:
		return scalar(value), true
	}
}

func scalar(value pcommon.Value) observe.Value {
	switch value.Type() {
	case pcommon.ValueTypeBool:
		return observe.Value{Kind: observe.KindBool, Text: value.AsString()}
	case pcommon.ValueTypeInt:
		return observe.Value{Kind: observe.KindInt, Text: value.AsString()}
	case pcommon.ValueTypeDouble:
		return double(value.Double())
	default:
		return observe.String(Redact(valid(value.AsString())))
	}
}

// Number returns a measurement as a value: an integer if it is whole, since Prometheus sends all as doubles.
func Number(n float64) observe.Value {
	if n == math.Trunc(n) && math.Abs(n) < 1<<53 {
		return observe.Value{Kind: observe.KindInt, Text: strconv.FormatInt(int64(n), 10)}
	}
	return double(n)
}

func double(n float64) observe.Value {
	text, err := json.Marshal(n)
	if err != nil { // JSON has no infinities and no NaN
		return observe.String(fmt.Sprint(n))
	}
	return observe.Value{Kind: observe.KindDouble, Text: string(text)}
}

// cut shortens long text. The result ends in a hash of the whole, so that two long names stay two.
func cut(key string, value observe.Value, tally *notice.Tally) observe.Value {
	if len(value.Text) <= MaxValueBytes {
		return value
	}
	tally.Add(notice.ValueTooLong, key)
	mark := fmt.Sprintf("…%016x", xxh3.HashString(value.Text))
	return observe.String(strings.ToValidUTF8(value.Text[:MaxValueBytes-len(mark)], "") + mark)
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
