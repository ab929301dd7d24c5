package repeats

import (
	"time"

	"github.com/toise/toise/exporter/toiseexporter/internal/notice"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Delivery builds one batch. The cache learns of it only at Commit, so a batch that fails is never taken for heard.
// Give it reports in order of time. It may be used again after Begin.
type Delivery struct {
	Repeats      []observe.Repeat
	Observations []observe.Observation
	Notices      notice.Tally

	cache    *Cache
	now      observe.Time
	repeated []sent
	observed []sent
}

type sent struct {
	Report
	entry *entry
}

// Begin starts a batch that arrived at now.
func (d *Delivery) Begin(cache *Cache, now observe.Time) {
	clear(d.repeated)
	clear(d.observed)
	*d = Delivery{cache: cache, now: now, repeated: d.repeated[:0], observed: d.observed[:0]}
}

// Repeat deals with a report that the sink has already heard, and adds a Repeat if one is due.
// If it returns false, the report must be given to Observe.
func (d *Delivery) Repeat(r Report) bool {
	d.cache.mu.Lock()
	defer d.cache.mu.Unlock()
	e := d.cache.find(r)
	switch {
	case e == nil:
		return r.Rises && r.Total <= 0
	case r.Rises && r.Total <= e.total:
		e.total = r.Total
		return true
	case d.now >= e.resendAt || !e.isCurrent(r.Time):
		return false
	}

	d.Notices.Merge(e.notices, uint64(r.Count))
	for _, w := range e.wordings {
		w.hold.newest = max(w.hold.newest, r.Time)
		if !w.borrowed {
			w.hold.floor.spoken = max(w.hold.floor.spoken, r.Time)
		}
	}
	period := e.hear(r.Time)
	wait := remindAfter
	if period > 0 {
		wait = min(wait, period/2)
	}
	e.unheard += r.Count
	if len(e.digests) == 0 || d.now.Sub(e.heardAt) < wait && r.Time.Sub(e.heardOf) < wait {
		e.total = r.Total
		return true
	}
	d.Repeats = append(d.Repeats, observe.Repeat{Time: r.Time, Rhythm: period, Count: e.unheard, Claims: e.digests})
	d.repeated = append(d.repeated, sent{r, e})
	e.unheard = 0
	return true
}

// Observe adds a report whole.
func (d *Delivery) Observe(r Report, m *Meaning) {
	d.Notices.Merge(m.Notices, uint64(r.Count))
	d.cache.mu.Lock()
	defer d.cache.mu.Unlock()
	var heardOf observe.Time
	old, known := d.cache.entries.Get(r.Print)
	if known {
		heardOf = old.heardOf
	}
	e := d.cache.newEntry(m, r.Time, heardOf)
	if !m.Once {
		e.resendAt = d.now.Add(resendAfter + time.Duration(uint64(r.Print)%uint64(resendSpread)))
	}
	if known && len(e.wordings) == 0 {
		e.rhythm = old.rhythm
	}
	// Forgetting is always safe, and later reports in this very batch must see that these words have been replaced.
	for _, w := range e.wordings {
		if w.hold.content != w.content && r.Time >= w.hold.newest {
			w.hold.content = 0
		}
	}
	if len(m.Claims) > 0 {
		d.Observations = append(d.Observations, observe.Observation{Time: r.Time, Rhythm: e.hear(r.Time), Claims: m.Claims})
	}
	d.observed = append(d.observed, sent{r, e})
}

// Commit records that the sink has stored the batch, but for the repeats that it did not know.
func (d *Delivery) Commit(unknown []int) {
	if len(d.repeated)+len(d.observed) == 0 {
		return
	}
	d.cache.mu.Lock()
	defer d.cache.mu.Unlock()
	for _, i := range unknown {
		d.repeated[i].entry.resendAt = 0
	}
	for _, s := range d.repeated {
		if s.entry.resendAt != 0 {
			d.heard(s)
		}
	}
	for _, s := range d.observed {
		d.cache.makeRoom(s.Time)
		d.cache.keep(s.entry)
		for _, w := range s.entry.wordings {
			if s.Time >= w.hold.newest { // a late report takes its place in history, but is not current
				w.hold.content, w.hold.newest = w.content, s.Time
			}
		}
		d.heard(s)
		d.cache.entries.Put(s.Print, s.entry)
	}
}

func (d *Delivery) heard(s sent) {
	s.entry.heardAt, s.entry.heardOf, s.entry.total = d.now, max(s.entry.heardOf, s.Time), s.Total
}
