package rules

import (
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/toise/toise/exporter/toiseexporter/internal/facts"
	"github.com/toise/toise/exporter/toiseexporter/internal/fingerprint"
)

// use is what an attribute of a datapoint, span or record is read for.
type use uint8

const (
	// useSubject: it says which resource the item is really about.
	useSubject use = 1 << iota
	// useDetail: it describes that resource.
	useDetail
	// useLabel: a reporter's labels read it.
	useLabel
	// useRule: a rule reads it.
	useRule
	// useOrigin: a rule reads the scheme, host and port of its URL.
	useOrigin
	// useGate: it is among those that a rule requires.
	useGate
)

// selector finds the attributes that matter. Most do not, and are turned away by their length and last byte alone.
type selector struct {
	endings [64]uint64
	keys    map[string]selected
}

type selected struct {
	use  use
	hash fingerprint.Hash
}

func (s *selector) add(key string, u use) {
	if key == "" {
		return
	}
	if s.keys == nil {
		s.keys = map[string]selected{}
	}
	s.keys[key] = selected{s.keys[key].use | u, fingerprint.Text(key)}
	s.endings[len(key)%64] |= 1 << (key[len(key)-1] % 64)
}

func (s *selector) mayHave(key string) bool {
	return key != "" && s.endings[len(key)%64]&(1<<(key[len(key)-1]%64)) != 0
}

// sums are the hashes of an item's attributes, by use.
type sums struct {
	subject, detail, label, rule fingerprint.Hash
	seen                         use
}

func (s *selector) sum(attrs pcommon.Map) (sum sums) {
	for key, value := range attrs.All() {
		if !s.mayHave(key) {
			continue
		}
		found, ok := s.keys[key]
		if !ok {
			continue
		}
		sum.seen |= found.use
		if found.use == useOrigin {
			scheme, authority := facts.SplitURL(value.Str())
			sum.rule += found.hash.Then(fingerprint.Text(authority) + fingerprint.Hash(len(scheme)))
			continue
		}
		hash := found.hash.Then(fingerprint.Value(value))
		if found.use&useSubject != 0 {
			sum.subject += hash
		}
		if found.use&useDetail != 0 {
			sum.detail += hash
		}
		if found.use&useLabel != 0 {
			sum.label += hash
		}
		if found.use&(useRule|useOrigin) != 0 {
			sum.rule += hash
		}
	}
	return sum
}
