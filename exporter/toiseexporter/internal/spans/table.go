package spans

import (
	"encoding/binary"
	"math/bits"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/toise/toise/exporter/toiseexporter/internal/fingerprint"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// ID stands for a trace id and a span id.
type ID = fingerprint.Hash

// NewID hashes a span's ids.
func NewID(trace pcommon.TraceID, span pcommon.SpanID) ID {
	word := func(b []byte) ID { return ID(binary.LittleEndian.Uint64(b)) }
	return word(trace[:8]).Then(word(trace[8:])).Then(word(span[:]))
}

// Second is a time of arrival.
type Second uint32

// SecondOf rounds t down.
func SecondOf(t observe.Time) Second { return Second(t / observe.Time(time.Second)) }

// Table holds recent spans in fixed memory, so that parent and child meet in either order.
//
// Pairing removes nothing: a span stays until its window closes or a newer one needs its slot. So a request that
// is sent again after a failure finds the same pairs. It is safe for concurrent use.
type Table struct {
	window  Second
	buckets []bucket
	locks   [256]sync.Mutex

	sweptAt  atomic.Uint32
	unpaired atomic.Uint64
}

type bucket [4]slot

type slot struct {
	// id is the span's own for a parent, and its parent's for a child.
	id   ID
	side *Side
	at   Second
	role role
}

type role uint8

const (
	parent role = iota
	waitingChild
	pairedChild
)

// NewTable returns a table for so many spans, each kept for at most the window.
func NewTable(spans int, window time.Duration) *Table {
	return &Table{window: Second(window / time.Second), buckets: make([]bucket, max(1, spans/len(bucket{})))}
}

// Offer records a span as a possible parent, and appends the calls to the children that came before it.
func (t *Table) Offer(calls []Call, id ID, side *Side, now Second) []Call {
	b, lock := t.lock(id)
	for i := range b {
		if s := &b[i]; s.id == id && s.role != parent && t.isOpen(s, now) {
			s.role = pairedChild
			calls = append(calls, Call{side, s.side})
		}
	}
	t.put(b, slot{id, side, now, parent})
	lock.Unlock()
	return calls
}

// Seek appends the call from a span's parent, or else leaves the span to wait for it.
func (t *Table) Seek(calls []Call, parentID ID, side *Side, now Second) []Call {
	b, lock := t.lock(parentID)
	defer lock.Unlock()
	for i := range b {
		if s := &b[i]; s.id == parentID && s.role == parent && t.isOpen(s, now) {
			return append(calls, Call{s.side, side})
		}
	}
	t.put(b, slot{parentID, side, now, waitingChild})
	return calls
}

// Unpaired returns how many server spans have given up on their parents since it was last called.
func (t *Table) Unpaired(now Second) uint64 {
	if last := t.sweptAt.Load(); now > Second(last)+t.window && t.sweptAt.CompareAndSwap(last, uint32(now)) {
		t.sweep(now)
	}
	return t.unpaired.Swap(0)
}

func (t *Table) sweep(now Second) {
	for n := range t.buckets {
		lock := &t.locks[n%len(t.locks)]
		lock.Lock()
		for i := range t.buckets[n] {
			if s := &t.buckets[n][i]; s.side != nil && !t.isOpen(s, now) {
				t.drop(s)
			}
		}
		lock.Unlock()
	}
}

func (t *Table) lock(id ID) (*bucket, *sync.Mutex) {
	n, _ := bits.Mul64(uint64(id), uint64(len(t.buckets)))
	lock := &t.locks[n%uint64(len(t.locks))]
	lock.Lock()
	return &t.buckets[n], lock
}

func (t *Table) isOpen(s *slot, now Second) bool { return s.side != nil && now <= s.at+t.window }

// put keeps a bucket newest first, and drops its oldest slot unless the new one says nothing new.
func (t *Table) put(b *bucket, fresh slot) {
	for i := range b {
		if b[i].sameAs(fresh) {
			b[i] = fresh
			return
		}
	}
	t.drop(&b[len(b)-1])
	copy(b[1:], b[:])
	b[0] = fresh
}

func (t *Table) drop(s *slot) {
	if s.role == waitingChild && s.side.kind == ptrace.SpanKindServer {
		t.unpaired.Add(1)
	}
	*s = slot{}
}

func (s *slot) sameAs(other slot) bool {
	return s.id == other.id && s.role == other.role && s.side != nil &&
		s.side.print == other.side.print && s.side.kind == other.side.kind
}
