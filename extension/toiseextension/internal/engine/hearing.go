package engine

import (
	"slices"
	"time"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

const (
	// leastPatience allows for the exporter, which passes on repeats once a second.
	leastPatience = 2 * time.Second
	// mostPatience is how long a pause in input may be where nothing has a rhythm.
	mostPatience = 5 * time.Minute
	jumpsKept    = 64
)

// instant is a time by the two clocks that holds age on. Both stop at the last arrival, so our own deafness ages nothing.
type instant struct {
	arrival observe.Time
	// pace runs with arrival, and faster during a backfill: as fast as the telemetry's own time passes.
	pace observe.Time
}

// hearing is what the graph knows about its own input.
type hearing struct {
	now instant
	// resumed is when input last came back after a gap, which gives every hold a fresh interval. It is zero until the first batch.
	resumed instant

	// patience is the longest pause that is no gap. It follows the quickest rhythm that was heard lately:
	// at the arrival time and watermark in confirmed.
	patience  time.Duration
	confirmed struct{ arrival, watermark observe.Time }

	// watermark is the latest event time heard, and lead the nearest that it has come to arrival time.
	watermark observe.Time
	lead      time.Duration
	// jumps are the latest gaps in event time.
	jumps []model.Gap
}

// listen notes the arrival of a batch, and the gap before it if there was one.
func (e *Engine) listen(batch *observe.Batch) {
	h := &e.hearing
	pause := e.stamp.Sub(e.intake.Last)
	h.now = instant{e.stamp, e.stamp.Add(h.gain())}
	if h.resumed == (instant{}) || pause > h.patience {
		h.resumed = h.now
		if e.intake.Last != 0 && pause > max(e.settings.MinSilence, h.patience) {
			e.batch.PutGap(model.Gap{From: e.intake.Last, To: e.stamp})
		}
	}
	h.expect(e.patienceFor(0))
	e.intake.receive(batch, e.stamp)
}

// patienceFor returns a pause short enough that it cannot make a reporter with that rhythm seem silent.
func (e *Engine) patienceFor(rhythm time.Duration) time.Duration {
	patience := rhythm + rhythm/2
	if rhythm == 0 {
		patience = mostPatience
	}
	for _, lifetime := range e.settings.Lifetimes {
		patience = min(patience, lifetime/2)
	}
	return max(leastPatience, patience)
}

func (h *hearing) expect(patience time.Duration) {
	stale := max(h.now.arrival.Sub(h.confirmed.arrival), h.watermark.Sub(h.confirmed.watermark)) > 2*h.patience
	if stale || patience <= h.patience {
		h.patience, h.confirmed.arrival, h.confirmed.watermark = patience, h.now.arrival, h.watermark
	}
}

// reach notes a report's event time.
func (h *hearing) reach(at observe.Time, patience time.Duration) {
	if at > h.watermark {
		lead := at.Sub(h.now.arrival)
		switch {
		case h.watermark == 0:
			h.lead = lead
		case at.Sub(h.watermark) > h.patience:
			h.jumps = append(h.jumps[max(0, len(h.jumps)+1-jumpsKept):], model.Gap{From: h.watermark, To: at})
			h.lead, h.resumed = max(h.lead, lead), h.now
		case lead > h.lead:
			h.now.pace, h.lead = h.now.pace.Add(lead-h.lead), lead
		}
		h.watermark = at
	}
	h.expect(patience)
}

func (h *hearing) gain() time.Duration { return h.now.pace.Sub(h.now.arrival) }

// unheard returns how long a hold has gone without a report while we were listening, by arrival time and by pace.
func (h *hearing) unheard(heard instant) (byArrival, byPace time.Duration) {
	if h.resumed == (instant{}) {
		return 0, 0
	}
	return h.now.arrival.Sub(max(heard.arrival, h.resumed.arrival)), h.now.pace.Sub(max(heard.pace, h.resumed.pace))
}

// listenedBetween reports whether the graph was hearing from others all the time between a hold's last report and its next.
func (e *Engine) listenedBetween(h *hold, next observe.Time) bool {
	return h.heard != (instant{}) &&
		!slices.ContainsFunc(e.hearing.jumps, func(jump model.Gap) bool { return jump.From < next && h.Last < jump.To })
}
