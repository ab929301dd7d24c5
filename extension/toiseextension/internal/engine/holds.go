package engine

import (
	"slices"
	"time"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/store"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// hold is an open span, with its place among the things.
type hold struct {
	store.Span
	home *thing
	// ties has one for each link.
	ties   []tie
	digest observe.Digest
	// heard is when its last report arrived, or zero if none has since the start.
	heard instant
	// lasts is its lifetime, and timer its index among the timers.
	lasts time.Duration
	timer int32
	// timeBound is set if what its keys mean depends on when it was last reported.
	timeBound bool
	// outstaying is set once it has lapsed, while others rely on it.
	outstaying bool
	// stored is set while the store has it under its present key. The other flags keep it from being queued twice.
	stored, unsaved, replacing, checkpointing bool
}

// tie joins a link to the thing that it names.
type tie struct {
	hold *hold
	peer *thing
	// link is its index in the hold, and slot its index among the peer's referrers.
	link, slot int32
}

// pair is two entities, in either order.
type pair struct{ low, high model.Serial }

func pairOf(a, b model.Serial) pair { return pair{min(a, b), max(a, b)} }

// vouches reports whether the hold makes its key one that partial keys can join.
func (h *hold) vouches() bool { return h.Proof != observe.Aside }

// marker reports whether the hold is one that nobody repeats, and that lasts as long as its entity does.
func (h *hold) marker() bool { return h.Proof == observe.Withdrawn || h.derived() }

// open starts a hold from a span that has its claim and times.
func (e *Engine) open(span store.Span, home *thing, digest observe.Digest) *hold {
	h := &hold{Span: span, digest: digest, heard: e.hearing.now}
	h.Home, h.Until, h.Recorded, h.Number = home.serial, observe.EndOfTime, e.stamp, e.nextSpan()
	e.attach(h, home, e.thing)
	p := e.placementOf(h)
	h.Root, h.Folded, h.Peers = p.root, p.folded, p.peers
	e.seat(h)
	e.refiling = append(e.refiling, home)
	e.addressesChanged(h)
	e.disturb(&h.Span, h.Since)
	e.save(h)
	return h
}

// attach enters a hold under the keys that it was made with.
func (e *Engine) attach(h *hold, home *thing, peerOf func(observe.Key) *thing) {
	h.shareText(home)
	h.home, home.holds = home, append(home.holds, h)
	if len(h.Links) > 0 {
		h.ties = make([]tie, len(h.Links))
	}
	for i := range h.Links {
		peer := peerOf(h.Links[i].Peer)
		h.ties[i] = tie{hold: h, peer: peer, link: int32(i), slot: int32(len(peer.referrers))}
		peer.referrers = append(peer.referrers, &h.ties[i])
		share(&h.Links[i].Peer, peer.key)
	}
	e.byDigest[h.digest] = h
	e.addresses.add(h)
	e.startTimer(h)
}

// shareText keeps one copy of what a hold says in the same words as its neighbours.
func (h *hold) shareText(home *thing) {
	const neighbours = 4
	share(&h.Key, home.key)
	for _, other := range home.holds[max(0, len(home.holds)-neighbours):] {
		share(&h.Key, other.Key)
		share(&h.Attrs, other.Attrs)
		share(&h.Source.Name, other.Source.Name)
	}
}

func share[T comparable](own *T, other T) {
	if *own == other {
		*own = other
	}
}

func (e *Engine) detach(h *hold) {
	h.home.holds = without(h.home.holds, h)
	for i := range h.ties {
		peer, slot := h.ties[i].peer, h.ties[i].slot
		last := len(peer.referrers) - 1
		peer.referrers[slot] = peer.referrers[last]
		peer.referrers[slot].slot = slot
		peer.referrers = slices.Delete(peer.referrers, last, last+1)
		e.released = append(e.released, peer)
	}
	if e.byDigest[h.digest] == h {
		delete(e.byDigest, h.digest)
	}
	e.addresses.remove(h)
	e.stopTimer(h)
	e.refiling, e.released = append(e.refiling, h.home), append(e.released, h.home)
}

// seat enters a hold under the entities that its keys are taken to mean.
func (e *Engine) seat(h *hold) {
	if h.Root != h.Home {
		kin := e.things.bySerial[h.Root].ownKin()
		kin.guests = append(kin.guests, h)
	}
	for i, peer := range h.Peers {
		e.ties[pairOf(h.Root, peer.Serial)] = append(e.ties[pairOf(h.Root, peer.Serial)], &h.ties[i])
	}
}

func (e *Engine) unseat(h *hold) {
	if h.Root != h.Home {
		root := e.things.bySerial[h.Root]
		root.guests = without(root.guests, h)
		e.released = append(e.released, root)
	}
	for i, peer := range h.Peers {
		unlist(e.ties, pairOf(h.Root, peer.Serial), &h.ties[i])
	}
}

// split closes the part of a hold that lies before a time. The caller then changes the rest.
func (e *Engine) split(h *hold, at observe.Time, end model.Deletion) {
	if h.stored {
		e.batch.DeleteSpan(&h.Span)
		h.stored = false
	}
	before := h.Span
	before.Until, before.End = at, end
	e.addClosed(&before)
	e.disturb(&h.Span, at)
	h.Since, h.Recorded, h.Number = max(h.Since, at), e.stamp, e.nextSpan()
	e.save(h)
}

// close ends a hold.
func (e *Engine) close(h *hold, at observe.Time, end model.Deletion) {
	if root := e.things.bySerial[h.Root]; h.Holding() {
		root.vacated = max(root.vacated, at)
	}
	e.split(h, at, end)
	e.unseat(h)
	e.detach(h)
	e.addressesChanged(h)
	h.Until = at
}

// after returns at, or the instant after since if that is later, so that what began at since is not erased.
func (e *Engine) after(since, at observe.Time) observe.Time { return min(max(at, since+1), e.stamp) }

func (e *Engine) nextSpan() uint64 {
	e.progress.LastSpan++
	return e.progress.LastSpan
}

func (e *Engine) save(h *hold) {
	if !h.unsaved {
		h.unsaved = true
		e.unsaved = append(e.unsaved, h)
	}
}

func (e *Engine) saveSpans() {
	for _, h := range e.unsaved {
		if h.unsaved = false; h.Open() {
			e.batch.PutSpan(&h.Span)
			h.stored = true
		}
	}
	for _, span := range e.ended {
		for i, peer := range span.Peers {
			// A hold that carries the claim on leaves a reference when it ends in its turn.
			key := span.Relation(i)
			if !slices.ContainsFunc(e.heldAssertions(key), func(a assertion) bool { return a.Root == span.Root && a.Since >= span.Until }) {
				e.batch.PutReference(peer.Serial, span.Until, key)
			}
		}
	}
}
