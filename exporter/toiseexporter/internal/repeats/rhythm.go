package repeats

import (
	"time"

	"github.com/toise/toise/extension/toiseextension/observe"
)

const (
	// Reports that are closer than this belong to one turn of collection.
	shortestTurn = 400 * time.Millisecond
	// With this many gaps known, the longest may be written off as an outage.
	enoughGaps = 4
)

// rhythm learns the time between a reporter's turns. A turn may take several requests, seconds apart,
// so it goes by the longest gaps: to guess too long delays a silence, but to guess too short invents one.
type rhythm struct {
	turn  observe.Time
	gaps  [8]time.Duration
	count int
}

func (r *rhythm) hear(t observe.Time) {
	gap := t.Sub(r.turn)
	if gap < shortestTurn {
		return
	}
	if r.turn != 0 {
		r.gaps[r.count%len(r.gaps)] = gap
		r.count++
	}
	r.turn = t
}

// period returns the time between turns, or zero while no steady one is known.
func (r *rhythm) period() time.Duration {
	var longest, second time.Duration
	for _, gap := range r.gaps {
		longest, second = max(longest, gap), max(second, min(longest, gap))
	}
	switch {
	case r.count >= enoughGaps:
		return second
	case second > longest/2:
		return longest
	}
	return 0
}
