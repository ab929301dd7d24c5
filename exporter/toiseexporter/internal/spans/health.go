package spans

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/toise/toise/extension/toiseextension/observe"
)

const (
	// enoughSpans is the least sample on which a dependency is judged.
	enoughSpans = 10
	// halfLife is how fast older spans count for less, as long as newer ones make up a sample.
	halfLife = 15 * time.Second
	// The shares of errors at which a dependency starts and stops failing, and the least time between the two.
	// The space between them keeps it from flapping.
	failingShare   = 0.6
	recoveredShare = 0.4
	leastSpell     = 30 * time.Second
	// verdictLifetime is how long a dependency goes on failing once nobody calls it.
	verdictLifetime = 15 * time.Minute
)

// Verdict is how the calls to a dependency are going.
type Verdict uint8

// The verdicts.
const (
	// NeverFailed needs no claim.
	NeverFailed Verdict = iota
	Failing
	Recovered
)

// Health follows the errors of one dependency, by the telemetry's clock. It is safe for concurrent use.
type Health struct {
	mu            sync.Mutex
	spans, errors float64
	newest, since observe.Time
	verdict       Verdict
}

// Add counts some spans, and those of them that were errors.
func (h *Health) Add(t observe.Time, spans, errors uint32) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch age := t.Sub(h.newest); {
	case age < -leastSpell: // too late to say anything about now
		return
	case age > 0 && h.spans > 0:
		kept := max(math.Exp2(-float64(age)/float64(halfLife)), min(1, (enoughSpans-float64(spans))/h.spans))
		h.spans, h.errors = h.spans*kept, h.errors*kept
	}
	h.spans, h.errors, h.newest = h.spans+float64(spans), h.errors+float64(errors), max(h.newest, t)
}

// Judge returns the verdict, and the time of the newest span that it rests on.
func (h *Health) Judge() (Verdict, observe.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if math.Round(h.spans) >= enoughSpans && h.newest.Sub(h.since) >= leastSpell {
		switch share := h.errors / h.spans; {
		case h.verdict != Failing && share >= failingShare:
			h.verdict, h.since = Failing, h.newest
		case h.verdict == Failing && share <= recoveredShare:
			h.verdict, h.since = Recovered, h.newest
		}
	}
	return h.verdict, h.newest
}

// Claims turns the claims that a caller's spans make into a verdict on the relations that they give it.
func (v Verdict) Claims(caller *Side, made []observe.Claim) (claims []observe.Claim) {
	for _, c := range made {
		i := slices.IndexFunc(c.Links, func(l observe.Link) bool { return l.Inbound && l.Peer == caller.service })
		if i < 0 {
			continue
		}
		link := c.Links[i]
		link.Attrs = observe.Pairs("status", "failing")
		verdict := observe.Claim{Source: c.Source, Key: c.Key, Proof: observe.Aside, Lifetime: verdictLifetime}
		verdict.Source.Name = "errors in spans (" + caller.description + ")"
		if v == Failing {
			verdict.Links, verdict.Dials = []observe.Link{link}, c.Dials
		}
		claims = append(claims, verdict)
	}
	return claims
}
