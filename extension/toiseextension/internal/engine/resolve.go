package engine

import (
	"bytes"
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/store"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// placement is what a hold's keys are taken to mean.
type placement struct {
	root   model.Serial
	folded bool
	peers  []store.Peer
}

func (e *Engine) placementOf(h *hold) placement {
	h.timeBound = e.timeBound(h)
	var caller *thing
	if i := slices.IndexFunc(h.Links, func(link observe.Link) bool { return link.Inbound }); i >= 0 {
		caller = e.meaning(h.ties[i].peer, h.Last)
	}
	root := e.things.bySerial[e.answerer(h, caller)]
	p := placement{folded: root != nil}
	if !p.folded {
		root = e.meaning(h.home, h.Last)
	}
	if p.root = root.serial; len(h.ties) > 0 {
		p.peers = make([]store.Peer, len(h.ties))
	}
	for i, link := range h.Links {
		peer := e.meaning(h.ties[i].peer, h.Last)
		if e.vocabulary.Relation(link.Type).Symmetric {
			link.Inbound = bytes.Compare(peer.hash[:], root.hash[:]) < 0
		}
		p.peers[i] = store.Peer{Serial: peer.serial, Inbound: link.Inbound}
	}
	return p
}

// reconsider queues every hold that names a thing whose meaning may have changed.
func (e *Engine) reconsider(t *thing) {
	for named := range t.family() {
		for _, h := range named.holds {
			e.replace(h)
		}
		for _, referrer := range named.referrers {
			e.replace(referrer.hold)
		}
	}
}

// replace queues a hold to be placed again.
func (e *Engine) replace(h *hold) {
	if !h.replacing {
		h.replacing = true
		e.replacing = append(e.replacing, h)
	}
}

// resolve moves every hold whose keys have come to mean something else, as of the time of the news that caused it.
func (e *Engine) resolve(at observe.Time) {
	for len(e.refiling)+len(e.replacing) > 0 {
		for ; len(e.refiling) > 0; e.refiling = e.refiling[1:] {
			e.refile(e.refiling[0])
		}
		queued := e.replacing
		e.replacing = nil
		for _, h := range queued {
			if h.replacing = false; h.Open() {
				e.move(h, at)
			}
		}
	}
}

func (e *Engine) move(h *hold, at observe.Time) {
	p := e.placementOf(h)
	if p.root == h.Root && p.folded == h.Folded && slices.Equal(p.peers, h.Peers) {
		return
	}
	end := model.Deletion{Source: model.BySupersession, Successor: p.root}
	if at = e.after(h.Since, at); h.Recorded == e.stamp {
		at = h.Since // nobody has seen it where it was
	}
	if h.derived() {
		e.close(h, at, end) // the entity that it joins derives its own
		return
	}
	e.split(h, at, end)
	e.unseat(h)
	h.Root, h.Folded, h.Peers = p.root, p.folded, p.peers
	e.seat(h)
	e.disturb(&h.Span, at)
	e.addressesChanged(h)
	if h.Proof == observe.Withdrawn {
		e.withdrawFromRoot(h) // the deletion came before it could be told what it was of
	}
}

func (e *Engine) timeBound(h *hold) bool {
	return len(h.home.fuller) > 1 ||
		slices.ContainsFunc(h.Dials, func(name string) bool { return len(e.addresses.answers[name]) > 1 }) ||
		slices.ContainsFunc(h.ties, func(t tie) bool { return len(t.peer.fuller) > 1 })
}
