package query

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// Suspect is a possible cause of trouble.
type Suspect struct {
	Entity  *model.Entity
	Summary string
	At      observe.Time
	// Score is between 0 and 1. It ranks, and is not a probability.
	Score   float64
	Reasons []string
	// Path leads from a troubled entity to Entity, each depending on the next.
	Path []*model.Entity
}

// suspect is a Suspect while it is being ranked.
type suspect struct {
	Suspect
	subject *need
	// weight has, for each sign that it shows, the weight before timing, and since has when it showed.
	weight [signs]float64
	since  [signs]observe.Time
	// holding marks the outages that were not over at the onset, or without one at the end of the span.
	holding [signs]bool
	// symptom marks the signs that say only that it is unwell, and not why: failing calls, and its status.
	symptom [signs]bool
}

// Suspects ranks what may have caused the trouble, likeliest first. The onset is zero if it is not known.
func (d *Dependencies) Suspects(onset observe.Time) []Suspect {
	var all []*suspect
	for _, dossier := range d.dossiers() {
		if s := d.judge(dossier, onset); s.Score >= leastScore {
			all = append(all, s)
		}
	}
	byScore := func(a, b *suspect) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.At, b.At)) }
	slices.SortStableFunc(all, byScore)
	d.demoteEffects(all)
	slices.SortStableFunc(all, byScore)

	suspects := make([]Suspect, len(all))
	for i, s := range all {
		suspects[i] = s.Suspect
	}
	return suspects
}

// judge scores a dossier by itself. Of each sign, the best-timed finding counts.
func (d *Dependencies) judge(dossier *dossier, onset observe.Time) *suspect {
	s := &suspect{subject: dossier.subject}
	s.Entity, s.Path = s.subject.entity, s.subject.path()
	type argument struct {
		finding
		score      float64
		text, when string
	}
	var arguments []argument
	for sign := range signs {
		findings := slices.DeleteFunc(slices.Clone(dossier.own), func(f finding) bool { return f.sign != sign })
		if len(findings) == 0 {
			continue
		}
		best := slices.MaxFunc(findings, func(a, b finding) int {
			return cmp.Compare(timingFactor(a.at, onset, d.span), timingFactor(b.at, onset, d.span))
		})
		// A run of like findings, such as a crash loop, dates from its start.
		for _, f := range slices.Backward(findings) {
			if f.at <= best.at && best.at.Sub(f.at) <= slack {
				s.since[sign] = f.at
			}
		}
		text, extent := d.tell(s.subject, best, findings)
		s.weight[sign] = weights[sign] * extent
		s.holding[sign] = d.holds(dossier, best, cmp.Or(onset, d.span.To))
		s.symptom[sign] = sign == failingCalls || !slices.ContainsFunc(findings, func(f finding) bool { return f.key != statusKey })
		factor, when := timingFactor(best.at, onset, d.span), timing(best.at, onset)
		if onset != 0 && s.holding[sign] && factor < whileHolding {
			factor, when = whileHolding, when+", and had not recovered"
		}
		arguments = append(arguments, argument{best, s.weight[sign] * factor, text, when})
	}
	if len(arguments) == 0 {
		return s
	}

	// Failing calls say where the trouble is. The lead goes to a sign that says why, if there is a good one.
	slices.SortStableFunc(arguments, func(a, b argument) int {
		lead := func(x argument) float64 {
			if x.sign == failingCalls {
				return x.score * asEffect
			}
			return x.score
		}
		return cmp.Compare(lead(b), lead(a))
	})
	s.Summary, s.At = arguments[0].text, s.since[arguments[0].sign]
	for _, argument := range arguments {
		s.Score = either(s.Score, argument.score)
		s.Reasons = append(s.Reasons, argument.text+argument.when)
	}
	if carried := distinct(dossier.carried); carried > 0 {
		s.Reasons = append(s.Reasons, Plural(carried, "thing", "things")+" on it failed with it")
	}

	if d.troubled > 1 {
		s.Reasons = append(s.Reasons, fmt.Sprintf("%d of the %d troubled entities depend on it", s.subject.sharedBy, d.troubled))
		s.Score *= sharingFactor(s.subject.sharedBy, d.troubled, d.exclusiveness(s.subject))
	}
	s.Score *= distanceFactor(s.subject.hops())
	return s
}

// tell puts a finding in words, and says how much of its weight it has, given how far it spread among replicas.
func (d *Dependencies) tell(subject *need, best finding, findings []finding) (text string, extent float64) {
	if best.in == subject {
		return subject.entity.Label + " " + best.what, 1
	}
	text = fmt.Sprintf("%s %s %s", best.in.entity.Type, best.in.entity.Label, best.what)
	if best.sign == rollout {
		return "rollout of " + subject.entity.Label + ": " + text, 1
	}
	if best.sign != failure && best.sign != stateChange {
		return text, 1
	}
	alike := slices.DeleteFunc(slices.Clone(findings), func(f finding) bool {
		return f.in.entity.Type != best.in.entity.Type || abs(f.at.Sub(best.at)) > aftermath
	})
	affected, of := distinct(alike), 0
	for _, n := range d.replicas(subject) {
		if n.entity.Type == best.in.entity.Type && n.entity.Liveness != model.Ended && n.entity.Deletion == nil {
			of++
		}
	}
	of = max(of, affected)
	text = fmt.Sprintf("%s: %s; replicas affected: %d of %d", subject.entity.Label, text, affected, of)
	// One replica that fails again and again counts as several that fail once.
	return text, extentFactor(len(alike), of)
}

// replicas returns the needs that are named by a subject.
func (d *Dependencies) replicas(subject *need) []*need {
	if d.bySubject == nil {
		d.bySubject = make(map[*need][]*need)
		for _, n := range d.order {
			s := d.subjectOf(n)
			d.bySubject[s] = append(d.bySubject[s], n)
		}
	}
	return d.bySubject[subject]
}

// exclusiveness is the share of what depends directly on a need that the troubled entities account for.
func (d *Dependencies) exclusiveness(n *need) float64 {
	var ours, all float64
	for relation := range d.g.Relations(n.entity.Serial, graph.Incoming) {
		if d.g.roleOf(relation.RelationKey, relation.To).is(dependent | guest) {
			if all++; d.needs[relation.From] != nil {
				ours++
			}
		}
	}
	return (ours + 1) / (all + 1)
}

// hops counts the calls and other dependencies on the path to a need.
func (n *need) hops() (hops int) {
	for ; n != nil; n = n.parent {
		if n.role == dependency {
			hops++
		}
	}
	return hops
}

// distinct counts the things that findings are about. The attempts of one container have one label, and are one thing.
func distinct(findings []finding) int {
	seen := make(map[[2]string]bool)
	for _, f := range findings {
		seen[[2]string{f.in.entity.Type, f.in.entity.Label}] = true
	}
	return len(seen)
}

func timing(at, onset observe.Time) string {
	switch lead := onset.Sub(at).Round(time.Second); {
	case onset == 0:
		return " at " + at.Std().Format(time.RFC3339)
	case lead > 0:
		return fmt.Sprintf(", %s before the onset", observe.Duration(lead))
	case lead < 0:
		return fmt.Sprintf(", %s after the onset", observe.Duration(-lead))
	default:
		return ", at the onset"
	}
}
