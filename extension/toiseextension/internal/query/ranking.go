package query

import (
	"math"
	"time"

	"github.com/toise/toise/extension/toiseextension/observe"
)

// This file holds every number by which suspects are ranked. docs/ranking.md explains them.

// sign is a kind of change that may cause trouble.
type sign uint8

const (
	// failure: it fell silent, entered a failed state, or left the graph.
	failure sign = iota
	// emptied: its last member stopped, or it was scaled to zero.
	emptied
	// failingCalls: most calls to it became errors.
	failingCalls
	// stateChange: a role, a restart count or another state changed, or it moved.
	stateChange
	// rollout: a new version, image or revision appeared.
	rollout
	newDependency
	reconfigured
	signs
)

// isOutage reports whether a sign shows that something does not work, rather than that it changed.
func (s sign) isOutage() bool { return s == failure || s == emptied || s == failingCalls }

// weights says how likely each sign is to be the cause, when all else speaks for it.
var weights = [signs]float64{
	failure:       0.95,
	emptied:       0.95,
	failingCalls:  0.75,
	stateChange:   0.75,
	rollout:       0.65,
	newDependency: 0.6,
	reconfigured:  0.3,
}

const (
	// leastExtent is what a sign keeps of its weight when it shows in only one of very many replicas.
	leastExtent = 0.3
	// perHop is what a suspect keeps for each dependency between it and the trouble.
	perHop = 0.97
	// leastExclusive is what a suspect keeps when nearly all that depends on it is not in trouble.
	leastExclusive = 0.8
	// asEffect is what a suspect keeps when another explains it.
	asEffect = 0.5

	// From these scores up a suspect is strong, moderate, and worth listing. A sign from telling up can explain others.
	strongScore, moderateScore, leastScore = 0.7, 0.4, 0.15
	telling                                = 0.6

	// The weight of a sign halves with each halfLifeBefore by which it precedes the onset,
	// and with each halfLifeAfter by which it follows it beyond the slack.
	halfLifeBefore = 10 * time.Minute
	halfLifeAfter  = 2 * time.Minute
	// What precedes the onset by long keeps a share of its weight that halves with each halfLifeLongBefore,
	// since a leak or a full disk takes its time. It is then a weak suspect rather than none.
	longBefore         = 0.3
	halfLifeLongBefore = 6 * time.Hour
	// whileHolding is the least that a failure keeps of its weight if it still holds at the onset, however old it is.
	whileHolding = 0.6
	// pause is the least time between a first report and a change to it. What comes sooner was sent with it.
	pause = time.Second
	// crowd is the most dependencies that can turn up in an estate's first minutes and still be changes to it.
	crowd = 100
	// slack is how far apart the dates of simultaneous things can be, given report intervals and debouncing.
	slack = 2 * time.Minute
	// aftermath is how long after a cause its effects may show.
	aftermath = 15 * time.Minute
	// promptly is how long after a change that is no failure in itself a dependent's state may still be put down to it.
	promptly = 5 * time.Minute

	// AfterOnset is how long after an onset the default window ends.
	AfterOnset = 5 * time.Minute
)

// extentFactor discounts a sign that shows in some of a service's replicas.
func extentFactor(affected, of int) float64 {
	return leastExtent + (1-leastExtent)*math.Sqrt(min(1, float64(affected)/float64(max(of, 1))))
}

// timingFactor favours what came just before the onset. Without one, it favours the recent, but only mildly.
func timingFactor(at, onset observe.Time, span Span) float64 {
	halved := func(d, halfLife time.Duration) float64 { return math.Exp2(-float64(d) / float64(max(halfLife, 1))) }
	switch {
	case onset == 0:
		return halved(span.To.Sub(at), max(span.To.Sub(span.From), time.Hour))
	case at <= onset:
		return max(halved(onset.Sub(at), halfLifeBefore), longBefore*halved(onset.Sub(at), halfLifeLongBefore))
	default:
		late := at.Sub(onset)
		return halved(late, halfLifeBefore) * halved(max(0, late-slack), halfLifeAfter)
	}
}

// sharingFactor favours what all of the troubled entities depend on, and little else does.
func sharingFactor(sharedBy, troubled int, exclusiveness float64) float64 {
	return float64(sharedBy) / float64(troubled) * (leastExclusive + (1-leastExclusive)*exclusiveness)
}

func distanceFactor(hops int) float64 { return math.Pow(perHop, float64(hops)) }

// either combines independent signs, so that each adds to the case and none alone makes it certain.
func either(a, b float64) float64 { return 1 - (1-a)*(1-b) }

// follows reports whether something at one time can be an effect of something at another.
func follows(effect, cause observe.Time) bool {
	return cause.Add(-slack) <= effect && effect <= cause.Add(aftermath)
}

// Strength is a score in words.
type Strength string

// The strengths.
const (
	Strong   Strength = "strong"
	Moderate Strength = "moderate"
	Weak     Strength = "weak"
)

// StrengthOf puts a score in words.
func StrengthOf(score float64) Strength {
	switch {
	case score >= strongScore:
		return Strong
	case score >= moderateScore:
		return Moderate
	default:
		return Weak
	}
}
