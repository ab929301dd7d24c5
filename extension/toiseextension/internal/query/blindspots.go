package query

import (
	"time"

	"github.com/toise/toise/extension/toiseextension/internal/graph"
	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// staleAfter is how far one signal may lag behind the others before it counts as having stopped.
const staleAfter = time.Hour

// missingSignals says what the graph loses without each signal.
var missingSignals = []struct {
	signal observe.Signal
	observe.Notice
}{
	{observe.Traces, observe.Notice{
		Kind:    "no_traces",
		Problem: "No traces are arriving, so calls between services and to databases and queues may be missing.",
		Remedy:  "Add the toise exporter to a traces pipeline, ahead of any sampling.",
	}},
	{observe.Metrics, observe.Notice{
		Kind:    "no_metrics",
		Problem: "No metrics are arriving, and spans and logs cannot show that a host or pod has fallen silent.",
		Remedy:  "Add the toise exporter to a metrics pipeline that carries host, kubelet or cluster metrics.",
	}},
}

// BlindSpots says what the graph cannot see. What concerns its input is known only of the present.
func (g *Graph) BlindSpots(present bool) []model.Notice {
	var spots []model.Notice
	intake := g.Intake()
	if present && intake.Last != 0 {
		for _, missing := range missingSignals {
			if last := intake.BySignal[missing.signal]; last.Add(staleAfter) < intake.Last {
				spots = append(spots, model.Notice{Notice: missing.Notice, Last: last})
			}
		}
	}
	for _, entityType := range g.EntityTypes() {
		if !g.Vocabulary().Entity(entityType).OneWay {
			continue
		}
		for example := range first(1, g.Select(graph.Filter{Type: entityType}, 0)) {
			spots = append(spots, model.Notice{Notice: observe.Notice{
				Kind:    "unresolved_peers",
				Problem: "Some addresses that are called belong to no known service, so what lies behind them is unknown.",
				Remedy:  "For those that are yours, send their traces too. find_entities with type " + entityType + " lists them.",
				Example: example.Label,
				Count:   uint64(g.Counts().Entities[entityType]),
			}})
		}
	}
	if present {
		spots = append(spots, intake.Notices...)
	}
	return spots
}
