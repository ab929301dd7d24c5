package engine

import (
	"cmp"
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/store"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// closedTrack returns the closed spans on a report's track that end after it, oldest first.
func (e *Engine) closedTrack(r report, h *hold) (track []*store.Span) {
	roots := []model.Serial{r.home.serial, e.meaning(r.home, r.at).serial}
	if h != nil {
		roots = append(roots, h.Root)
	}
	slices.Sort(roots)
	for _, root := range slices.Compact(roots) {
		for _, span := range e.closedSpans(e.work(root), r.at) {
			if span.Until > r.at && span.Home == r.home.serial && trackOf(&span.Claim) == trackOf(&r.Claim) {
				track = append(track, span)
			}
		}
	}
	slices.SortFunc(track, func(a, b *store.Span) int { return cmp.Compare(a.Since, b.Since) })
	return track
}

// reopen undoes an expiry that a report shows to have come too soon, and returns the hold. An expiry is only an inference.
func (e *Engine) reopen(r report) *hold {
	track := e.closedTrack(r, nil)
	if len(track) == 0 {
		return nil
	}
	last := track[len(track)-1]
	if last.End.Source != model.ByExpiry || r.at < last.Last || !e.admitLinks(&last.Claim) {
		return nil
	}
	e.disturb(last, last.Since)
	return e.open(e.removeClosed(last), r.home, last.Digest())
}

// interrupt records a different claim that falls among a hold's reports. It lasts until the hold's next one.
func (e *Engine) interrupt(r report, h *hold) {
	since, resumed, last := e.after(h.Since, r.at), nextReport(&h.Stretch, r.at), h.Last
	h.Last = h.Since // which of the earlier reports came last is not kept
	e.split(h, since, endingBy(&r.Claim))
	h.Since, h.Last = max(since, resumed), last
	e.insert(r, h.First, since, h.Since, model.Deletion{Source: model.ByProducer})
}

// nextReport estimates a span's first report after a time, since single reports are not kept.
func nextReport(span *store.Stretch, after observe.Time) observe.Time {
	if span.Rhythm == 0 {
		return span.Last
	}
	return min(span.Last, after.Add(span.Rhythm))
}

// recordPast records a report from before the track's hold, if it has one.
func (e *Engine) recordPast(r report, h *hold) {
	track := e.closedTrack(r, h)
	if h != nil {
		if r.at < h.First {
			e.split(h, h.Since, model.Deletion{}) // its precedence changes, and perhaps which incarnation came first
			h.First = r.at
			e.reconsiderPartials(h.home)
			e.addressesChanged(h)
		}
		track = append(track, e.span(h))
	}
	next := track[0]
	if next.Covers(r.at) {
		e.interruptClosed(r, next, track[1:])
		return
	}
	e.insert(r, min(r.at, next.First), r.at, next.Since, endingBy(&next.Claim))
}

func (e *Engine) reconsiderPartials(t *thing) {
	for _, partial := range t.partial {
		if len(partial.fuller) > 1 {
			e.reconsider(partial)
		}
	}
}

// interruptClosed records a report that falls within a closed span.
func (e *Engine) interruptClosed(r report, span *store.Span, later []*store.Span) {
	if r.repeats(span) {
		if r.at > span.Last {
			span.Last = r.at
			e.batch.PutSpan(span)
			e.prolong(r, span)
		}
		return
	}
	before := e.removeClosed(span)
	rest := before
	before.Until, before.End = min(e.after(span.Since, r.at), span.Until), endingBy(&r.Claim)
	rest.Since = span.Until
	end := span.End
	if span.Last > before.Until {
		before.Last, rest.Since, rest.Number, end = span.Since, max(before.Until, nextReport(&span.Stretch, r.at)), e.nextSpan(), model.Deletion{Source: model.ByProducer}
	}
	e.addClosed(&before)
	e.addClosed(&rest)
	// Spans that only carried the old claim on, with no report of their own, give way too.
	for ; len(later) > 0 && !later[0].Open() && later[0].Since == rest.Since && later[0].Last < r.at; later = later[1:] {
		e.removeClosed(later[0])
		e.disturb(later[0], later[0].Since)
		rest.Since, end = later[0].Until, later[0].End
	}
	e.disturb(span, before.Until)
	if inserted := e.insert(r, span.First, before.Until, rest.Since, end); inserted != nil {
		e.prolong(r, inserted)
	}
}

// prolong dates anew the expiry of a closed span whose last report is r.
func (e *Engine) prolong(r report, span *store.Span) {
	if span.End.Source != model.ByExpiry {
		return
	}
	longer := e.removeClosed(span)
	longer.Until = min(r.at.Add(e.lifetime(&r.Claim)), e.stamp)
	h := r.home.holdOf(&r.Claim)
	later := e.closedTrack(report{Claim: r.Claim, home: r.home, at: span.Until}, h)
	if h != nil {
		later = append(later, e.span(h))
	}
	if len(later) > 0 && later[0].Since <= longer.Until {
		longer.Until, longer.End = later[0].Since, endingBy(&later[0].Claim)
	}
	e.addClosed(&longer)
	e.disturb(&longer, min(span.Until, longer.Until))
}

// insert adds a closed span for a report, which ends sooner if it lapses.
// Its keys mean what they are now known to have meant at the time.
func (e *Engine) insert(r report, first, since, until observe.Time, end model.Deletion) *store.Span {
	if lapse := r.at.Add(e.lifetime(&r.Claim)); lapse < until {
		until, end = lapse, model.Deletion{Source: model.ByExpiry}
	}
	p, span := e.placementOf(&r.Claim, r.home, e.peersOf(&r.Claim), r.at), r.span(first, since)
	span.Home, span.Root, span.Folded, span.Peers = r.home.serial, p.root, p.folded, p.peers
	span.Until, span.End, span.Recorded, span.Number = until, end, e.stamp, e.nextSpan()
	if !e.addClosed(&span) {
		return nil
	}
	e.disturb(&span, since)
	return &span
}
