package ops

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/query"
)

// MaxResultSize bounds the JSON of a result, in bytes.
const MaxResultSize = 48_000

// output is the result of an operation.
type output interface {
	answer() *Answer
	// shrink cuts the result's lists to about a share of their length, and reports whether it could.
	shrink(share float64) bool
}

// encode marshals a result, once unless it is too large. Then its lists are cut, and as a last resort its values.
func encode(out output) (json.RawMessage, error) {
	for {
		data, err := marshal(out)
		if err != nil || len(data) <= MaxResultSize {
			return data, err
		}
		const roomForHint = 0.95
		if !out.shrink(roomForHint * MaxResultSize / float64(len(data))) {
			return clipToFit(data)
		}
	}
}

// marshal leaves <, > and & as they are, since the JSON is also read as text.
func marshal(value any) (json.RawMessage, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// clipToFit deals with a result that one entity makes too large, by its values or by the number of its keys.
func clipToFit(data json.RawMessage) (json.RawMessage, error) {
	var result map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&result); err != nil {
		return nil, err
	}
	result["clipped"] = true
	// At the smallest size, ids, cursors and the fields of every object of ours are still whole.
	for size := 16384; size >= 128; size /= 2 {
		for key, value := range result {
			result[key] = clip(value, size)
		}
		if data, err := marshal(result); err != nil || len(data) <= MaxResultSize {
			return data, err
		}
	}
	return nil, invalid("the result is too large even when clipped; pass verbosity compact, or ask about less")
}

// clip bounds the strings in a JSON value to a size, and its lists and objects to an eighth as many items.
func clip(value any, size int) any {
	switch value := value.(type) {
	case string:
		return query.Clip(value, size)
	case []any:
		value = value[:min(len(value), size/8)]
		for i := range value {
			value[i] = clip(value[i], size)
		}
		return value
	case map[string]any:
		clipped := make(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(value))[:min(len(value), size/8)] {
			clipped[query.Clip(key, size)] = clip(value[key], size)
		}
		return clipped
	default:
		return value
	}
}
