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
	hold   *hold
	digest observe.Digest
	// queued is by pace, so that the end of a backfill is saved by the next sweep.
	queued observe.Time
}

// stale reports whether the hold has closed since, and its memory perhaps gone to another.
func (c checkpoint) stale() bool { return c.hold.digest != c.digest }

func (e *Engine) queueCheckpoint(h *hold) {
	if h.checkpointing {
		return
	}
	if len(e.checkpoints) > len(e.timers)+len(e.timers)/4 {
		e.checkpoints = slices.DeleteFunc(e.checkpoints, checkpoint.stale)
	}
	h.checkpointing = true
	e.checkpoints = append(e.checkpoints, checkpoint{h, h.digest, e.hearing.now.pace})
}

// checkpoint writes heartbeats over the records that they refresh, so that quiet takes no more disk.
func (e *Engine) checkpoint(all bool) {
	budget := max(leastCheckpoints, len(e.checkpoints)/checkpointShare)
	done := 0
	for _, c := range e.checkpoints {
		if !all && (done == budget || e.stamp.Add(e.hearing.gain()).Sub(c.queued) < checkpointAge) {
			break
		}
		if done++; c.stale() {
			continue
		}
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
