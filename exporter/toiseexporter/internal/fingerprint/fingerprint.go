// Package fingerprint hashes telemetry without allocating. The hashes last only as long as the process.
package fingerprint

import (
	"hash/maphash"
	"math"
	"math/bits"

	"go.opentelemetry.io/collector/pdata/pcommon"
)

// Hash is a fingerprint. The hashes of a set's members are added, so that their order does not matter.
type Hash uint64

var seed = maphash.MakeSeed()

// Text hashes a string.
func Text(text string) Hash { return Hash(maphash.String(seed, text)) }

// Then hashes h followed by next.
func (h Hash) Then(next Hash) Hash {
	hi, lo := bits.Mul64(uint64(h)^0xa0761d6478bd642f, uint64(next)^0xe7037ed1a0b428db)
	return Hash(hi ^ lo)
}

// Map hashes all of the attributes.
func Map(attrs pcommon.Map) (sum Hash) {
	for key, value := range attrs.All() {
		sum += Text(key).Then(Value(value))
	}
	return sum
}

// Value hashes a value of any type.
func Value(value pcommon.Value) Hash {
	if text := value.Str(); text != "" {
		return Text(text)
	}
	kind := Hash(value.Type())
	switch value.Type() {
	case pcommon.ValueTypeInt:
		return kind.Then(Hash(value.Int()))
	case pcommon.ValueTypeDouble:
		return kind.Then(Hash(math.Float64bits(value.Double())))
	case pcommon.ValueTypeBool:
		if value.Bool() {
			return kind.Then(1)
		}
	case pcommon.ValueTypeMap:
		return kind.Then(Map(value.Map()))
	case pcommon.ValueTypeSlice:
		for _, item := range value.Slice().All() {
			kind = kind.Then(Value(item))
		}
	case pcommon.ValueTypeBytes:
		for _, b := range value.Bytes().All() {
			kind = kind.Then(Hash(b))
		}
	}
	return kind
}
