package engine

import (
	"slices"
	"time"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/store"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// missedTurns is how many reports a steady reporter may miss before it is silent.
const missedTurns = 3

// steady reports whether a hold is telemetry that comes at a known rhythm.
func (h *hold) steady() bool {
	return h.Rhythm != 0 && h.rank == observe.RankTelemetry && (h.proof == observe.Pulses || h.proof == observe.Exists)
}

func (h *hold) showsLife() bool { return h.proof >= observe.Lives && !h.Folded }

func (h *hold) pulsing() bool { return h.showsLife() && h.steady() }

// overdueAfter returns how long a hold may go unreported before that needs explaining.
func (e *Engine) overdueAfter(h *hold) time.Duration {
	if h.steady() {
		return max(missedTurns*h.Rhythm, e.settings.MinSilence)
	}
	return e.settings.MinSilence
}

// restsAfter returns how long a hold may go unreported before it could come to rest, or zero if it cannot.
func (e *Engine) restsAfter(h *hold) time.Duration {
	switch {
	case h.Rest == store.Ended, h.dormantAfter != 0 && h.Rest == store.Quiet:
		return 0
	case h.dormantAfter != 0:
		return h.dormantAfter
	case h.pulsing():
		return e.overdueAfter(h)
	case (h.showsLife() || h.steady()) && e.vocabulary.Entity(h.home.key.Type).Ephemeral && !slices.ContainsFunc(h.home.holds, (*hold).pulsing):
		return e.overdueAfter(h) // otherwise the pulse's timer serves for both
	}
	return 0
}

func (e *Engine) unheard(h *hold) time.Duration {
	_, byPace := e.hearing.unheard(h.heard)
	return byPace
}

// review decides what the lack of reports means for the entities of some holds, which are in order of entity.
func (e *Engine) review(holds []*hold) {
	var overdue []*thing
	for _, h := range holds {
		if limit := e.restsAfter(h); limit == 0 || e.unheard(h) < limit {
			continue
		}
		if after := h.dormantAfter; after == 0 {
			overdue = append(overdue, e.things.bySerial[h.Root])
		} else if byArrival, _ := e.hearing.unheard(h.heard); byArrival >= after {
			e.rest(h, store.Quiet, h.Last.Add(after))
		}
	}
	overdue = slices.Compact(overdue)
	for _, t := range overdue {
		e.silence(t, e.unheard)
	}
	// Only now is it known which hosts are silent too, and what they hosted did not stop on purpose.
	considered := make(map[*thing]bool)
	for _, t := range overdue {
		e.considerEnding(t, considered)
	}
}

// silence puts to rest an entity's steady reports that have stopped. Once all have, so it does its other signs of life,
// unless they have come since.
func (e *Engine) silence(t *thing, unheard func(*hold) time.Duration) {
	var grace time.Duration
	var last observe.Time
	pulsing := false
	for h := range t.members() {
		if !h.pulsing() {
			continue
		}
		if h.Rest == store.Active && unheard(h) < e.overdueAfter(h) {
			pulsing = true
			continue
		}
		e.rest(h, max(h.Rest, store.Quiet), h.Last)
		grace, last = max(grace, e.overdueAfter(h)), max(last, h.Last)
	}
	if pulsing || grace == 0 {
		return
	}
	for h := range t.members() {
		if h.showsLife() && h.Rest == store.Active && unheard(h) >= grace {
			e.rest(h, store.Quiet, max(last, h.Last))
		}
	}
}

// noteSilence records the silence that lies between a hold's last report and its next, where no sweep was there to see it.
func (e *Engine) noteSilence(h *hold, next observe.Time) {
	if h.Rest == store.Active && h.pulsing() && next.Sub(h.Last) > e.overdueAfter(h) && e.listenedBetween(h, next) {
		e.silence(e.things.bySerial[h.Root], func(other *hold) time.Duration { return next.Sub(other.Last) })
	}
}

func (e *Engine) rest(h *hold, rest store.Rest, at observe.Time) {
	if h.Rest == rest {
		return
	}
	if h.Rest == store.Active {
		at = e.after(h.Since, at)
	}
	e.split(h, min(max(at, h.Since), e.stamp), model.Deletion{})
	h.Rest = rest
}

// wake ends a hold's rest. If the report follows the last one in good time, it was only held up, and there was no rest.
func (e *Engine) wake(h *hold, at observe.Time) {
	if h.Rest == store.Active {
		return
	}
	if at.Sub(h.Last) <= max(e.overdueAfter(h), h.dormantAfter) {
		at = h.Since
	}
	e.rest(h, store.Active, at)
	h.heard = e.hearing.now
	e.resetTimer(h)
}
