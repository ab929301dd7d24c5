package shop

import (
	"iter"
	"time"

	"github.com/toise/toise/distribution/internal/otlp"
)

// episode is a fault in the demo's story. One that lasts zero is never repaired.
type episode struct {
	ago, lasts time.Duration
	begin      func(*Shop) Fault
}

var story = []episode{
	{20 * time.Hour, 20 * time.Minute, func(s *Shop) Fault { return s.Failover("orders-db") }},
	{9 * time.Hour, 40 * time.Minute, func(s *Shop) Fault { return s.KillZone(ZoneName(1)) }},
	{6 * time.Hour, 30 * time.Minute, func(s *Shop) Fault { return s.FailAPI("api.paygate.example") }},
	{150 * time.Minute, 30 * time.Minute, func(s *Shop) Fault { return s.KillNode(s.byName["shipping"].pods[0].node.name) }},
	{90 * time.Minute, 20 * time.Minute, func(s *Shop) Fault { return s.CrashLoop("recommendation") }},
	{12 * time.Minute, 0, func(s *Shop) Fault { return s.BadRollout("fraud") }},
}

// DemoPace is the time between the demo's reports, except in its distant past.
const DemoPace = 30 * time.Second

// Demo returns the Storefront as it was some time ago, with the incidents between then and now on its agenda.
// By now, a bad release of fraud is making checkout fail, and a harmless deploy of ads has come after it.
func Demo(seed uint64, now time.Time, history time.Duration) *Shop {
	s := New(Storefront(), Options{Seed: seed, Start: now.Add(-history), Items: 10})
	s.Begin(Routine{
		Evictions: 20 * time.Minute, Deploys: time.Hour, Jobs: 30 * time.Minute,
		Frozen: []string{"checkout", "payment", "fraud"},
	})
	for _, e := range story {
		if e.ago >= history {
			continue
		}
		s.After(history-e.ago, func() {
			if fault := e.begin(s); e.lasts > 0 {
				s.After(e.lasts, fault.Repair)
			}
		})
	}
	s.After(max(0, history-5*time.Minute), func() { s.Deploy("ads") })
	return s
}

// Backfill yields all that the shop sends until its clock has caught up, in the order of event time.
// Reports from more than three hours before then are five minutes apart.
func (s *Shop) Backfill(until time.Time) iter.Seq[otlp.Batch] {
	return func(yield func(otlp.Batch) bool) {
		for until.Sub(s.now) >= DemoPace {
			step := DemoPace
			if until.Sub(s.now) > 3*time.Hour {
				step = 5 * time.Minute
			}
			if !yield(s.Step(step)) {
				return
			}
		}
	}
}
