package ingest

import (
	"sync"
	"time"

	"github.com/toise/toise/exporter/toiseexporter/internal/fingerprint"
	"github.com/toise/toise/exporter/toiseexporter/internal/recent"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// forgetAfter is how long a memo keeps what is not used, at least.
const forgetAfter = time.Hour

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

func (m *memo[V]) put(key fingerprint.Hash, value V, now observe.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries.Full(m.limit) || now.Sub(m.aged) > forgetAfter {
		m.entries.Age()
		m.aged = now
	}
	m.entries.Put(key, value)
}

// getOrMake calls build with no lock held, so two callers may each build the first value.
func (m *memo[V]) getOrMake(key fingerprint.Hash, now observe.Time, build func() V) V {
	value, ok := m.get(key)
	if !ok {
		value = build()
		m.put(key, value, now)
	}
	return value
}
