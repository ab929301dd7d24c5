package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/store"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// define puts a vocabulary in force. Holds whose keys or links it reads differently are closed, and made again under it.
func (e *Engine) define(vocabulary *observe.Vocabulary) {
	was, _ := json.Marshal(e.vocabulary) // plain data always marshals
	now, _ := json.Marshal(vocabulary)
	if bytes.Equal(was, now) {
		return
	}
	rekeyed := func(key observe.Key) bool {
		return !reflect.DeepEqual(e.vocabulary.Entity(key.Type).Identity, vocabulary.Entity(key.Type).Identity)
	}
	affected := slices.DeleteFunc(e.timers.holds(), func(h *hold) bool {
		claim := e.disk.Unpack(h.words)
		return !rekeyed(claim.Key) && !rekeyed(e.things.bySerial[h.Root].key) && !slices.ContainsFunc(claim.Links, func(link observe.Link) bool {
			return rekeyed(link.Peer) || e.vocabulary.Relation(link.Type).Symmetric != vocabulary.Relation(link.Type).Symmetric
		})
	})
	slices.SortFunc(affected, func(a, b *hold) int { return cmp.Compare(a.Number, b.Number) })
	for _, h := range affected {
		e.close(h, e.stamp, model.Deletion{Source: model.BySupersession})
	}
	e.resolve(e.stamp)
	for _, w := range e.workOrder {
		w.thing = &thing{key: e.keyOf(w), kin: noKin} // it is about to be dropped, and perhaps made anew
	}
	e.dropUnnamed()

	e.vocabulary = vocabulary
	e.live.SetVocabulary(vocabulary)
	e.batch.PutVocabulary(vocabulary)
	for _, h := range affected {
		if r := (report{Claim: e.span(h).Claim}); !h.derived && e.admit(&r) && r.home.holdOf(&r.Claim) == nil {
			e.open(store.Span{Stretch: h.Stretch, Claim: r.Claim}, r.home, h.digest)
		}
	}
	e.resolve(e.stamp)
	e.rescheduleAll()
}
