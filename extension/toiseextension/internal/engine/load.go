package engine

import (
	"errors"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/store"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// progressEvery is how many claims are loaded between calls of the progress function.
const progressEvery = 250_000

// Load brings back a graph's live state from a store that is open for reading, opens the store for writing,
// and publishes the graph. It reads the holds and the newest version of what they name, and no other history.
func Load(s *store.Store, publisher *graph.Publisher, progress func(claims int)) (*Engine, error) {
	disk := s.NewReader()
	e := &Engine{
		store: s, publisher: publisher, vocabulary: disk.Vocabulary(), settings: DefaultSettings(),
		progress: disk.Progress(), intake: intake{Intake: disk.Intake()},
		things: newThings(), addresses: newAddresses(), byDigest: map[observe.Digest]*hold{}, ties: map[pair][]*tie{},
	}
	e.live = graph.NewProjection(e.vocabulary)
	e.hearing.now = instant{e.progress.Stamp, e.progress.Stamp}
	e.step = &step{stamp: e.progress.Stamp, disk: disk}

	for span := range disk.AllHolds() {
		if e.loadHold(span); len(e.timers)%progressEvery == 0 {
			progress(len(e.timers))
		}
	}
	e.loadGraph()
	e.step = nil
	if err := errors.Join(disk.Err(), disk.Close()); err != nil {
		return nil, s.Damaged(err)
	}
	if err := s.AllowWrites(); err != nil {
		return nil, err
	}
	e.durable.Store(e.progress.Position)
	publisher.SetIntake(e.intake.Intake)
	publisher.Publish(e.state())
	return e, nil
}

func (e *Engine) loadHold(span *store.Span) {
	h := &hold{Span: *span, stored: true, digest: span.Digest()}
	e.attach(h, e.loadThing(span.Key, span.Home), func(peer observe.Key) *thing { return e.loadThing(peer, 0) })
}

// loadThing returns the thing for a key, and learns its serial if that is given.
func (e *Engine) loadThing(key observe.Key, serial model.Serial) *thing {
	t, known := e.things.named(key, e.vocabulary)
	if !known {
		t.horizon = e.stamp
		e.things.add(t)
		e.refiling = append(e.refiling, t)
	}
	if serial != 0 {
		e.things.number(t, serial)
	}
	return t
}

func (e *Engine) loadGraph() {
	loaded := e.refiling
	for _, t := range loaded {
		if t.serial == 0 {
			e.things.number(t, e.disk.Serial(t.hash))
		}
		e.refile(t)
	}
	for _, h := range e.timers {
		h.replacing = false // each stays where it was put, until there is news
		e.seat(h)
	}
	for _, t := range loaded {
		e.loadEntity(t)
	}
	for serial, beats := range e.disk.Pulses() {
		if entity := e.live.Entity(serial); entity != nil {
			e.live.Beat(entity, beats.Last, beats.Count)
		}
	}
	for _, t := range loaded {
		for h := range t.members() {
			e.loadRelations(h)
		}
	}
}

func (e *Engine) loadEntity(t *thing) {
	if v := e.disk.Latest(store.EntitySubject(t.serial)); v.Present() {
		v.Identity = t.key.Attrs // one copy serves both
		entity := v.Entity(t.serial)
		entity.Pulse.Beat(t.lastReport(), 0)
		e.live.SetEntity(t.serial, entity)
	}
}

func (e *Engine) loadRelations(h *hold) {
	for i := range h.Links {
		key := h.Relation(i)
		if _, _, loaded := e.live.Relation(key); loaded {
			continue
		}
		if v := e.disk.Latest(store.RelationSubject(key)); v.Present() {
			e.live.SetRelation(v.Relation(key), v.Shape)
		}
	}
}
