package store

import (
	"iter"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/zeebo/xxh3"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// The interval index finds what was in the graph at an instant and is not as it was any more; the rest is in the live graph.
// Intervals are filed by length, in powers of four, and then by their end. One that covers an instant ends within its own
// length of it, so a search reads a short stretch of each class, however much came before or after.
//
// The index may name too much, never too little: times are rounded outward, and a correction adds entries without
// removing any. Readers check a candidate against its versions, unless all that the index has of it is Plain.

// Term is what intervals are looked up by.
type Term struct {
	kind   byte
	number uint32
	name   string
}

const (
	termCommit = iota
	termType
	termHandle
	termOutgoing
	termIncoming
)

// TypeTerm finds the entities of a type.
func TypeTerm(name string) Term { return Term{kind: termType, name: name} }

// HandleTerm finds the entities that go by a handle.
func HandleTerm(handle string) Term {
	return Term{kind: termHandle, number: uint32(xxh3.HashString(handle))}
}

// belief is the kind of an interval.
type belief byte

const (
	// closed is a time in which something was so.
	closed belief = iota
	// mistaken is a time in which something was held to be so, until news of its end came late.
	mistaken
)

// PromptNews is how soon an end must be recorded for no mistaken interval to be needed.
// Readers of past knowledge look that much further back instead.
const PromptNews = time.Minute

// Interval is a time that is over.
type Interval struct {
	Since, Until observe.Time
	// Mistaken marks what was only believed until then.
	Mistaken bool
	// Plain marks a relation that had no attributes. A correction adds the interval again without the mark.
	Plain bool
}

func (i Interval) kind() belief {
	if i.Mistaken {
		return mistaken
	}
	return closed
}

// tick rounds a time down to about a second.
func tick(t observe.Time) uint32 { return uint32(min(max(t, 0)>>finestShift, math.MaxUint32)) }

func (b buffer) term(t Term, belief belief, names *names) buffer {
	if t.kind == termType {
		t.number = uint32(names.number(t.name))
	}
	return b.byte(t.kind).fixed32(t.number).byte(byte(belief))
}

const termBytes = 6

func (b *Batch) putInterval(term Term, belief belief, since, until observe.Time, member buffer) {
	length := tick(until) - tick(since)
	class := byte(bits.Len32(length)+1) / 2
	key := b.key(tableIntervals).term(term, belief, b.names).byte(class).fixed32(tick(until)).uint(uint64(length))
	b.set(append(key, member...), nil)
}

// IndexEntity records that a term found an entity during an interval.
func (b *Batch) IndexEntity(term Term, serial model.Serial, i Interval) {
	b.putInterval(term, i.kind(), i.Since, i.Until, b.value().serial(serial))
}

// IndexRelation records that a relation was in the graph during an interval.
func (b *Batch) IndexRelation(key model.RelationKey, i Interval) {
	put := func(kind byte, end, other model.Serial) {
		member := b.value().serial(other).fixed16(b.names.number(key.Type)).flag(i.Plain)
		b.putInterval(Term{kind: kind, number: uint32(end)}, i.kind(), i.Since, i.Until, member)
	}
	put(termOutgoing, key.From, key.To)
	put(termIncoming, key.To, key.From)
}

// hit is an entry of the index. It is valid until the next.
type hit struct {
	cursor
	since, until uint32
}

// stab yields the intervals that overlap [from, to], with a cursor over each one's member.
func (r *Reader) stab(term Term, belief belief, from, to observe.Time) iter.Seq[*hit] {
	return func(yield func(*hit) bool) {
		prefix := keyIn(tableIntervals).term(term, belief, r.names)
		first, last := tick(from), tick(to)
		r.within(prefix, prefix.end(), func(it *pebble.Iterator) {
			h := &hit{cursor: cursor{reader: r}}
			for valid := it.First(); valid; {
				h.rest = it.Key()[len(prefix):]
				class := h.byte()
				h.until = h.fixed32()
				switch h.since = h.until - uint32(h.uint()); {
				case h.until < first:
					valid = skipTo(it, prefix.byte(class).fixed32(first))
				case uint64(h.until) >= uint64(last)+1<<(2*class):
					valid = skipTo(it, prefix.byte(class+1).fixed32(first))
				case h.since <= last && !yield(h):
					return
				default:
					valid = it.Next()
				}
			}
		})
	}
}

// skipTo steps before it seeks, since most terms have only an entry or two.
func skipTo(it *pebble.Iterator, key buffer) bool {
	return it.Next() && (string(it.Key()) >= string(key) || it.SeekGE(key))
}

// candidates yields the members that a term may have had at asOf, as known at knownAt.
func (r *Reader) candidates(term Term, asOf, knownAt observe.Time) iter.Seq[*hit] {
	if knownAt == observe.EndOfTime {
		return r.stab(term, closed, asOf, asOf)
	}
	return func(yield func(*hit) bool) {
		for member := range r.stab(term, closed, asOf.Add(-PromptNews), asOf) {
			if !yield(member) {
				return
			}
		}
		r.stab(term, mistaken, asOf, asOf)(yield)
	}
}

// PastEntities returns the entities that a term may have found at an instant, other than through the live graph.
func (r *Reader) PastEntities(term Term, asOf, knownAt observe.Time) (serials []model.Serial) {
	for member := range r.candidates(term, asOf, knownAt) {
		serials = append(serials, member.serial())
	}
	return serials
}

// FormerEntities returns the entities that a term has ever stopped finding.
func (r *Reader) FormerEntities(term Term) (serials []model.Serial) {
	for member := range r.stab(term, closed, 0, observe.EndOfTime) {
		serials = append(serials, member.serial())
	}
	return serials
}

// PastRelation is a relation that may have been in the graph at an instant.
type PastRelation struct {
	model.RelationKey
	// Certain means that it was, with no attributes.
	Certain bool
}

// PastRelations returns the relations that an entity may have had at an instant, other than as they are in the live graph,
// in order of the other end and then of type.
func (r *Reader) PastRelations(serial model.Serial, incoming bool, asOf, knownAt observe.Time) (relations []PastRelation) {
	term := Term{kind: termOutgoing, number: uint32(serial)}
	if incoming {
		term.kind = termIncoming
	}
	var all []PastRelation
	for member := range r.candidates(term, asOf, knownAt) {
		key := model.RelationKey{From: serial, To: member.serial(), Type: r.names.of(member.fixed16())}
		if incoming {
			key.From, key.To = key.To, key.From
		}
		all = append(all, PastRelation{key, member.flag() && knownAt == observe.EndOfTime && member.since < tick(asOf) && tick(asOf) < member.until})
	}
	slices.SortFunc(all, func(a, b PastRelation) int { return a.Compare(b.RelationKey) })
	for _, relation := range all {
		if last := len(relations) - 1; last >= 0 && relations[last].RelationKey == relation.RelationKey {
			relations[last].Certain = false
		} else {
			relations = append(relations, relation)
		}
	}
	return relations
}
