package graph

import (
	"iter"
	"slices"
	"strings"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/internal/store"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// moment is the part of a View that is read from disk whether the instant is now or long ago.
type moment struct {
	*reading
	asOf observe.Time
}

func (m moment) Time() observe.Time { return m.asOf }

func (m moment) storedEntity(serial model.Serial) *model.Entity {
	version, lastOfLife := m.disk.VersionAndEnd(serial, m.asOf, m.knownAt)
	if version.Change == model.NoChange {
		return nil
	}
	e := version.Entity(serial)
	if e.Deletion == nil {
		e.Pulse.Beat(max(e.Since, min(lastOfLife, m.lastSeen(e))), 0)
	}
	return e
}

// lastSeen estimates an entity's last report before the instant, since single reports are not kept.
func (m moment) lastSeen(e *model.Entity) observe.Time {
	if e.Liveness != model.Alive {
		return e.Since
	}
	if now := m.state.Live.Entity(e.Serial); now != nil {
		return min(m.asOf, max(e.Since, now.Pulse.Last()))
	}
	return m.asOf
}

func (m moment) storedRelation(key model.RelationKey) (model.Relation, bool) {
	version := m.disk.Version(store.RelationSubject(key), m.asOf, m.knownAt)
	return version.Relation(key), version.Present()
}

func (m moment) Departed(handle string) iter.Seq[*model.Entity] {
	return func(yield func(*model.Entity) bool) {
		handle := strings.ToLower(handle)
		serials := m.disk.FormerEntities(store.HandleTerm(handle))
		slices.Sort(serials)
		for _, serial := range slices.Backward(slices.Compact(serials)) {
			e := m.storedEntity(serial)
			if e != nil && e.Deletion != nil && slices.Contains(e.Handles(m.Vocabulary()), handle) && !yield(e) {
				return
			}
		}
	}
}

func (m moment) logRange(window Window) store.LogRange {
	if window.To == 0 || window.To > m.asOf {
		window.To = m.asOf
	}
	return store.LogRange{Entity: window.Entity, From: max(window.From, m.Horizon()), To: window.To, KnownAt: m.knownAt}
}

func (m moment) Changes(window Window, below model.Place) iter.Seq[model.Change] {
	return func(yield func(model.Change) bool) {
		within := m.logRange(window)
		var runs []model.Change
		if window.Heartbeats {
			runs = slices.DeleteFunc(m.openRuns(within), func(run model.Change) bool { return run.Place <= below })
		}
		for change := range m.disk.Changes(within, below) {
			for ; len(runs) > 0 && runs[0].Place < change.Place; runs = runs[1:] {
				if !yield(runs[0]) {
					return
				}
			}
			if (window.Heartbeats || change.Change != model.EntityUnchanged) && !yield(change) {
				return
			}
		}
		slices.Values(runs)(yield)
	}
}

// openRuns returns the runs of heartbeats that are not in the log because they have not ended, newest first.
func (m moment) openRuns(within store.LogRange) (runs []model.Change) {
	consider := func(e *model.Entity) {
		if e != nil && e.Pulse.Count() > 0 && within.From <= e.Pulse.Last() && e.Pulse.Last() <= within.To {
			runs = append(runs, store.Heartbeats(e))
		}
	}
	if within.Entity != 0 {
		consider(m.state.Live.Entity(within.Entity))
		return runs
	}
	for e := range m.state.Live.find(Filter{}, 0) {
		consider(e)
	}
	slices.SortFunc(runs, func(a, b model.Change) int { return strings.Compare(string(a.Place), string(b.Place)) })
	return runs
}

func (m moment) Tally(window Window) map[model.Class]uint64 {
	within, tally := m.logRange(window), make(map[model.Class]uint64)
	if within.Entity == 0 {
		m.state.Live.runs.addTo(tally, within.From, within.To)
	} else if runs := m.openRuns(within); len(runs) > 0 {
		tally[runs[0].Class] = runs[0].Count
	}
	if within.To >= m.state.Progress.Stamp {
		within.To = observe.EndOfTime // nothing is later, and an open end needs no reading of the log
	}
	for class, n := range m.disk.Tally(within) {
		if n > 0 {
			tally[class] += uint64(n)
		}
	}
	return tally
}

func (m moment) Gaps(from, to observe.Time) (gaps []model.Gap) {
	for gap := range m.disk.Gaps(from) {
		if gap.From >= to || gap.To > m.knownAt {
			break
		}
		gaps = append(gaps, gap)
	}
	return gaps
}
