package engine

import (
	"slices"
	"time"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/store"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// report is one claim at one time.
type report struct {
	observe.Claim
	digest observe.Digest
	home   *thing
	at     observe.Time
	rhythm time.Duration
}

func (e *Engine) observe(batch *observe.Batch) (receipt observe.Receipt) {
	e.listen(batch)
	gain := e.hearing.gain()
	for i := range batch.Repeats {
		if !e.repeat(&batch.Repeats[i]) {
			receipt.Unknown = append(receipt.Unknown, i)
		}
	}
	for i := range batch.Observations {
		o := &batch.Observations[i]
		at := o.Time.Credible(e.stamp)
		e.hearing.reach(at, e.patienceFor(o.Rhythm))
		for _, claim := range o.Claims {
			e.claim(claim, at, o.Rhythm)
		}
		e.resolve(at)
	}
	if e.hearing.gain() > gain {
		e.runTimers() // a backfill outruns the sweeps
	}
	e.publisher.SetIntake(e.intake.Intake)
	return receipt
}

// repeat takes in a "still here", and reports whether it knew all of the claims.
func (e *Engine) repeat(r *observe.Repeat) (known bool) {
	at := r.Time.Credible(e.stamp)
	e.hearing.reach(at, e.patienceFor(r.Rhythm))
	known = true
	for _, digest := range r.Claims {
		if h := e.byDigest[digest]; h != nil {
			e.refresh(h, at, r.Rhythm, uint64(r.Count))
		} else {
			known = false
		}
	}
	e.resolve(at)
	return known
}

// claim takes in what a source says about a key.
func (e *Engine) claim(claim observe.Claim, at observe.Time, rhythm time.Duration) {
	r := report{Claim: claim, digest: claim.Digest(), at: at, rhythm: rhythm}
	if h := e.byDigest[r.digest]; h != nil && sameClaim(&h.Claim, &claim) && at >= min(h.Since, h.Last) {
		e.refresh(h, at, rhythm, 1)
		return
	}
	if !e.admit(&r) {
		return
	}
	if r.Proof == observe.Withdrawn {
		e.withdraw(r)
		return
	}
	e.record(r)
}

// record puts a report in its place on its source's track.
func (e *Engine) record(r report) {
	h := r.home.holdOf(&r.Claim)
	if h == nil {
		h = e.reopen(r)
	}
	switch {
	case h == nil && len(e.closedTrack(r, nil)) == 0:
		if e.admitHold(&r) {
			e.open(r.span(r.at, r.at), r.home, r.digest)
		}
	case h == nil || r.at < min(h.Since, h.Last):
		e.recordPast(r, h)
	case sameClaim(&h.Claim, &r.Claim):
		e.refresh(h, r.at, r.rhythm, 1)
	case r.at < h.Last:
		e.interrupt(r, h)
	default:
		e.noteSilence(h, r.at)
		since := e.after(h.Since, r.at)
		if e.lapsedBefore(h, r.at) {
			e.close(h, e.expiry(h), model.Deletion{Source: model.ByExpiry})
		} else {
			e.close(h, since, r.ending())
		}
		next := r.span(h.First, since)
		if next.Rhythm == 0 {
			next.Rhythm = h.Rhythm
		}
		e.open(next, r.home, r.digest)
	}
}

func (r *report) span(first, since observe.Time) store.Span {
	return store.Span{Claim: r.Claim, First: first, Since: since, Last: r.at, Rhythm: r.rhythm}
}

// ending is why the claim before this report ended.
func (r *report) ending() model.Deletion {
	if r.Proof == observe.Withdrawn {
		return model.Deletion{Source: model.ByProducer, Reason: r.Note}
	}
	return model.Deletion{Source: model.ByProducer}
}

// withdraw releases a source's hold, and leaves a marker in its place so that older news cannot bring it back.
func (e *Engine) withdraw(r report) {
	r.Attrs, r.Links, r.Dials, r.Answers = "", nil, nil, nil
	if h := r.home.holdOf(&r.Claim); h != nil {
		r.Key = h.Key // partial keys that joined through it stay joined
	}
	e.record(r)
	if marker := r.home.holdOf(&r.Claim); marker != nil && marker.Proof == observe.Withdrawn && marker.Root != marker.Home {
		e.withdrawFromRoot(marker)
	}
}

// withdrawFromRoot carries a withdrawal by a partial key over to the source's holds on the entity that it means.
func (e *Engine) withdrawFromRoot(marker *hold) {
	if marker.First != marker.Last {
		return // the source has used the partial key for a state too, so it meant that one
	}
	for _, h := range slices.Collect(e.things.bySerial[marker.Root].members()) {
		if h.Source == marker.Source && h.Proof != observe.Withdrawn {
			r := report{Claim: marker.Claim, home: h.home, at: marker.Last}
			r.Key = h.Key
			r.digest = r.Digest()
			e.record(r)
		}
	}
}

// refresh takes in reports that say what a hold says already.
func (e *Engine) refresh(h *hold, at observe.Time, rhythm time.Duration, reports uint64) {
	resting := h.Rest != store.Active
	if at > h.Last {
		e.noteSilence(h, at)
		if e.lapsedBefore(h, at) {
			e.split(h, e.expiry(h), model.Deletion{Source: model.ByExpiry})
			h.Since, h.Rest, resting = at, store.Active, true
			e.disturb(&h.Span, at)
		}
		e.wake(h, at)
		if h.Last = at; e.timeBound(h) {
			e.replace(h)
		}
		e.queueCheckpoint(h)
	}
	h.heard = e.hearing.now
	if rhythm != 0 && rhythm != h.Rhythm {
		h.Rhythm = rhythm
		e.hastenTimer(h)
	}
	if h.home.contested {
		e.noticeClones(h)
	}
	if h.Holding() {
		if resting {
			reports = 0 // a report that ends a silence is a change, not a heartbeat
		}
		if entity := e.live.Entity(h.Root); entity != nil {
			e.live.Beat(entity, at, reports)
		}
	}
}

// holdOf returns the hold that a claim would replace.
func (t *thing) holdOf(claim *observe.Claim) *hold {
	for _, h := range t.holds {
		if sameTrack(&h.Claim, claim) {
			return h
		}
	}
	return nil
}

// sameTrack reports whether two claims on one identity follow each other. An entity event is its producer's whole word
// on the identity, whereas telemetry sources may stand for many reporters who know different keys.
func sameTrack(a, b *observe.Claim) bool {
	return a.Source == b.Source && (a.Source.Rank != observe.RankTelemetry || a.Key == b.Key)
}

func sameClaim(a, b *observe.Claim) bool {
	return a.Key == b.Key && a.Proof == b.Proof && a.Attrs == b.Attrs && a.Lifetime == b.Lifetime && a.Shared == b.Shared &&
		slices.Equal(a.Links, b.Links) && slices.Equal(a.Dials, b.Dials) && slices.Equal(a.Answers, b.Answers)
}
