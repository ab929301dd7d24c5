package store

import (
	"cmp"
	"maps"
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Changes are counted in buckets of event time at several widths, from about a second to about 13 days,
// so that a window of any length is a few dozen buckets and two ragged ends of under a second.
const (
	finestShift   = 30
	shiftPerLevel = 5
	tallyLevels   = 5
)

// Tally counts changes by class.
type Tally map[model.Class]int64

type tallyEntry struct {
	at    observe.Time
	class model.Class
}

type bucket struct {
	level  int
	number int64
}

func shiftAt(level int) int { return finestShift + level*shiftPerLevel }

func (k bucket) key() buffer {
	return keyIn(tableTallies).byte(byte(k.level)).fixed64(uint64(k.number))
}

func (b *Batch) tally(at observe.Time, class model.Class, n int64) {
	if class.Change == model.NoChange {
		return
	}
	if b.tallied == nil {
		b.tallied = make(map[tallyEntry]int64)
	}
	b.tallied[tallyEntry{at, class}] += n
}

// Changed reports whether the batch adds to history.
func (b *Batch) Changed() bool { return len(b.tallied) > 0 }

// PutCommit records the batch as the commit at a journal position, and adds its changes to the counts that r reads.
func (b *Batch) PutCommit(position uint64, r *Reader) {
	entries := slices.SortedFunc(maps.Keys(b.tallied), func(x, y tallyEntry) int {
		return cmp.Or(cmp.Compare(x.at, y.at), compareClasses(x.class, y.class))
	})
	for level := range tallyLevels {
		for rest := entries; len(rest) > 0; {
			k, counts := bucket{level, int64(rest[0].at >> shiftAt(level))}, Tally{}
			if stored := r.get(k.key()); stored != nil {
				stored.addTo(counts)
			}
			for ; len(rest) > 0 && int64(rest[0].at>>shiftAt(level)) == k.number; rest = rest[1:] {
				counts[rest[0].class] += b.tallied[rest[0]]
			}
			value := b.value()
			for _, class := range slices.SortedFunc(maps.Keys(counts), compareClasses) {
				value = value.class(class, b.names).int(counts[class])
			}
			b.set(k.key(), value)
		}
	}

	value, previous := b.value().uint(position), b.stamp
	for _, entry := range entries {
		value = value.offset(entry.at, previous).class(entry.class, b.names).int(b.tallied[entry])
		previous = entry.at
	}
	b.set(b.key(tableCommits).newestFirst(b.stamp), value)
	b.putInterval(Term{kind: termCommit}, closed, entries[0].at, b.stamp, buffer(nil).newestFirst(b.stamp))
}

func compareClasses(x, y model.Class) int {
	return cmp.Or(cmp.Compare(x.Change, y.Change), cmp.Compare(x.Type, y.Type),
		cmp.Compare(x.FromType, y.FromType), cmp.Compare(x.ToType, y.ToType))
}

func (c *cursor) addTo(counts Tally) {
	for len(c.rest) > 0 {
		class := c.class()
		counts[class] += c.int()
	}
}

// CommitAt returns the position of the newest commit that was recorded by a time.
func (r *Reader) CommitAt(knownAt observe.Time) uint64 {
	for _, value := range r.scan(keyIn(tableCommits).newestFirst(knownAt), keyIn(tableCommits).end(), 1) {
		return value.uint()
	}
	return 0
}

// Tally counts the changes in a range. Every heartbeat in a run counts.
func (r *Reader) Tally(within LogRange) Tally {
	counts := Tally{}
	if within.Entity != wholeGraph {
		r.tallyLog(counts, within)
		return counts
	}
	within.To = min(within.To, within.KnownAt)
	first, end := int64(within.From.Add(1<<finestShift-1)>>finestShift), int64(within.To.Add(1)>>finestShift)
	if first >= end {
		r.tallyLog(counts, within)
		return counts
	}
	from, until := observe.Time(first<<finestShift), observe.Time(end<<finestShift)
	r.tallyLog(counts, LogRange{From: within.From, To: from - 1, KnownAt: within.KnownAt})
	r.tallyLog(counts, LogRange{From: until, To: within.To, KnownAt: within.KnownAt})
	r.tallyBuckets(counts, 0, first, end)
	for class, n := range r.LearnedAfter(within.KnownAt, from, until-1) {
		counts[class] -= n
	}
	return counts
}

func (r *Reader) tallyLog(counts Tally, within LogRange) {
	for change := range r.log(within, "") {
		counts[change.Class] += int64(max(change.Count, 1))
	}
}

// tallyBuckets adds a level's buckets in [first, end), using wider ones where they fit.
func (r *Reader) tallyBuckets(counts Tally, level int, first, end int64) {
	add := func(first, end int64) {
		for _, value := range r.scan(bucket{level, first}.key(), bucket{level, end}.key(), 0) {
			value.addTo(counts)
		}
	}
	wideFirst, wideEnd := (first+1<<shiftPerLevel-1)>>shiftPerLevel, end>>shiftPerLevel
	if level == tallyLevels-1 || wideFirst >= wideEnd {
		add(first, end)
		return
	}
	add(first, wideFirst<<shiftPerLevel)
	add(wideEnd<<shiftPerLevel, end)
	r.tallyBuckets(counts, level+1, wideFirst, wideEnd)
}

// LearnedAfter counts what was recorded after knownAt about the event times [from, to], which must end by knownAt.
// Only the commits that reach back across knownAt can have any.
func (r *Reader) LearnedAfter(knownAt, from, to observe.Time) Tally {
	counts := Tally{}
	for member := range r.stab(Term{kind: termCommit}, closed, knownAt, knownAt) {
		stamp := member.newestFirst()
		if stamp <= knownAt {
			continue
		}
		commit := r.get(keyIn(tableCommits).newestFirst(stamp))
		if commit == nil {
			continue
		}
		commit.uint()
		for at := stamp; len(commit.rest) > 0; {
			at = commit.offset(at)
			if class, n := commit.class(), commit.int(); from <= at && at <= to {
				counts[class] += n
			}
		}
	}
	return counts
}
