package engine

import (
	"container/heap"
	"time"

	"github.com/toise/toise/extension/toiseextension/observe"
)

// timer is when a hold is next looked at, by pace. A report does not move it: it goes off early, and is set again.
type timer struct {
	due   observe.Time
	index int
}

// timers is a heap of every hold.
type timers []*hold

func (t timers) Len() int           { return len(t) }
func (t timers) Less(i, j int) bool { return t[i].timer.due < t[j].timer.due }

func (t timers) Swap(i, j int) {
	t[i], t[j] = t[j], t[i]
	t[i].timer.index, t[j].timer.index = i, j
}

func (t *timers) Push(h any) {
	h.(*hold).timer.index = len(*t)
	*t = append(*t, h.(*hold))
}

func (t *timers) Pop() any {
	last := len(*t) - 1
	h := (*t)[last]
	(*t)[last], *t = nil, (*t)[:last]
	return h
}

func (e *Engine) startTimer(h *hold) {
	h.timer.due = e.nextLook(h)
	heap.Push(&e.timers, h)
}

func (e *Engine) stopTimer(h *hold) { heap.Remove(&e.timers, h.timer.index) }

func (e *Engine) setTimer(h *hold, due observe.Time) {
	h.timer.due = due
	heap.Fix(&e.timers, h.timer.index)
}

// hastenTimer is for a hold that may now fall due sooner.
func (e *Engine) hastenTimer(h *hold) {
	if due := e.nextLook(h); due < h.timer.due {
		e.setTimer(h, due)
	}
}

func (e *Engine) rescheduleAll() {
	for _, h := range e.timers {
		h.timer.due = e.nextLook(h)
	}
	heap.Init(&e.timers)
}

// nextLook returns the earliest time at which a hold could lapse or come to rest.
func (e *Engine) nextLook(h *hold) observe.Time {
	_, unheard := e.hearing.unheard(h.heard)
	wait := waitFor(e.lifetime(&h.Claim), unheard)
	if patience := e.restsAfter(h); patience != 0 {
		wait = min(wait, waitFor(patience, unheard))
	}
	return e.hearing.now.pace.Add(wait)
}

// waitFor returns the time left until a limit. Past it, something else is awaited, ever less eagerly.
func waitFor(limit, unheard time.Duration) time.Duration {
	if unheard < limit {
		return limit - unheard
	}
	return max(time.Second, (unheard-limit)/2)
}
