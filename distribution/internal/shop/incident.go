package shop

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/toise/toise/distribution/internal/otlp"
)

// Kind is a kind of incident.
type Kind string

// The kinds of incident.
const (
	BadRollout    Kind = "bad-rollout"
	DeadNode      Kind = "dead-node"
	ZoneOutage    Kind = "zone-outage"
	Failover      Kind = "database-failover"
	CrashLoop     Kind = "crash-loop"
	ScaleToZero   Kind = "scale-to-zero"
	NewDependency Kind = "new-dependency"
	FailingAPI    Kind = "failing-api"
	LinkDown      Kind = "link-down"
	NoCause       Kind = "no-cause"
)

// Kinds lists every Kind.
var Kinds = []Kind{BadRollout, DeadNode, ZoneOutage, Failover, CrashLoop, ScaleToZero, NewDependency, FailingAPI, LinkDown, NoCause}

// Incident is trouble with a known cause, and the telemetry of the shop in which it happened.
type Incident struct {
	// Affected lists the services that raised an alert, and Onset is when the alert says that it began.
	Affected []string
	Onset    time.Time
	// Cause is empty if nothing that the graph can know of is to blame.
	Cause     []Culprit
	Telemetry otlp.Batch
}

const (
	calmBefore = 40 * time.Minute
	// callsAway is how far upstream of a fault the alert is raised, at most.
	callsAway = 3
)

// Simulate runs an incident in a random shop, amid evictions, jobs and harmless deploys, for some minutes up to now.
func Simulate(kind Kind, seed uint64, now time.Time) *Incident {
	s, incident := stage(kind, seed, now)
	for batch := range s.Backfill(now) {
		incident.Telemetry = append(incident.Telemetry, batch...)
	}
	return incident
}

// stage returns a shop with an incident on its agenda. The incident gets its cause and onset when it happens.
func stage(kind Kind, seed uint64, now time.Time) (*Shop, *Incident) {
	rng := rand.New(rand.NewPCG(seed, 2))
	services := 10 + rng.IntN(31)
	blueprint := Generate(seed, Shape{
		Services: services, Pods: services * (2 + rng.IntN(3)), Nodes: 6 + rng.IntN(10), Zones: 3,
		Layers: callsAway + 1 + rng.IntN(3), Shortcuts: 1.5 * rng.Float64(),
	})
	troubleLasts := 3*time.Minute + time.Duration(rng.Int64N(int64(6*time.Minute)))
	s := New(blueprint, Options{Seed: seed, Start: now.Add(-calmBefore - troubleLasts), Items: 10})

	target := s.chooseTarget(kind)
	distance := callsAway
	if kind != BadRollout {
		distance = rng.IntN(callsAway + 1)
	}
	alerting := s.upstream(target, distance)
	suspects := s.dependencies(alerting)
	s.Begin(Routine{Evictions: 2 * time.Minute, Deploys: 3 * time.Minute, Jobs: 5 * time.Minute, Frozen: suspects})
	if kind != NoCause {
		// A deploy that the alerting service does depend on, but which did no harm.
		s.After(time.Duration(5+rng.IntN(20))*time.Minute, func() { s.Deploy(pick(rng, suspects)) })
	}

	incident := &Incident{Affected: []string{alerting.Name}}
	s.After(calmBefore, func() {
		incident.Cause = s.strike(kind, target).Cause
		incident.Onset = s.now.Add(time.Duration(20+rng.IntN(70)) * time.Second)
	})
	return s, incident
}

// chooseTarget picks the service that a fault hits first.
func (s *Shop) chooseTarget(kind Kind) *service {
	return pick(s.rng, slices.DeleteFunc(slices.Clone(s.services), func(svc *service) bool {
		switch kind {
		case BadRollout:
			return s.depth(svc) < callsAway
		case Failover, LinkDown:
			return len(svc.Databases) == 0
		case FailingAPI:
			return len(svc.APIs) == 0
		default:
			return false
		}
	}))
}

func (s *Shop) strike(kind Kind, target *service) Fault {
	switch kind {
	case BadRollout:
		return s.BadRollout(target.Name)
	case DeadNode:
		return s.KillNode(pick(s.rng, target.pods).node.name)
	case ZoneOutage:
		return s.KillZone(pick(s.rng, target.pods).node.zone)
	case Failover:
		return s.Failover(target.Databases[0].Name)
	case CrashLoop:
		return s.CrashLoop(target.Name)
	case ScaleToZero:
		return s.ScaleToZero(target.Name)
	case NewDependency:
		return s.NewDependency(target.Name, "api.newcomer.example")
	case FailingAPI:
		return s.FailAPI(target.APIs[0])
	case LinkDown:
		return s.CutLink(target.Databases[0].Name)
	default:
		return Fault{}
	}
}

// nearestCaller returns the last of a service's callers, which is in the layer above it, or nil.
func (s *Shop) nearestCaller(callee *service) *service {
	for _, svc := range slices.Backward(s.services) {
		if slices.Contains(svc.Calls, callee.Name) {
			return svc
		}
	}
	return nil
}

func (s *Shop) depth(svc *service) int {
	if caller := s.nearestCaller(svc); caller != nil {
		return s.depth(caller) + 1
	}
	return 0
}

// upstream returns a service that reaches svc in so many calls, or in as many as there are.
func (s *Shop) upstream(svc *service, calls int) *service {
	for range min(calls, s.depth(svc)) {
		svc = s.nearestCaller(svc)
	}
	return svc
}

// dependencies names a service and all that it calls, at any distance.
func (s *Shop) dependencies(svc *service) []string {
	names := []string{svc.Name}
	for i := 0; i < len(names); i++ {
		for _, callee := range s.byName[names[i]].Calls {
			if !slices.Contains(names, callee) {
				names = append(names, callee)
			}
		}
	}
	return names
}
