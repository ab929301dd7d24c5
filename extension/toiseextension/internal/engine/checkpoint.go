package engine

import (
	"slices"
	"time"

	"github.com/toise/toise/extension/toiseextension/observe"
)

const (
	// A hold's last report is written no more often than checkpointAge. A sweep writes a share of those that wait.
	checkpointAge    = 15 * time.Second
	checkpointShare  = 60
	leastCheckpoints = 1000
)

// checkpoint is a hold whose last report is newer than the store's.
type checkpoint struct {
	hold *hold
	// queued is by pace, so that the end of a backfill is saved by the next sweep.
	queued observe.Time
}

func (e *Engine) queueCheckpoint(h *hold) {
	if h.checkpointing {
		return
	}
	if len(e.checkpoints) > len(e.timers)+len(e.timers)/4 { // the queue must not keep closed holds in memory
		e.checkpoints = slices.DeleteFunc(e.checkpoints, func(c checkpoint) bool { return !c.hold.Open() })
	}
	h.checkpointing = true
	e.checkpoints = append(e.checkpoints, checkpoint{h, e.hearing.now.pace})
}

// checkpoint writes heartbeats over the records that they refresh, so that quiet takes no more disk.
func (e *Engine) checkpoint(all bool) {
	budget := max(leastCheckpoints, len(e.checkpoints)/checkpointShare)
	done := 0
	for _, c := range e.checkpoints {
		if !all && (done == budget || e.stamp.Add(e.hearing.gain()).Sub(c.queued) < checkpointAge) {
			break
		}
		done++
		c.hold.checkpointing = false
		e.save(c.hold)
		if entity := e.live.Entity(c.hold.Root); entity != nil && entity.Pulse.Count() > 0 {
			e.batch.PutPulse(entity)
		}
	}
	e.checkpoints = slices.Delete(e.checkpoints, 0, done)
	if e.intake.unsaved {
		e.saveIntake()
	}
}
