package repeats

import (
	"time"

	"github.com/toise/toise/extension/toiseextension/observe"
)

const (
	// longestTurn is the longest pause after which a wording is taken to have gone on being said, not to be said anew.
	longestTurn = 10 * time.Minute
	// A wording that prevails must miss this many of its rival's turns, and leastPatience, before it gives way.
	missedTurns   = 3
	leastPatience = 30 * time.Second
)

// floor decides whose description a hold has. Two reporters that differ only in what they describe are one source,
// and look like one that keeps changing its mind. A change and a change back are believed. After that the wording
// that came back prevails for as long as it is repeated.
type floor struct {
	word   observe.Digest
	spoken observe.Time
	// dispute is nil until there has been a second wording.
	dispute *dispute
}

type dispute struct {
	// rival is the last wording to lose the floor or be refused it. The cache knows of it only after its batch.
	rival   observe.Digest
	rivalAt observe.Time
	// returned is the claim that has the floor, if it took that back.
	returned *observe.Claim
}

// ask gives the floor to a claim that is made at t, and was made before at heardOf, or returns the claim that keeps it.
func (f *floor) ask(claim *observe.Claim, content observe.Digest, t, heardOf observe.Time) *observe.Claim {
	if f.word == 0 || f.word == content {
		f.word, f.spoken = content, max(f.spoken, t)
		return nil
	}
	if d := f.dispute; d != nil {
		if d.rival == content {
			heardOf = max(heardOf, d.rivalAt)
		}
		if t > heardOf && f.prevails(t, heardOf) {
			d.rival, d.rivalAt = content, t
			return d.returned
		}
	}
	if t < f.spoken { // a late report belongs to the past
		return nil
	}
	f.dispute = &dispute{rival: f.word, rivalAt: f.spoken}
	if t.Sub(heardOf) <= longestTurn {
		returned := *claim
		f.dispute.returned = &returned
	}
	f.word, f.spoken = content, t
	return nil
}

// prevails reports whether the floor is kept against a rival who speaks at t, and last did at heardOf.
func (f *floor) prevails(t, heardOf observe.Time) bool {
	turn := t.Sub(heardOf)
	return f.dispute.returned != nil && turn <= longestTurn && t.Sub(f.spoken) <= max(leastPatience, missedTurns*turn)
}
