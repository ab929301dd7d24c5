package ingest

import (
	"sync"

	"github.com/toise/toise/exporter/toiseexporter/internal/fingerprint"
	"github.com/toise/toise/exporter/toiseexporter/internal/recent"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// memo is a bounded map that is safe for concurrent use.
type memo[V any] struct {
	limit int

	mu      sync.Mutex
	entries recent.Map[fingerprint.Hash, V]
	aged    observe.Time
}

func (m *memo[V]) get(key fingerprint.Hash) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.entries.Get(key)
}

func (m *memo[V]) put(key fingerprint.Hash, value V, t observe.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries.Full(m.limit) || t.Sub(m.aged) > recent.Span {
		m.entries.Age()
		m.aged = t
	}
	m.entries.Put(key, value)
}

// getOrMake calls build with no lock held, so two callers may each build the first value.
func (m *memo[V]) getOrMake(key fingerprint.Hash, t observe.Time, build func() V) V {
	value, ok := m.get(key)
	if !ok {
		value = build()
		m.put(key, value, t)
	}
	return value
}
