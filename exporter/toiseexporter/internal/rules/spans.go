package rules

import (
	"slices"

	"github.com/toise/toise/exporter/toiseexporter/internal/facts"
	"github.com/toise/toise/exporter/toiseexporter/internal/fingerprint"
	"github.com/toise/toise/exporter/toiseexporter/internal/notice"
)

// Facts returns all that rules know of a span, or of a resource of spans.
func (s *Set) Facts(in *Input) facts.Facts {
	sc := s.stage(in, new(notice.Tally))
	sc.focus(in)
	return sc.facts
}

// CallerPrint fingerprints the facts of a resource that the rules for spans read. Those seldom tell one instance of
// a service from another, so that what one has said need not be derived for the rest. A span whose peer is local
// to its caller depends on more than this.
func (s *Set) CallerPrint(resource facts.Facts) (sum fingerprint.Hash) {
	for key, value := range resource {
		if s.callerKeys.Match(key) {
			sum += fingerprint.Text(key).Then(fingerprint.Text(value.Text) + fingerprint.Hash(value.Kind))
		}
	}
	return sum
}

func (s *Set) findCallerKeys() facts.Patterns {
	keys := append(s.identifying("service"), "$reporter", "$place.namespace")
	for _, r := range s.rules {
		if len(r.Spans) > 0 {
			keys = append(keys, s.readsBut(r, nil)...)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
