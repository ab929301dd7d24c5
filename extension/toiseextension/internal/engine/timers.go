package engine

import (
	"container/heap"
	"slices"
	"time"

	"github.com/toise/toise/extension/toiseextension/observe"
)

// timer is when a hold is next looked at, by pace. A report does not move it: it goes off early, and is set again.
type timer struct {
	due  observe.Time
	hold *hold
}

// timers is a heap with one for every hold.
type timers []timer

func (t timers) Len() int           { return len(t) }
func (t timers) Less(i, j int) bool { return t[i].due < t[j].due }

func (t timers) Swap(i, j int) {
	t[i], t[j] = t[j], t[i]
	t[i].hold.timer, t[j].hold.timer = int32(i), int32(j)
}

func (t *timers) Push(next any) { *t = append(*t, next.(timer)) }

func (t *timers) Pop() any {
	*t = slices.Delete(*t, len(*t)-1, len(*t))
	return nil
}

// holds returns every hold.
func (t timers) holds() []*hold {
	holds := make([]*hold, len(t))
	for i := range t {
		holds[i] = t[i].hold
	}
	return holds
}

func (e *Engine) startTimer(h *hold) {
	h.timer = int32(len(e.timers))
	heap.Push(&e.timers, timer{e.nextLook(h), h})
}

func (e *Engine) stopTimer(h *hold) { heap.Remove(&e.timers, int(h.timer)) }

// resetTimer is for a hold whose timer has gone off, or that may now fall due sooner.
func (e *Engine) resetTimer(h *hold) {
	e.timers[h.timer].due = e.nextLook(h)
	heap.Fix(&e.timers, int(h.timer))
}

// rescheduleAll is for when lifetimes may have changed.
func (e *Engine) rescheduleAll() {
	for i, t := range e.timers {
		claim := e.disk.Unpack(t.hold.words)
		e.setLifetimes(t.hold, &claim)
		e.timers[i].due = e.nextLook(t.hold)
	}
	heap.Init(&e.timers)
}

func (e *Engine) setLifetimes(h *hold, claim *observe.Claim) {
	h.lasts, h.dormantAfter = e.lifetime(claim), 0
	if len(claim.Links) > 0 && h.proof < observe.Lives && h.rank == observe.RankTelemetry {
		h.dormantAfter = time.Duration(e.vocabulary.Relation(claim.Links[0].Type).DormantAfter)
	}
}

// nextLook returns the earliest time at which a hold could lapse or come to rest.
func (e *Engine) nextLook(h *hold) observe.Time {
	_, unheard := e.hearing.unheard(h.heard)
	wait := waitFor(h.lasts, unheard)
	if patience := e.restsAfter(h); patience != 0 {
		wait = min(wait, waitFor(patience, unheard))
	}
	return e.hearing.now.pace.Add(wait)
}

const longestWait = time.Minute

// waitFor returns the time left until a limit. Past it, something else is awaited, ever less eagerly.
func waitFor(limit, unheard time.Duration) time.Duration {
	if unheard < limit {
		return limit - unheard
	}
	return min(max(time.Second, limit/4, (unheard-limit)/2), longestWait)
}
