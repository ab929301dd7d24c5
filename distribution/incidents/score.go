package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/toise/toise/distribution/internal/harness"
	"github.com/toise/toise/distribution/internal/shop"
)

// hits counts the incidents in which a ranking had the cause first, and among its first three.
type hits struct{ first, topThree int }

// add scores one ranking. Where there is no cause, only an empty one is right.
func (h *hits) add(ranking []harness.Ref, cause []shop.Culprit) (first bool) {
	place := slices.IndexFunc(ranking, func(ref harness.Ref) bool {
		return slices.Contains(cause, shop.Culprit{Type: ref.Type, Name: ref.Name()})
	})
	if len(cause) == 0 && len(ranking) == 0 {
		place = 0
	}
	if place == 0 {
		h.first++
	}
	if place >= 0 && place < 3 {
		h.topThree++
	}
	return place == 0
}

type score struct {
	incidents        int
	suspects, newest hits
}

const allKinds shop.Kind = "all"

type scorecard map[shop.Kind]score

func (s scorecard) add(kind shop.Kind, cause []shop.Culprit, answer harness.Timeline) (first bool) {
	var suspects []harness.Ref
	for _, suspect := range answer.Suspects {
		suspects = append(suspects, suspect.Entity)
	}
	for _, row := range []shop.Kind{kind, allKinds} {
		score := s[row]
		score.incidents++
		first = score.suspects.add(suspects, cause)
		score.newest.add(newestFirst(answer.Changes), cause)
		s[row] = score
	}
	return first
}

// newestFirst is the baseline. It blames each change's entity, or the target of its relation, in the order of the list,
// which the server has already narrowed to what the troubled service depends on.
func newestFirst(changes []harness.Change) (ranking []harness.Ref) {
	for _, change := range changes {
		ref := change.Entity
		if change.Relation != nil {
			ref = &change.Relation.To
		}
		if !slices.Contains(ranking, *ref) {
			ranking = append(ranking, *ref)
		}
	}
	return ranking
}

func (s scorecard) print(out io.Writer) {
	const format = "| %-17s | %9v | %6s | %9s | %20s | %24s |\n"
	fmt.Fprintf(out, format, "Kind", "Incidents", "First", "Top three", "Newest change: first", "Newest change: top three")
	fmt.Fprintf(out, format, "---", "--:", "--:", "--:", "--:", "--:")
	for _, kind := range append(slices.Clone(shop.Kinds), allKinds) {
		if score, ok := s[kind]; ok {
			share := func(n int) string { return fmt.Sprintf("%.1f%%", 100*float64(n)/float64(score.incidents)) }
			fmt.Fprintf(out, format, kind, score.incidents,
				share(score.suspects.first), share(score.suspects.topThree), share(score.newest.first), share(score.newest.topThree))
		}
	}
}
