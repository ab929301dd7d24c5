// Package repeats remembers what the sink has heard, so that telemetry that says nothing new costs almost nothing.
package repeats

import (
	"cmp"
	"sync"
	"time"

	"github.com/toise/toise/exporter/toiseexporter/internal/fingerprint"
	"github.com/toise/toise/exporter/toiseexporter/internal/notice"
	"github.com/toise/toise/exporter/toiseexporter/internal/recent"
	"github.com/toise/toise/extension/toiseextension/observe"
)

const (
	// remindAfter is how far either clock moves before the sink hears "still here".
	remindAfter = time.Second
	// resendAfter, and up to resendSpread more, is how long until an observation is sent whole again,
	// which heals any disagreement with the sink.
	resendAfter  = 25 * time.Minute
	resendSpread = 10 * time.Minute
	// holdsPerEntry bounds the holds, of which most entries have one or two.
	holdsPerEntry = 4
)

// Report is a fingerprint that a request had, once or more.
type Report struct {
	Print fingerprint.Hash
	// Time is that of the newest, and is credible.
	Time  observe.Time
	Count uint32
	// Rises says that the report counts only if Total has risen since the last.
	Rises bool
	Total float64
}

// Meaning is what a Report says.
type Meaning struct {
	Claims  []observe.Claim
	Notices notice.Tally
	// Interval is the rhythm that the reporter declares. Otherwise it is learned.
	Interval time.Duration
	// ID, if not empty, is what the reporter calls the entity. Its claims then replace each other whatever their keys.
	ID observe.Attrs
	// Once says that the report is an act, such as a deletion, and so is never a repeat.
	Once bool
	// Describes says that the claims describe a resource, and so are not states, which may truly flap.
	Describes bool
}

// Cache is what one sink has heard. It is safe for concurrent use, and is never locked while the sink is.
type Cache struct {
	limit int

	mu      sync.Mutex
	entries recent.Map[fingerprint.Hash, *entry]
	holds   recent.Map[fingerprint.Hash, *hold]
	aged    observe.Time

	// An entry is replaced each time that it is resent, so the blocks that it is cut from do not outlast it for long.
	entryBlocks   blocks[entry]
	digestBlocks  blocks[observe.Digest]
	wordingBlocks blocks[wording]
	holdBlocks    blocks[hold]
}

// New returns a cache of at most limit reports.
func New(limit int) *Cache { return &Cache{limit: limit} }

// entry is a report that the sink has stored.
type entry struct {
	digests  []observe.Digest
	wordings []wording
	notices  notice.Tally
	rhythm   *rhythm
	interval time.Duration
	total    float64
	// heardAt and heardOf are when the sink last heard of it, by our clock and by the telemetry's.
	heardAt, heardOf observe.Time
	resendAt         observe.Time
	unheard          uint32
	// generation is the Cache.aged at which its holds were last kept from being forgotten.
	generation observe.Time
}

// hold is what one source now says about one entity. Reports that word it differently replace each other,
// so a report that returns after another is not a repeat.
type hold struct {
	id fingerprint.Hash
	// content is zero while the sink may hold something else.
	content observe.Digest
	newest  observe.Time
	rhythm  *rhythm
	floor   floor
}

// wording is what one report says of a hold.
type wording struct {
	hold    *hold
	content observe.Digest
	// borrowed says that the content is that of another report, which has the floor.
	borrowed bool
}

func (e *entry) isCurrent(t observe.Time) bool {
	for _, w := range e.wordings {
		if w.hold.content != w.content || w.borrowed && !w.hold.floor.prevails(t, e.heardOf) {
			return false
		}
	}
	return true
}

// hear notes a report's time, and returns the rhythm.
func (e *entry) hear(t observe.Time) time.Duration {
	if e.rhythm == nil {
		return e.interval
	}
	e.rhythm.hear(t)
	return e.rhythm.period()
}

// find returns the entry for a report, or nil. An entry's holds are kept for as long as it is.
func (c *Cache) find(r Report) *entry {
	c.makeRoom(r.Time)
	e, _ := c.entries.Get(r.Print)
	if e != nil {
		c.keep(e)
	}
	return e
}

func (c *Cache) makeRoom(t observe.Time) {
	if c.entries.Full(c.limit) || c.holds.Full(holdsPerEntry*c.limit) || t.Sub(c.aged) > recent.Span {
		c.entries.Age()
		c.holds.Age()
		c.aged = max(t, c.aged+1)
	}
}

func (c *Cache) keep(e *entry) {
	if e.generation == c.aged {
		return
	}
	e.generation = c.aged
	for i, w := range e.wordings {
		e.wordings[i].hold = c.hold(w.hold.id)
	}
}

// newEntry returns an entry that is not yet in the cache, for a report at t that was last heard of at heardOf.
// It replaces those of the claims that are refused the floor.
func (c *Cache) newEntry(m *Meaning, t, heardOf observe.Time) *entry {
	e := &c.entryBlocks.cut(1)[0]
	e.notices, e.interval, e.generation = m.Notices, m.Interval, c.aged
	e.digests, e.wordings = c.digestBlocks.cut(len(m.Claims))[:0], c.wordingBlocks.cut(len(m.Claims))[:0]
	var (
		reporter fingerprint.Hash
		pulses   bool
	)
	for i := range m.Claims {
		claim := &m.Claims[i]
		id := holdID(claim, m.ID)
		switch {
		case !claim.Shared:
			reporter = cmp.Or(reporter, id)
		case reporter != 0 && (claim.Attrs != "" || len(claim.Links) > 0):
			// Those who share a source may disagree for ever. Only a change of one's own word is news.
			id = reporter.Then(id)
		case i > 0 || !m.Describes || claim.Attrs == "":
			id = 0
		}
		if id != 0 {
			w := wording{hold: c.hold(id), content: content(*claim)}
			if m.Describes {
				if kept := w.hold.floor.ask(claim, w.content, t, heardOf); kept != nil {
					*claim, w.content, w.borrowed = *kept, w.hold.floor.word, true
				}
			}
			e.wordings = append(e.wordings, w)
		}
		if claim.Proof != observe.Withdrawn {
			e.digests = append(e.digests, claim.Digest())
		}
		pulses = pulses || claim.Proof == observe.Pulses
	}
	if pulses {
		e.rhythm = new(rhythm)
		if len(e.wordings) > 0 { // a reporter keeps its rhythm when it changes its words
			first := e.wordings[0].hold
			first.rhythm = cmp.Or(first.rhythm, e.rhythm)
			e.rhythm = first.rhythm
		}
	}
	return e
}

// content digests all that a claim says, even if it is shared.
func content(claim observe.Claim) observe.Digest {
	claim.Shared = false
	return claim.Digest()
}

// hold returns the present generation's copy of a hold, so that no block is kept for the sake of one that lives long.
func (c *Cache) hold(id fingerprint.Hash) *hold {
	return c.holds.Renew(id, func(old *hold) *hold {
		h := &c.holdBlocks.cut(1)[0]
		if h.id = id; old != nil {
			*h = *old
		}
		return h
	})
}

func holdID(c *observe.Claim, id observe.Attrs) fingerprint.Hash {
	entity := fingerprint.Text(c.Key.Type).Then(fingerprint.Text(string(cmp.Or(id, c.Key.Attrs))))
	return fingerprint.Text(c.Source.Name).Then(entity)
}
