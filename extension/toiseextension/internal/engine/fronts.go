package engine

import (
	"iter"
	"maps"
	"slices"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

// A pod or a load balancer fronts for the service that runs on it or behind it. These walks follow the links that are
// held, not the live graph, so that they see what the present command has claimed.

// behind returns the one whole whose members run on an entity or on what it balances, or zero.
func (e *Engine) behind(front model.Serial) (whole model.Serial) {
	t := e.things.bySerial[front]
	if t == nil {
		return 0
	}
	hosts := append(slices.Collect(e.linked(t, observe.ImpactBalanced, false)), t)
	for seen := map[*thing]bool{}; len(hosts) > 0; hosts = hosts[1:] {
		for guest := range e.linked(hosts[0], observe.ImpactHosted, true) {
			if seen[guest] {
				continue
			}
			seen[guest], hosts = true, append(hosts, guest)
			for candidate := range e.linked(guest, observe.ImpactMember, false) {
				if whole != 0 && whole != candidate.serial {
					return 0
				}
				whole = candidate.serial
			}
		}
	}
	return whole
}

// linked yields, once each, the entities at the far end of a thing's outgoing or incoming links of one impact.
func (e *Engine) linked(t *thing, impact observe.Impact, incoming bool) iter.Seq[*thing] {
	return func(yield func(*thing) bool) {
		var found []model.Serial
		consider := func(h *hold, link int) {
			if h.dials {
				return // where it belongs may be the very thing that is being worked out
			}
			key := e.span(h).Relation(link)
			if incoming {
				key.From, key.To = key.To, key.From
			}
			if key.From == t.serial && key.To != t.serial && e.vocabulary.Relation(key.Type).Impact == impact {
				found = append(found, key.To)
			}
		}
		for h := range t.members() {
			for link := range h.ties {
				consider(h, link)
			}
		}
		for r := range t.allReferrers() {
			consider(r.hold, r.link)
		}
		slices.Sort(found)
		for _, serial := range slices.Compact(found) {
			if other := e.things.bySerial[serial]; other != nil && other.anchors > 0 && !yield(other) {
				return
			}
		}
	}
}

// refront looks again at the dials to each front behind which the command has put something new.
func (e *Engine) refront() {
	if e.addresses.fronts == 0 || len(e.addresses.dials) == 0 {
		return
	}
	seen := map[*thing]bool{}
	var climb func(t *thing)
	climb = func(t *thing) {
		if t == nil || seen[t] || !e.vocabulary.Entity(t.key.Type).Ephemeral {
			return
		}
		seen[t] = true
		e.answersChanged(t)
		for balancer := range e.linked(t, observe.ImpactBalanced, true) {
			e.answersChanged(balancer)
		}
		for host := range e.linked(t, observe.ImpactHosted, false) {
			climb(host)
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(e.relations), model.RelationKey.Compare) {
		impact := e.vocabulary.Relation(key.Type).Impact
		if _, _, old := e.live.Relation(key); !old && (impact == observe.ImpactHosted || impact == observe.ImpactBalanced) {
			climb(e.things.bySerial[key.To])
		}
	}
	e.resolve(e.latest)
}

// outlivesFront reports whether a dial should go on meaning what it did although that is no longer known to be behind
// its address. It does until it is made again, or every pod that is replaced would leave an endpoint behind.
func (e *Engine) outlivesFront(h *hold) bool {
	return h.Folded && !h.redialled && !slices.ContainsFunc(e.span(h).Dials, func(name string) bool {
		return slices.ContainsFunc(e.addresses.answers[name], func(a answer) bool { return a.basis != observe.Fronted })
	})
}
