package store

import (
	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
)

// idFilter is a Bloom filter over the table of ids alone. That is where lookups mostly miss;
// filtering every key would cost a tenth of the disk that a change takes.
type idFilter struct{ bloom.FilterPolicy }

type idFilterWriter struct{ pebble.FilterWriter }

func newIDFilter() idFilter { return idFilter{bloom.FilterPolicy(10)} }

func filtered(key []byte) bool { return len(key) > 0 && key[0] == tableIDs }

func (idFilter) Name() string { return "toise.IDFilter" }

func (f idFilter) MayContain(kind pebble.FilterType, filter, key []byte) bool {
	return !filtered(key) || f.FilterPolicy.MayContain(kind, filter, key)
}

func (f idFilter) NewWriter(kind pebble.FilterType) pebble.FilterWriter {
	return idFilterWriter{f.FilterPolicy.NewWriter(kind)}
}

func (w idFilterWriter) AddKey(key []byte) {
	if filtered(key) {
		w.FilterWriter.AddKey(key)
	}
}
